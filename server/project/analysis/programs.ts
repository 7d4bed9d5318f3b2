import { outermostIn } from "../../language/flow/call-graph";
import { type PlacedLiteral, wholeLiteral } from "../../language/flow/known-values";
import { Program } from "../../language/flow/program";
import { isScalar } from "../../language/flow/values";
import type { FileId } from "../../language/location";
import { type Module, mainOf } from "../../language/module";
import { type Project, perProject } from "../project";

/** What a run of the file's `main` can do. It is empty without a `main`. */
export const programOfMain: (project: Project, file: FileId) => Program = perProject((project, file) => {
  const main = mainOf(project.module(file));
  return new Program(main ? [main] : [], (each) => project.module(each));
});

/** The same for all the file's functions, also those that nothing calls yet. */
export const programOfFile: (project: Project, file: FileId) => Program = perProject((project, file) => {
  const module = project.module(file);
  return new Program(module ? outermostIn(module) : [], (each) => project.module(each));
});

export interface InputName extends PlacedLiteral {
  /** False if the code picks among several names, so that this one may never be read. */
  readonly isSure: boolean;
}

/** The literals that `step_input` may be given, each once, and whether some name comes about in another way. */
export function inputNamesIn(program: Program): { names: InputName[]; isAnyComputed: boolean } {
  const names = new Map<object, InputName>();
  let isAnyComputed = false;
  for (const { capability, instance, call } of program.calls) {
    const [name] = capability === "step.input" && call.type.kind === "string" ? call.arguments : [];
    for (const known of name ? program.known.of(instance, name) : []) {
      const placed = wholeLiteral(known);
      if (!placed) isAnyComputed = true;
      else if (!names.get(placed.literal)?.isSure) names.set(placed.literal, { isSure: known.isSure, ...placed });
    }
  }
  return { names: [...names.values()], isAnyComputed };
}

/** A quick look at whether a call of the gateway, or a literal that gets to one, could be in the module. */
export function mayFeedGateway({ functions }: Module): boolean {
  return functions.some(
    ({ signature, uses }) => signature.declared !== 0 || !isScalar(signature.result) || uses.some(({ needs }) => needs),
  );
}

// Who takes the answers of a `demo.json`, and with that the types that those answers have.
import type { CapabilityName } from "../../capabilities/capabilities";
import { namesIn } from "../../capabilities/capability-set";
import { reachableFrom } from "../../language/flow/call-graph";
import type { FileId } from "../../language/location";
import type { Module } from "../../language/module";
import { STRING, type Type } from "../../language/types";
import { WORKFLOW_FILE } from "../file-names";
import { childOf, folderOf } from "../paths";
import type { Project } from "../project";
import { sourceOf } from "./needs";

/** A builtin, a host function or a parameter of `main` that takes its answers from `demo.json`. */
export interface Taker {
  readonly name: string;
  readonly capability: CapabilityName | undefined;
  readonly result: Type;
  /** For a parameter, the file of its `main`. A parameter takes only an answer for its own name, or for any. */
  readonly parameterOf?: FileId;
}

/** Those that could take an answer of the capability with that first argument. */
export function takersOf(takers: readonly Taker[], capability: string | undefined, firstArgument: unknown): Taker[] {
  return takers.filter(
    (each) => each.capability === capability && (!each.parameterOf || (firstArgument ?? each.name) === each.name),
  );
}

/** The types that an answer may have. A call that gives its failure as `Err` also takes what its `Ok` holds, which comes first. */
export function answerTypesOf({ result, parameterOf }: Taker): Type[] {
  return !parameterOf && result.kind === "result" && result.error.kind === "string" ? [result.ok, result] : [result];
}

/** In all that the workflow and the source files beside `demo.json` can reach. */
export function takersBeside(project: Project, file: FileId): Taker[] {
  const starts = sourcesBeside(project, file).flatMap((module) =>
    module.functions.map((checked) => ({ module, checked })),
  );
  const takers = new Map<unknown, Taker>();
  for (const { checked } of reachableFrom(starts, project.module)) {
    const { signature, uses } = checked;
    if (signature.isHost) takers.set(signature, { ...signature, capability: namesIn(signature.declared)[0] });
    for (const parameter of signature.name === "main" ? signature.parameters : []) {
      const { name, type } = parameter;
      takers.set(parameter, { name, capability: "step.input", result: type, parameterOf: signature.file });
    }
    for (const use of uses) {
      if (use.kind !== "builtin") continue;
      // The answer to any request is the reply's body.
      const { name, capability, result } = use.builtin;
      takers.set(name, { name, capability, result: capability === "net.fetch" ? STRING : result });
    }
  }
  return [...takers.values()];
}

/** The steps of the workflow beside `demo.json`, and the source files there. */
export function sourcesBeside(project: Project, file: FileId): Module[] {
  const folder = folderOf(file);
  const steps = project.workflow(childOf(folder, WORKFLOW_FILE))?.steps ?? [];
  const beside = project.files.list(folder).map(({ name }) => childOf(folder, name));
  const sources = new Set([...steps.flatMap((step) => sourceOf(step) ?? []), ...beside]);
  return [...sources].flatMap((source) => (project.roleOf(source) === "source" && project.module(source)) || []);
}

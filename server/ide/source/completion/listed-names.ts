import type { ImportItem, Name } from "../../../../grammar/ast";
import { isName } from "../../../../grammar/notation";
import { CAPABILITIES, findCapability } from "../../../capabilities/capabilities";
import { hasCapability } from "../../../capabilities/capability-set";
import { addTo } from "../../../language/lists";
import { type CheckedFunction, type Module, nameOfUse } from "../../../language/module";
import { showNeeds, showType } from "../../../language/show";
import { offeredTypeOf } from "../../../project/analysis/step-parameters";
import { packageKey } from "../../../project/packages/manifest";
import type { Project } from "../../../project/project";
import { declarationEdits } from "../../../rules/capabilities/parameter-edits";
import { describeCapability } from "../../capability-hover";
import { paragraph } from "../../markup";
import { describeLibrary, needsOfLibrary } from "../../packages";
import type { PlacedItem } from "../names";
import { describeInput, type ReadableInput, readableInputs } from "../step-inputs";
import type { Candidate, CompletionRequest } from "./candidate";
import type { Quotes } from "./context";

/** The capabilities not yet in the annotation. The ones that the body needs come first, and say what needs them. */
export function capabilities({ checked }: PlacedItem<CheckedFunction>, written: readonly Name[]): Candidate[] {
  const listed = new Set(written.map(({ text }) => findCapability(text)));
  const candidates = CAPABILITIES.filter((each) => !listed.has(each)).map(({ name, permits }): Candidate => {
    const use = checked.uses.find(({ needs }) => hasCapability(needs, name));
    return {
      label: name,
      kind: "capability",
      detail: permits,
      note: use && `needed by ${nameOfUse(use)}`,
      documentation: () => describeCapability(name),
    };
  });
  return [...candidates.filter(({ note }) => note), ...candidates.filter(({ note }) => !note)];
}

/** For `demo_answer` and `demo_failure`. The run itself answers the calls of actors. */
export function answeredCapabilities(quotes: Quotes): Candidate[] {
  return CAPABILITIES.filter(({ name }) => !name.startsWith("actor.")).map(({ name, permits }) => ({
    label: name,
    kind: "capability",
    text: quoted(name, quotes),
    detail: permits,
    documentation: () => describeCapability(name),
  }));
}

export function packages({ project, module }: CompletionRequest, current: ImportItem, quotes: Quotes): Candidate[] {
  const imported = new Set(
    module.imports.map(({ item }) => item !== current && item.name && packageKey(item.name.text)),
  );
  return project
    .librariesFor(module.file)
    .filter(({ name, modules }) => !imported.has(packageKey(name)) && !modules.includes(module.file))
    .map((library) => ({
      label: library.name,
      kind: "package",
      text: quoted(library.name, quotes),
      detail: library.manifest?.version,
      note: showNeeds(needsOfLibrary(project, library)),
      documentation: () => describeLibrary(project, library),
    }));
}

export function inputNames({ project, module }: CompletionRequest, quotes: Quotes): Candidate[] {
  return [...inputsByName(project, module)].map(([name, inputs]) => ({
    ...aboutInputs(project, inputs, "step_input"),
    label: name,
    kind: "value",
    text: quoted(name, quotes),
  }));
}

/** For `main`: each input that it does not take yet, with its type. The reference passes no arguments to `main`. */
export function parameters(request: CompletionRequest): Candidate[] {
  const { project, module, typed, following, shortlist } = request;
  if (project.settingsFor(module.file).portable) return [];
  const written = new Set(module.functionNamed("main")?.item.parameters.map(({ name }) => name.text));
  const open = [...inputsByName(project, module)].filter(
    ([name, [input]]) =>
      input?.source.kind !== "approval_gate" && isName(name) && (name === typed || !written.has(name)),
  );
  return shortlist
    .of(open, ([name]) => name)
    .map(([name, inputs]) => {
      const type = following === ":" ? undefined : offeredType(request, inputs);
      return {
        ...aboutInputs(project, inputs, "parameter"),
        label: name,
        kind: "variable",
        text: type && `${name}: ${type.text}`,
        note: type?.text,
        edits: type?.edits,
      };
    });
}

/** The type of the input with that name. */
export function typeOfParameter(request: CompletionRequest, name: string | undefined): Candidate[] {
  const { project, module } = request;
  const inputs = name === undefined ? undefined : inputsByName(project, module).get(name);
  const type = inputs && offeredType(request, inputs);
  if (!inputs || !type) return [];
  const about = aboutInputs(project, inputs, "parameter");
  return [{ ...about, label: type.text, kind: "type", note: about.detail, edits: type.edits }];
}

/** It comes with the declarations that the file lacks. One that differs is the user's, and is left to a finding and its fix. */
function offeredType({ project, module }: CompletionRequest, [input]: readonly ReadableInput[]) {
  const type = input && offeredTypeOf(project, input.source);
  const main = module.functionNamed("main")?.item;
  if (!type || type.kind === "unknown" || !main) return undefined;
  const edits = declarationEdits(project, module, main, type).filter(({ start, end }) => start === end);
  return { text: showType(type), edits };
}

function inputsByName(project: Project, { file }: Module): Map<string, ReadableInput[]> {
  const byName = new Map<string, ReadableInput[]>();
  for (const input of readableInputs(project, file)) addTo(byName, input.name, input);
  return byName;
}

function aboutInputs(project: Project, inputs: readonly ReadableInput[], by: "parameter" | "step_input") {
  return {
    detail: `result of ${[...new Set(inputs.map(({ source }) => source.id))].join(", ")}`,
    documentation: () => inputs.map((input) => paragraph(...describeInput(project, input, by))),
  };
}

function quoted(name: string, quotes: Quotes): string {
  const content = name.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r");
  return `${quotes === "both" ? '"' : ""}${content}${quotes === "none" ? "" : '"'}`;
}

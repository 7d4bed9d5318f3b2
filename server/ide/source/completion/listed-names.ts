import type { ImportItem, Name } from "../../../../grammar/ast";
import { CAPABILITIES, findCapability } from "../../../capabilities/capabilities";
import { hasCapability } from "../../../capabilities/capability-set";
import { nameOfUse } from "../../../language/call-graph";
import { addTo } from "../../../language/lists";
import type { CheckedFunction } from "../../../language/module";
import { showNeeds } from "../../../language/show";
import { packageKey } from "../../../project/packages/manifest";
import { describeCapability } from "../../capability-hover";
import { paragraph } from "../../markup";
import { describeLibrary, needsOfLibrary } from "../../packages";
import type { PlacedItem } from "../names";
import { describeInput, type ReadableInput, readableInputs } from "../step-inputs";
import type { Candidate, Request } from "./candidate";
import type { Quotes } from "./context";

/** Those not yet in the annotation. The ones that the body needs come first, and say what needs them. */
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

export function packages({ project, module }: Request, current: ImportItem, quotes: Quotes): Candidate[] {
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

export function inputNames({ project, module }: Request, quotes: Quotes): Candidate[] {
  const byName = new Map<string, ReadableInput[]>();
  for (const input of readableInputs(project, module.file)) addTo(byName, input.name, input);
  return [...byName].map(([name, inputs]) => ({
    label: name,
    kind: "value",
    text: quoted(name, quotes),
    detail: `result of ${[...new Set(inputs.map(({ source }) => source.id))].join(", ")}`,
    documentation: () => inputs.map((input) => paragraph(...describeInput(project, input))),
  }));
}

function quoted(name: string, quotes: Quotes): string {
  const content = name.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r");
  return `${quotes === "both" ? '"' : ""}${content}${quotes === "none" ? "" : '"'}`;
}

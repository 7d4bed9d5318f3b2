import { walk } from "../../../grammar/walk";
import { type CapabilityName, findCapability } from "../../capabilities/capabilities";
import { ANSWERING_BUILTINS } from "../../language/builtins";
import { type FileId, isTestFile, type Location } from "../../language/location";
import { type CheckedFunction, locate, type Module } from "../../language/module";
import type { Project } from "../../project/project";
import type { Fix } from "../finding";
import type { Report, Rule } from "../rule";
import { spellInSource } from "./annotation-edits";
import { likelyCapabilities, notACapability } from "./wording";

export const unknownCapability: Rule = {
  name: "unknown-capability",
  summary: "A name in an annotation, a step's list, a manifest or a policy is none of the eleven capabilities.",
  isFatal: true,

  source(module: Module, project: Project): Report[] {
    const reports: Report[] = [];
    for (const { item } of module.functionsWhere(hasUnknownName)) {
      if (!item.annotation || !item.isHeaderWhole) continue;
      for (const name of item.annotation.names) {
        if (findCapability(name.text)) continue;
        const spell = (meant: CapabilityName): string => spellInSource(project, module, meant);
        reports.push(unknown(name.text, locate(module, item, name), "choice", spell));
      }
    }
    return isTestFile(module.file) ? [...reports, ...inQueuedAnswers(module)] : reports;
  },

  file(file: FileId, project: Project): Report[] {
    const role = project.roleOf(file);
    if (role === "source") return [];
    // Outside a manifest, a name that starts to count may grant something.
    const kind = role === "manifest" ? "choice" : "widening";
    return project
      .capabilityNamesIn(file)
      .filter(({ capability }) => !capability)
      .map(({ text, location }) => unknown(text, location, kind, (meant) => meant));
  },
};

function inQueuedAnswers(module: Module): Report[] {
  const reports: Report[] = [];
  for (const checked of module.functions) {
    walk(checked.item, (node) => {
      if (node.kind !== "call" || node.callee.kind !== "reference" || !ANSWERING_BUILTINS.includes(node.callee.text))
        return;
      const [name] = node.arguments;
      if (name?.kind !== "string" || findCapability(name.value) || checked.referentOf(node.callee)?.kind !== "builtin")
        return;
      reports.push(unknown(name.value, locate(module, checked.item, name), "choice", (meant) => `"${meant}"`));
    });
  }
  return reports;
}

export function hasUnknownName({ item }: CheckedFunction): boolean {
  return item.annotation?.names.some(({ text }) => !findCapability(text)) ?? false;
}

function unknown(
  written: string,
  location: Location,
  kind: Fix["kind"],
  spell: (name: CapabilityName) => string,
): Report {
  return {
    severity: "error",
    location,
    ...notACapability(written),
    fixes: () =>
      likelyCapabilities(written)
        .map(spell)
        .map((text) => ({ title: `Change to \`${text}\``, kind, edits: [{ ...location, text }] })),
  };
}

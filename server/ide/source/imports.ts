import type { FileSpan } from "../../../grammar/ast";
import { type CapabilitySet, NO_CAPABILITIES, namesIn } from "../../capabilities/capability-set";
import { inFile, touches } from "../../language/location";
import type { Module } from "../../language/module";
import { capabilitiesOfPackage } from "../../project/analysis/package-capabilities";
import type { Library, Project } from "../../project/project";
import { code, codeBlock, joined, type Markup, paragraph } from "../markup";
import { itemAtCursor } from "./names";

/** The package that the import at the cursor brings, and the span of its name. */
export function importAt(
  project: Project,
  module: Module,
  offset: number,
): { readonly span: FileSpan; readonly library: Library } | undefined {
  const item = itemAtCursor(module.tree, offset);
  if (item?.kind !== "import" || !item.name) return undefined;
  const base = module.tree.offsetOf(item);
  const library = touches(item, offset - base) && project.findLibrary(module.file, item.name.text);
  return library ? { span: inFile(item.name, base), library } : undefined;
}

/** What the package and its dependencies list or need. */
export function needsOfLibrary(project: Project, { manifest }: Library): CapabilitySet {
  return manifest ? capabilitiesOfPackage(project, manifest).transitive : NO_CAPABILITIES;
}

export function describeLibrary(project: Project, library: Library): Markup {
  const { name, manifest } = library;
  const version = manifest?.version === undefined ? [] : [`Version ${manifest.version}. `];
  const required = joined(namesIn(needsOfLibrary(project, library)).map(code));
  return [
    codeBlock(`import "${name}"`),
    paragraph(manifest?.description ?? ""),
    paragraph(...version, ...(required.length > 0 ? ["It and its dependencies require ", ...required, "."] : [])),
  ];
}

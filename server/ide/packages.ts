import type { FileSpan } from "../../grammar/ast";
import { type CapabilitySet, NO_CAPABILITIES, namesIn } from "../capabilities/capability-set";
import { type FileId, inFile, touches } from "../language/location";
import type { Module } from "../language/module";
import { capabilitiesOfPackage, chainTo, showChain } from "../project/analysis/package-capabilities";
import type { Manifest } from "../project/packages/manifest";
import type { Library, Project } from "../project/project";
import { code, codeBlock, type Inline, joined, link, list, type Markup, paragraph, strong } from "./markup";
import type { InlayHint } from "./results";
import { itemAtCursor } from "./source/names";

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

/** After each dependency: what it brings, and through whom. */
export function dependencyHints(project: Project, file: FileId, range: FileSpan): InlayHint[] {
  const own = project.roleOf(file) === "manifest" ? project.manifest(file) : undefined;
  return (own ? project.dependenciesOf(own) : []).flatMap(({ manifest, version }): InlayHint | [] => {
    const offset = version.location.end + 1;
    if (!manifest || !touches(range, offset)) return [];
    const brought = bringsOf(project, manifest).map(({ name, origin }) =>
      origin === manifest ? name : `${name} (via ${origin.name})`,
    );
    const label = `brings ${brought.join(", ") || "no capability"}`;
    return { offset, kind: "capabilities", label, tooltip: describePackage(project, manifest) };
  });
}

export function describePackage(project: Project, manifest: Manifest): Markup {
  const brought = bringsOf(project, manifest).map(({ name, origin, chain }): Inline[] =>
    origin === manifest ? [code(name)] : [code(name), " through ", link(showChain(chain), origin.nameLocation)],
  );
  return [
    paragraph(strong(manifest.name), ` ${manifest.version ?? ""}`),
    paragraph(manifest.description ?? ""),
    paragraph(brought.length > 0 ? "It brings:" : "It brings no capability."),
    list(brought),
  ];
}

function bringsOf(project: Project, manifest: Manifest) {
  return namesIn(capabilitiesOfPackage(project, manifest).transitive).flatMap((name) => {
    const chain = chainTo(project, manifest, name);
    const origin = chain?.packages.at(-1);
    return chain && origin ? { name, chain, origin } : [];
  });
}

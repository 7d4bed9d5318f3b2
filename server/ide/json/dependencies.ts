import type { FileSpan } from "../../../grammar/ast";
import { namesIn } from "../../capabilities/capability-set";
import { type FileId, touches } from "../../language/location";
import { capabilitiesOfPackage, chainTo, showChain } from "../../project/analysis/package-capabilities";
import type { Manifest } from "../../project/packages/manifest";
import type { Project } from "../../project/project";
import { code, type Inline, link, list, type Markup, paragraph, strong } from "../markup";
import type { InlayHint } from "../results";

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

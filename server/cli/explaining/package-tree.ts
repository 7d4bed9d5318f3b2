import { type CapabilitySet, namesIn } from "../../capabilities/capability-set";
import { toFileId } from "../../host/disk";
import type { FileId } from "../../language/location";
import { capabilitiesOfPackage } from "../../project/analysis/package-capabilities";
import { MANIFEST_FILE } from "../../project/file-names";
import type { Manifest } from "../../project/packages/manifest";
import { childOf } from "../../project/paths";
import type { Project } from "../../project/project";
import { hidingErrors } from "../../rules/hiding-errors";
import { CommandError } from "../exit";
import { filesAt, openProject } from "../open-project";
import { displayPath, printable, printJson, printLines } from "../terminal";
import { failOn } from "./fail-on";

export async function packageTree(written: string, flags: { readonly json?: boolean }): Promise<void> {
  const path = toFileId(written);
  const { project } = openProject([path]);
  const own = childOf(path, MANIFEST_FILE);
  const files = project.files.kindOf(own) ? [own] : filesAt(project, [path]).filter(isManifestOf(project));
  if (files.length === 0) throw new CommandError(`There is no ${MANIFEST_FILE} in \`${written}\` or below it.`);
  const roots = files.flatMap((file) => project.manifest(file) ?? []);
  const all = new Set(roots);
  for (const each of all) for (const { manifest } of project.dependenciesOf(each)) if (manifest) all.add(manifest);
  if (flags.json) printJson({ packages: [...all].map((manifest) => packageJson(project, manifest)) });
  else printLines(treeLines(project, roots).map(printable));
  await failOn(project, hidingErrors(project, files), "the tree may be incomplete");
}

function isManifestOf(project: Project): (file: FileId) => boolean {
  return (file) => project.roleOf(file) === "manifest";
}

function packageJson(project: Project, manifest: Manifest): object {
  const { own, inherited, transitive } = capabilitiesOfPackage(project, manifest);
  return {
    name: manifest.name,
    version: manifest.version ?? null,
    file: displayPath(manifest.file),
    own: namesIn(own),
    inherited: namesIn(inherited),
    transitive: namesIn(transitive),
    dependencies: project.dependenciesOf(manifest).map((each) => ({
      name: each.name.text,
      version: each.version.text,
      file: each.manifest ? displayPath(each.manifest.file) : null,
    })),
  };
}

/** Deeper packages start a tree of their own further down, which keeps lines short and the output linear. */
const MAX_DEPTH = 20;

function treeLines(project: Project, roots: readonly Manifest[]): string[] {
  const lines: string[] = [];
  const expanded = new Set<Manifest>();
  const depended = new Set(roots.flatMap((root) => project.dependenciesOf(root).map(({ manifest }) => manifest)));
  const tops = [...roots.filter((root) => !depended.has(root)), ...roots.filter((root) => depended.has(root))];

  function draw(manifest: Manifest, branch: string, indent: string, depth: number): void {
    const dependencies = project.dependenciesOf(manifest);
    const elsewhere = expanded.has(manifest) ? "above" : depth >= MAX_DEPTH ? "below" : undefined;
    const pointer = elsewhere && dependencies.length > 0 ? `  (its dependencies are ${elsewhere})` : "";
    lines.push(`${branch}${describe(project, manifest)}${pointer}`);
    if (elsewhere === "below" && dependencies.length > 0) tops.push(manifest);
    if (elsewhere) return;
    expanded.add(manifest);
    dependencies.forEach((each, index) => {
      const isLast = index === dependencies.length - 1;
      const fork = `${indent}${isLast ? "└─ " : "├─ "}`;
      if (each.manifest) draw(each.manifest, fork, `${indent}${isLast ? "   " : "│  "}`, depth + 1);
      else lines.push(`${fork}${each.name.text}@${each.version.text} ${each.reason}`);
    });
  }

  for (const top of tops) if (!expanded.has(top)) draw(top, "", "", 0);
  return lines;
}

function describe(project: Project, manifest: Manifest): string {
  const { own, inherited } = capabilitiesOfPackage(project, manifest);
  const part = (label: string, set: CapabilitySet): string => (set ? `  ${label}: ${namesIn(set).join(", ")}` : "");
  const capabilities = part("own", own) + part("inherited", inherited);
  return `${manifest.name}${manifest.version ? `@${manifest.version}` : ""}${capabilities || "  no capabilities"}`;
}

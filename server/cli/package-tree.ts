import { openProject, type PackageSummary, type Packages } from "../engine/index";
import { nodeHost } from "../host/index";
import { failOn } from "./print-findings";
import { printable, printJson, printLines } from "./terminal";

export async function packageTree(path: string, flags: { readonly json?: boolean }): Promise<void> {
  const engine = openProject(nodeHost(), [path]);
  const found = (await engine.explaining()).packages();
  if (flags.json) printJson({ packages: found.packages.map(packageJson) });
  else printLines(treeLines(found).map(printable));
  failOn(engine, found.errors, "the tree may be incomplete");
}

function packageJson(summary: PackageSummary): object {
  return { ...summary, dependencies: summary.dependencies.map(({ name, version, file }) => ({ name, version, file })) };
}

/** Deeper packages start a tree of their own further down, which keeps lines short and the output linear. */
const MAX_DEPTH = 20;

function treeLines({ packages, openedCount }: Packages): string[] {
  const lines: string[] = [];
  const byFile = new Map<string | null, PackageSummary>(packages.map((each) => [each.file, each]));
  const expanded = new Set<PackageSummary>();
  const roots = packages.slice(0, openedCount);
  const depended = new Set(roots.flatMap(({ dependencies }) => dependencies.map(({ file }) => file)));
  const tops = [...roots.filter(({ file }) => !depended.has(file)), ...roots.filter(({ file }) => depended.has(file))];

  function draw(summary: PackageSummary, branch: string, indent: string, depth: number): void {
    const { dependencies } = summary;
    const elsewhere = expanded.has(summary) ? "above" : depth >= MAX_DEPTH ? "below" : undefined;
    const pointer = elsewhere && dependencies.length > 0 ? `  (its dependencies are ${elsewhere})` : "";
    lines.push(`${branch}${describe(summary)}${pointer}`);
    if (elsewhere === "below" && dependencies.length > 0) tops.push(summary);
    if (elsewhere) return;
    expanded.add(summary);
    dependencies.forEach(({ name, version, file, reason }, index) => {
      const isLast = index === dependencies.length - 1;
      const fork = `${indent}${isLast ? "└─ " : "├─ "}`;
      const found = byFile.get(file);
      if (found) draw(found, fork, `${indent}${isLast ? "   " : "│  "}`, depth + 1);
      else lines.push(`${fork}${name}@${version} ${reason}`);
    });
  }

  for (const top of tops) if (!expanded.has(top)) draw(top, "", "", 0);
  return lines;
}

function describe({ name, version, own, inherited }: PackageSummary): string {
  const part = (label: string, names: readonly string[]): string =>
    names.length > 0 ? `  ${label}: ${names.join(", ")}` : "";
  return `${name}${version ? `@${version}` : ""}${part("own", own) + part("inherited", inherited) || "  no capabilities"}`;
}

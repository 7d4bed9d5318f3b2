import { closestName } from "../../language/suggest";
import { REGISTRY_FOLDER } from "../../project/file-names";
import { changeName, removeMember, replaceName } from "../../project/json/edits";
import { propertyOf, valueAt } from "../../project/json/nodes";
import type { Manifest, ResolvedDependency } from "../../project/packages/manifest";
import type { Project } from "../../project/project";
import { showPath } from "../../protocol/text";
import type { Fix, Related } from "../finding";
import type { Report, Rule } from "../rule";
import { type DependencyProblem, dependencyProblemsOf, type Requirement } from "./dependency-problems";

export const unresolvedDependency: Rule = {
  name: "unresolved-dependency",
  summary: "A dependency, direct or not, that is missing, is needed in two versions, or depends on itself.",
  isFatal: true,

  *manifest(manifest, project) {
    const dependencies = project.dependenciesOf(manifest);
    if (dependencies.length === 0) return;
    const problems = dependencyProblemsOf(project, manifest.file);
    if (problems.length === 0) return;
    const ways = new Map<string, ResolvedDependency>();
    for (const dependency of dependencies.toReversed()) {
      for (const { key } of dependency.manifest ? dependencyProblemsOf(project, dependency.manifest.file) : [])
        ways.set(key, dependency);
    }
    const reported = new Set<string>();
    const isOwn = ({ request }: DependencyProblem): boolean => request.by.file === manifest.file;
    for (const problem of [...problems.filter(isOwn), ...problems]) {
      const at = isOwn(problem) ? problem.request.dependency : ways.get(problem.key);
      if (at && !reported.has(problem.key)) yield report(project, manifest, at, problem);
      reported.add(problem.key);
    }
  },
};

function report(project: Project, manifest: Manifest, at: ResolvedDependency, problem: DependencyProblem): Report {
  const base = { severity: "error", location: at.name.location } as const;
  const { by, dependency } = problem.request;
  if (problem.kind === "cycle") {
    return {
      ...base,
      fact: `\`${at.name.text}\` leads into a cycle of dependencies: ${showPath(problem.names)}.`,
      wayOut: "Remove one of them.",
      related: at === dependency ? [] : [entryOf(problem.request)],
    };
  }
  if (problem.kind === "two-versions") {
    const { first, second } = problem;
    const asked = (each: Requirement): string => `${each.dependency.version.text} by \`${each.by.name}\``;
    return {
      ...base,
      fact: `Two versions of \`${first.dependency.name.text}\` are needed: ${asked(first)} and ${asked(second)}.`,
      wayOut: "Make them agree.",
      related: [entryOf(first), entryOf(second)],
    };
  }
  const wanted = `\`${dependency.name.text}\` ${dependency.version.text}`;
  if (at !== dependency) {
    const chain = by.file === at.manifest?.file ? "" : `, through \`${by.name}\`,`;
    return {
      ...base,
      fact: `\`${at.name.text}\` depends${chain} on ${wanted}, which ${dependency.reason}.`,
      cause: "What it can do is therefore unknown.",
      related: [entryOf(problem.request)],
    };
  }
  const others = dependency.manifest ? [] : dependency.others;
  const places = `Put it in \`libs/\` or in \`${REGISTRY_FOLDER}/${dependency.name.text}/${dependency.version.text}/\`.`;
  const versions = others.flatMap(({ version }) => (version && version !== dependency.version.text ? version : []));
  const wayOut =
    versions.length > 0 ? `There is ${versions.join(", ")}.` : others.length > 0 ? "Repair that file." : places;
  return {
    ...base,
    fact: `The dependency ${wanted} ${dependency.reason}.`,
    wayOut,
    related: others.map(({ nameLocation }) => ({ location: nameLocation, message: "This manifest was found." })),
    fixes: () => fixesFor(project, manifest, dependency, versions),
  };
}

function entryOf({ by, dependency: { name, version } }: Requirement): Related {
  return { location: name.location, message: `\`${by.name}\` depends on \`${name.text}\` ${version.text}.` };
}

function fixesFor(
  project: Project,
  manifest: Manifest,
  { name, version }: ResolvedDependency,
  versions: readonly string[],
): Fix[] {
  const known = project.librariesFor(manifest.file).flatMap((library) => library.manifest?.name ?? []);
  const meant = versions.length === 0 ? closestName(name.text, known) : undefined;
  const entry = propertyOf(valueAt(manifest.json.root, "dependencies"), name.text);
  return [
    ...versions.map((other) => ({ title: `Use version ${other}`, edits: [replaceName(version, other)] })),
    ...(meant ? [changeName(name, meant)] : []),
    ...(entry ? [{ title: `Remove \`${name.text}\``, edits: [removeMember(manifest.json, entry.node)] }] : []),
  ].map((fix) => ({ ...fix, kind: "choice" }));
}

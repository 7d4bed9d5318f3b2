import type { FileId } from "../../language/location";
import { shortestPath } from "../../project/graph";
import { type Manifest, packageKey, type ResolvedDependency } from "../../project/packages/manifest";
import { type Project, perProject } from "../../project/project";

/** A manifest's entry for one of its dependencies. */
export interface Requirement {
  readonly by: Manifest;
  readonly dependency: ResolvedDependency;
}

/** `key` is the same wherever one cause shows, and `request` is the entry at which it arises. */
export type DependencyProblem = { readonly key: string; readonly request: Requirement } & (
  | { readonly kind: "unresolved" }
  | { readonly kind: "cycle"; readonly names: readonly string[] }
  | { readonly kind: "two-versions"; readonly first: Requirement; readonly second: Requirement }
);

interface Summary {
  readonly problems: readonly DependencyProblem[];
  /** Bit N of item V is set if version number V of package number N is requested, here or further down. */
  readonly requested: readonly bigint[];
}

/** With more than this many causes below a package, the rest show once these are repaired. */
const MAX_INHERITED = 20;

/** What is wrong among all that a package depends on. Each package is summarized once, from those below it. */
export function dependencyProblemsOf(project: Project, manifest: FileId): readonly DependencyProblem[] {
  return summaries(project, undefined)(manifest).problems;
}

const summaries = perProject((project, _: undefined) => {
  const numbers = new Map<string, { readonly bit: bigint; readonly versions: string[] }>();
  const numberOf = ({ name }: ResolvedDependency): { readonly bit: bigint; readonly versions: string[] } => {
    const entry = numbers.get(packageKey(name.text)) ?? { bit: 1n << BigInt(numbers.size), versions: [] };
    numbers.set(packageKey(name.text), entry);
    return entry;
  };

  const requestsOf = (file: FileId): Requirement[] => {
    const by = project.manifest(file);
    return by ? project.dependenciesOf(by).map((dependency) => ({ by, dependency })) : [];
  };
  const successors = (file: FileId): FileId[] =>
    requestsOf(file).flatMap(({ dependency }) => dependency.manifest?.file ?? []);

  function summarize(group: readonly FileId[], below: readonly Summary[]): Summary {
    const requests = group.flatMap(requestsOf);
    const requested: bigint[] = [];
    const request = (bits: bigint, version: number): void => {
      while (requested.length <= version) requested.push(0n);
      requested[version] = (requested[version] as bigint) | bits;
    };
    for (const summary of below) summary.requested.forEach(request);
    for (const { dependency } of requests) {
      if (!dependency.manifest) continue;
      const { bit, versions } = numberOf(dependency);
      if (!versions.includes(dependency.version.text)) versions.push(dependency.version.text);
      request(bit, versions.indexOf(dependency.version.text));
    }
    const newlyTwice = below.reduce(
      (bits, summary) => bits & ~requestedTwice(summary.requested),
      requestedTwice(requested),
    );
    const inherited = new Map(below.flatMap(({ problems }) => problems.map((problem) => [problem.key, problem])));
    const problems = [
      ...cycleIn(group, requests),
      ...requests.flatMap((each): DependencyProblem | [] =>
        each.dependency.manifest
          ? []
          : { kind: "unresolved", key: `unresolved ${label(each.dependency)}`, request: each },
      ),
      ...conflicts(requests, newlyTwice),
    ];
    for (const { key } of problems) inherited.delete(key);
    return { problems: [...problems, ...[...inherited.values()].slice(0, MAX_INHERITED)], requested };
  }

  function cycleIn(group: readonly FileId[], requests: readonly Requirement[]): DependencyProblem[] {
    const members = new Set<FileId | undefined>(group);
    const [start] = group as [FileId];
    const path = shortestPath(start, start, (file) => successors(file).filter((next) => members.has(next)));
    const request = path && requests.find(({ dependency }) => dependency.manifest?.file === path[1]);
    if (!path || !request) return [];
    const names = path.map((file) => project.manifest(file)?.name ?? "");
    return [{ kind: "cycle", key: `cycle ${start}`, request, names }];
  }

  /** Goes down, nearest first, until it has seen both versions of each of the packages. */
  function conflicts(own: readonly Requirement[], packages: bigint): DependencyProblem[] {
    const problems: DependencyProblem[] = [];
    const firsts = new Map<bigint, Requirement>();
    const seen = new Set(own.map(({ by }) => by.file));
    const queue = own.map((request) => ({ request, via: request }));
    let left = packages;
    for (const { request, via } of queue) {
      if (left === 0n) break;
      const { manifest, name, version } = request.dependency;
      if (!manifest) continue;
      const { bit } = numberOf(request.dependency);
      const first = firsts.get(bit) ?? request;
      if (left & bit) firsts.set(bit, first);
      if (left & bit && first.dependency.version.text !== version.text) {
        left &= ~bit;
        const key = `two-versions ${packageKey(name.text)}`;
        // An entry that names the package itself is the one that its author can change.
        problems.push({
          kind: "two-versions",
          key,
          request: via !== request && own.includes(first) ? first : via,
          first,
          second: request,
        });
      }
      if (seen.has(manifest.file)) continue;
      seen.add(manifest.file);
      for (const next of requestsOf(manifest.file)) queue.push({ request: next, via });
    }
    return problems;
  }

  return project.memoizeGraph(successors, summarize);
});

function requestedTwice(requested: readonly bigint[]): bigint {
  let once = 0n;
  let twice = 0n;
  for (const bits of requested) {
    twice |= once & bits;
    once |= bits;
  }
  return twice;
}

function label({ name, version }: ResolvedDependency): string {
  return `${packageKey(name.text)} ${version.text}`;
}

import type { CapabilityName } from "../../capabilities/capabilities";
import { type CapabilitySet, NO_CAPABILITIES, namesIn, setOf } from "../../capabilities/capability-set";
import type { FileId } from "../../language/location";
import type { Manifest } from "../packages/manifest";
import { type Project, perProject } from "../project";
import { needsOfFile } from "./needs";

export interface PackageCapabilities {
  /** What its source needs. */
  readonly source: CapabilitySet;
  /** Its list and what its source needs. */
  readonly own: CapabilitySet;
  /** Its dependencies' transitive sets. */
  readonly inherited: CapabilitySet;
  readonly transitive: CapabilitySet;
}

export function capabilitiesOfPackage(project: Project, manifest: Manifest): PackageCapabilities {
  const source = sourceNeeds(project, manifest.file);
  const own = manifest.listed | source;
  const inherited = dependencyFiles(project, manifest.file).reduce(
    (set, file) => set | inheritanceOf(project, file).set,
    NO_CAPABILITIES,
  );
  return { source, own, inherited, transitive: own | inherited };
}

/** The shortest row of packages from one to a package that has a capability as its own. */
export interface DependencyChain {
  /** Both ends included. The middle of a long chain is left out. */
  readonly packages: readonly Manifest[];
  /** How many are left out before the last one. */
  readonly omitted: number;
}

const MAX_PACKAGES_SHOWN = 8;

/** Undefined if the capability is not in the package's transitive set. */
export function chainTo(project: Project, from: Manifest, name: CapabilityName): DependencyChain | undefined {
  const head = inheritanceOf(project, from.file).chains.get(name);
  if (!head) return undefined;
  const first = head.file === from.file ? head : linkTo(from.file, head);
  const files: FileId[] = [];
  for (let link = first; link.next && files.length < MAX_PACKAGES_SHOWN - 1; link = link.next) files.push(link.file);
  files.push(first.origin);
  return { packages: files.flatMap((file) => project.manifest(file) ?? []), omitted: first.length - files.length };
}

/** As in `mailer → transport`. */
export function showChain({ packages, omitted }: DependencyChain): string {
  const names = packages.map(({ name }) => name);
  if (omitted > 0) names.splice(-1, 0, `(${omitted} more)`);
  return names.join(" → ");
}

/** Each package that the source file imports, with what its manifest and those of its dependencies list. */
export function importedRequirements(
  project: Project,
  source: FileId,
): { readonly manifest: Manifest; readonly required: CapabilitySet }[] {
  return importedManifests(project, source).flatMap((file) => {
    const manifest = project.manifest(file);
    return manifest ? { manifest, required: listedGraph(project, undefined)(file) } : [];
  });
}

const importedManifests: (project: Project, source: FileId) => readonly FileId[] = perProject(
  (project, source, previous) => {
    const files = (project.module(source)?.imports ?? []).flatMap(
      ({ item }) => (item.name && project.findLibrary(source, item.name.text)?.manifest?.file) ?? [],
    );
    return previous?.join("\n") === files.join("\n") ? previous : files;
  },
);

interface Link {
  readonly file: FileId;
  readonly next: Link | undefined;
  readonly origin: FileId;
  readonly length: number;
}

interface Inheritance {
  readonly set: CapabilitySet;
  readonly chains: ReadonlyMap<CapabilityName, Link>;
}

function inheritanceOf(project: Project, file: FileId): Inheritance {
  return inheritanceGraph(project, undefined)(file);
}

const inheritanceGraph: (project: Project, key: undefined) => (file: FileId) => Inheritance = perProject((project) =>
  project.memoizeGraph<FileId, Inheritance>(
    (file) => dependencyFiles(project, file),
    (group, below) => {
      const chains = new Map<CapabilityName, Link>();
      // The members of a cycle share one answer, so `chainTo` puts the one that was asked about in front.
      const [only] = group.length === 1 ? group : [];
      for (const [name, link] of below.flatMap((each) => [...each.chains])) {
        const longer = only ? linkTo(only, link) : link;
        if (longer.length < (chains.get(name)?.length ?? Number.POSITIVE_INFINITY)) chains.set(name, longer);
      }
      for (const file of group.toSorted()) {
        const own = listedBy(project, file) | sourceNeeds(project, file);
        for (const name of namesIn(own)) chains.set(name, { file, next: undefined, origin: file, length: 1 });
      }
      return { set: setOf(...chains.keys()), chains };
    },
  ),
);

const listedGraph: (project: Project, key: undefined) => (file: FileId) => CapabilitySet = perProject((project) =>
  project.memoizeGraph<FileId, CapabilitySet>(
    (file) => dependencyFiles(project, file),
    (group, below) => [...group.map((file) => listedBy(project, file)), ...below].reduce((all, set) => all | set),
  ),
);

const sourceNeeds: (project: Project, file: FileId) => CapabilitySet = perProject((project, file) => {
  const manifest = project.manifest(file);
  const sources = manifest ? project.sourcesOf(manifest) : [];
  return sources.reduce((set, source) => set | needsOfFile(project, source), NO_CAPABILITIES);
});

function listedBy(project: Project, file: FileId): CapabilitySet {
  return project.manifest(file)?.listed ?? NO_CAPABILITIES;
}

function dependencyFiles(project: Project, file: FileId): FileId[] {
  const manifest = project.manifest(file);
  return manifest ? project.dependenciesOf(manifest).flatMap((dependency) => dependency.manifest?.file ?? []) : [];
}

function linkTo(file: FileId, next: Link): Link {
  return { file, next, origin: next.origin, length: next.length + 1 };
}

import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import type { Context, Models } from "../context";
import { LIBS_FOLDER, MANIFEST_FILE, REGISTRY_FOLDER } from "../file-names";
import { type FileSystem, whyUnlistable } from "../file-system";
import { haveSameFields, keepList } from "../memo";
import { childOf, folderOf, foldersUpFrom, isInside, nameOf, relativePath, resolvePath } from "../paths";
import type { Search } from "../search/search";
import type { Roots } from "../settings";
import { type Dependency, type Manifest, packageKey, type ResolvedDependency } from "./manifest";

interface Offer {
  readonly file: FileId;
  /** Undefined fits any version. */
  readonly version: string | undefined;
}

type OffersByName = ReadonlyMap<string, readonly Offer[]>;

/**
 * A dependency is looked for in each `libs/` and `packages/registry/` from the manifest's folder upward, then in the
 * `libs` setting, and only then, since that takes a search, among all the project's manifests.
 */
export function createDependencies(
  { memo, files }: Context,
  models: Models,
  roots: Roots,
  search: Search,
): (manifest: FileId) => readonly ResolvedDependency[] {
  const nameOfPackage = memo.memoize((file: FileId) =>
    packageKey(models.manifest(file)?.name ?? nameOf(folderOf(file))),
  );
  const versionOfPackage = memo.memoize((file: FileId) => models.manifest(file)?.version);
  const foldersIn = (folder: FileId): PackageFolder[] => packageFoldersIn(files, roots, folder);
  const manifestIn = (folder: FileId): FileId[] =>
    [childOf(folder, MANIFEST_FILE)].filter((file) => files.kindOf(file) === "file" || whyUnlistable(files, folder));

  function offersOf(manifests: readonly FileId[]): Map<string, Offer[]> {
    const offers = new Map<string, Offer[]>();
    for (const file of manifests) addTo(offers, nameOfPackage(file), { file, version: versionOfPackage(file) });
    return offers;
  }

  const offersInLibs = memo.memoize(
    (libs: FileId): OffersByName => offersOf(foldersIn(libs).flatMap(({ folder }) => manifestIn(folder))),
  );
  const offersInProject = memo.memoize(
    (root: FileId): OffersByName => offersOf(search.filesNamed(MANIFEST_FILE, root)),
  );

  /** A registry's folders give name and version, so that only the manifests that are used need be read. */
  const offersInRegistry = memo.memoize((registry: FileId): OffersByName => {
    const offers = new Map<string, Offer[]>();
    for (const { name, folder } of foldersIn(registry)) {
      for (const release of foldersIn(folder)) {
        for (const file of manifestIn(release.folder)) addTo(offers, packageKey(name), { file, version: release.name });
      }
    }
    return offers;
  });

  function* offersAround({ folder }: Manifest): Iterable<OffersByName> {
    for (const above of foldersUpFrom(folder)) {
      yield offersInLibs(childOf(above, LIBS_FOLDER));
      yield offersInRegistry(childOf(above, REGISTRY_FOLDER));
    }
    for (const libs of roots.settingsIn(folder).libs) {
      yield offersInLibs(libs.folder);
      yield offersInRegistry(libs.folder);
    }
    const root = roots.rootAbove(folder);
    if (root) yield offersInProject(root);
  }

  function resolve(manifest: Manifest, dependency: Dependency): ResolvedDependency {
    const others = new Set<FileId>();
    const unresolved = (reason: string, found: Iterable<FileId>): ResolvedDependency => ({
      ...dependency,
      manifest: undefined,
      reason,
      others: [...found].flatMap((file) => models.manifest(file) ?? []),
    });
    for (const offersByName of offersAround(manifest)) {
      const offers = offersByName.get(packageKey(dependency.name.text)) ?? [];
      const fitting =
        offers.find(({ version }) => version === dependency.version.text) ?? offers.find(({ version }) => !version);
      for (const { file } of offers) others.add(file);
      if (!fitting) continue;
      const found = models.manifest(fitting.file);
      if (found?.json.root?.type === "object") return { manifest: found, ...dependency };
      return unresolved("has a manifest that cannot be read", [fitting.file]);
    }
    return unresolved(others.size > 0 ? "was found only in another version" : "was not found", others);
  }

  return memo.memoize((file, previous) => {
    const manifest = models.manifest(file);
    return keepList(
      previous,
      manifest?.dependencies.map((dependency) => resolve(manifest, dependency)) ?? [],
      haveSameFields,
    );
  });
}

export interface PackageFolder {
  readonly name: string;
  readonly folder: FileId;
}

/** A link to another part of the project stands for that folder, whose files are those that are checked and edited. */
export function packageFoldersIn(files: FileSystem, roots: Roots, libs: FileId): PackageFolder[] {
  const inProject = (link: FileId): FileId => {
    const root = roots.rootAbove(libs);
    const target = files.realPath(link);
    return root && isInside(target, files.realPath(root))
      ? resolvePath(root, relativePath(files.realPath(root), target))
      : link;
  };
  return files.list(libs).flatMap(({ name, kind, isLink }) => {
    const folder = childOf(libs, name);
    return kind === "folder" ? { name, folder: isLink ? inProject(folder) : folder } : [];
  });
}

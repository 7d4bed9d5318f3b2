import type { FileId } from "../../language/location";
import type { Context } from "../context";
import { MANIFEST_FILE } from "../file-names";
import { keepList, keepObject } from "../memo/keep";
import type { Models } from "../models";
import { addTo } from "../multimap";
import { childOf, foldersUpFrom, nameOf } from "../paths";
import type { Library } from "../project";
import type { Roots } from "../roots";
import { LIBS_FOLDER } from "./dependencies";
import { packageKey, type ResolvedDependency } from "./manifest";
import { moduleFile } from "./read-manifest";

/** What the files of a folder can import. */
export interface Libraries {
  find(folder: FileId, name: string): Library | undefined;
  all(folder: FileId): readonly Library[];
}

export function createLibraries(
  { memo, files }: Context,
  models: Models,
  roots: Roots,
  dependenciesOf: (manifest: FileId) => readonly ResolvedDependency[],
): Libraries {
  const packagesIn = memo.memoize((libs: FileId): ReadonlyMap<string, readonly FileId[]> => {
    const folders = new Map<string, FileId[]>();
    for (const { name, kind } of files.list(libs))
      if (kind === "folder") addTo(folders, packageKey(name), childOf(libs, name));
    return folders;
  });

  const libsAbove = memo.memoize<FileId, readonly FileId[]>((folder, previous) => {
    const upward = foldersUpFrom(folder).map((above) => childOf(above, LIBS_FOLDER));
    const configured = roots.settingsIn(folder).libs.map((libs) => libs.folder);
    return keepList(
      previous,
      [...upward, ...configured].filter((libs) => files.kindOf(libs) === "folder"),
    );
  });

  const libraryAt = memo.memoize<FileId, Library>((folder, previous) => {
    const manifest = models.manifest(childOf(folder, MANIFEST_FILE));
    const core = (): FileId[] => [moduleFile(folder, "core")].filter((file) => files.kindOf(file) === "file");
    const modules = [...new Set(manifest?.exposedModules?.map(({ file }) => file) ?? core())];
    return keepObject(previous, {
      name: nameOf(folder),
      folder,
      manifest,
      modules: keepList(previous?.modules, modules),
    });
  });

  const dependencyLibraries = memo.memoize((folder: FileId): ReadonlyMap<string, Library> => {
    const nearest = foldersUpFrom(folder)
      .map((above) => childOf(above, MANIFEST_FILE))
      .find((file) => files.kindOf(file) === "file");
    const libraries = new Map<string, Library>();
    for (const { name, manifest } of nearest ? dependenciesOf(nearest) : []) {
      if (manifest) libraries.set(packageKey(name.text), { ...libraryAt(manifest.folder), name: name.text });
    }
    return libraries;
  });

  return {
    find(folder, name) {
      for (const libs of libsAbove(folder)) {
        const alike = packagesIn(libs).get(packageKey(name)) ?? [];
        const found = alike.find((each) => nameOf(each) === name) ?? alike[0];
        if (found) return libraryAt(found);
      }
      return dependencyLibraries(folder).get(packageKey(name));
    },
    all: memo.memoize((folder: FileId) => {
      const inLibs = libsAbove(folder).flatMap((libs) => [...packagesIn(libs).values()].flat().map(libraryAt));
      const byKey = new Map<string, Library>();
      for (const library of [...inLibs, ...dependencyLibraries(folder).values()]) {
        if (!byKey.has(packageKey(library.name))) byKey.set(packageKey(library.name), library);
      }
      return [...byKey.values()];
    }),
  };
}

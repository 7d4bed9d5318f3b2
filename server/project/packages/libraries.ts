import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import type { Context, Models } from "../context";
import { LIBS_FOLDER, MANIFEST_FILE } from "../file-names";
import { whyUnlistable } from "../file-system";
import { keepList, keepObject } from "../memo";
import { childOf, foldersUpFrom, nameOf } from "../paths";
import type { ClosedFolder, Library } from "../project";
import type { Roots } from "../settings";
import { type PackageFolder, packageFoldersIn } from "./dependencies";
import { moduleFile, packageKey, type ResolvedDependency } from "./manifest";

/** What the files of a folder can import. */
export interface Libraries {
  find(folder: FileId, name: string): Library | undefined;
  all(folder: FileId): readonly Library[];
  /** The nearest `libs` folder that cannot be listed, and so may hold what was not found. */
  closed(folder: FileId): ClosedFolder | undefined;
  /** The nearest manifest, if it cannot be read as JSON, and so may name what was not found. */
  brokenManifest(folder: FileId): FileId | undefined;
}

export function createLibraries(
  { memo, files }: Context,
  models: Models,
  roots: Roots,
  dependenciesOf: (manifest: FileId) => readonly ResolvedDependency[],
): Libraries {
  const packagesIn = memo.memoize((libs: FileId): ReadonlyMap<string, readonly PackageFolder[]> => {
    const folders = new Map<string, PackageFolder[]>();
    for (const each of packageFoldersIn(files, roots, libs)) addTo(folders, packageKey(each.name), each);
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

  function libraryOf({ name, folder }: PackageFolder): Library {
    const library = libraryAt(folder);
    return library.name === name ? library : { ...library, name };
  }

  const nearestManifest = (folder: FileId): FileId | undefined =>
    foldersUpFrom(folder)
      .map((above) => childOf(above, MANIFEST_FILE))
      .find((file) => files.kindOf(file) === "file");

  const dependencyLibraries = memo.memoize((folder: FileId): ReadonlyMap<string, Library> => {
    const nearest = nearestManifest(folder);
    const libraries = new Map<string, Library>();
    for (const { name, manifest } of nearest ? dependenciesOf(nearest) : []) {
      if (manifest) libraries.set(packageKey(name.text), libraryOf({ name: name.text, folder: manifest.folder }));
    }
    return libraries;
  });

  return {
    find(folder, name) {
      for (const libs of libsAbove(folder)) {
        const alike = packagesIn(libs).get(packageKey(name)) ?? [];
        const found = alike.find((each) => each.name === name) ?? alike[0];
        if (found) return libraryOf(found);
      }
      return dependencyLibraries(folder).get(packageKey(name));
    },
    closed(folder) {
      for (const libs of libsAbove(folder)) {
        const reason = whyUnlistable(files, libs);
        if (reason) return { folder: libs, reason };
      }
      return undefined;
    },
    brokenManifest(folder) {
      const file = nearestManifest(folder);
      return file && !models.manifest(file)?.json.root ? file : undefined;
    },
    all: memo.memoize((folder: FileId) => {
      const inLibs = libsAbove(folder).flatMap((libs) => [...packagesIn(libs).values()].flat().map(libraryOf));
      const byKey = new Map<string, Library>();
      for (const library of [...inLibs, ...dependencyLibraries(folder).values()]) {
        if (!byKey.has(packageKey(library.name))) byKey.set(packageKey(library.name), library);
      }
      return [...byKey.values()];
    }),
  };
}

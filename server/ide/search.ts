import { addTo } from "../language/lists";
import type { FileId } from "../language/location";
import { importedModules, type Module } from "../language/module";
import { SOURCE_EXTENSION } from "../project/file-names";
import { nameOf } from "../project/paths";
import { type Project, perProject } from "../project/project";

/**
 * The modules that a search from this one should look into: those of the project that hold one of the words, and those
 * that they import, wherever these lie. Files without any of the words are not even parsed.
 */
export function modulesMentioning(project: Project, from: Module, words: readonly string[]): Module[] {
  const mentions = (text: string): boolean => words.some((word) => text.includes(word));
  const reached = new Set([from]);
  for (const folder of searchedFolders(project, from.file)) {
    for (const { file, text } of sourcesIn(project, folder)) {
      const module = mentions(text) && project.module(file);
      if (module) reached.add(module);
    }
  }
  for (const module of reached) {
    for (const imported of importedModules(module)) reached.add(imported);
  }
  return [...reached].filter((module) => mentions(module.tree.text));
}

/** The modules to or from which a value of a type can travel along imports, given those that declare the type. */
export function modulesSharingType(project: Project, from: Module, declaring: readonly Module[]): ReadonlySet<Module> {
  const importers = new Map<Module, Module[]>();
  for (const module of modulesMentioning(project, from, ["import"])) {
    for (const imported of importedModules(module)) addTo(importers, imported, module);
  }
  const carriers = new Set(declaring);
  for (const module of carriers) for (const importer of importers.get(module) ?? []) carriers.add(importer);
  const linked = new Set([from]);
  for (const module of linked) {
    for (const other of [...importedModules(module), ...(importers.get(module) ?? [])]) {
      if (carriers.has(other)) linked.add(other);
    }
  }
  return linked;
}

/** A file that was opened through a link is known to its importers, and to searches, by another path. */
export function searchedPathOf(project: Project, file: FileId): FileId {
  const listed = searchedFolders(project, file).map((folder) => sourcesIn(project, folder));
  if (listed.some((sources) => sources.some((each) => each.file === file))) return file;
  const { realPath } = project.files;
  const real = realPath(file);
  return listed.flat().find((each) => nameOf(each.file) === nameOf(real) && realPath(each.file) === real)?.file ?? file;
}

export function searchedFolders(project: Project, from: FileId): FileId[] {
  return [...new Set([...project.options.folders, project.rootOf(from)])];
}

const sourcesIn = perProject((project, folder: FileId): readonly { file: FileId; text: string }[] =>
  project
    .filesIn(folder)
    .filter((file) => file.endsWith(SOURCE_EXTENSION))
    .map((file) => ({ file, text: project.text(file).text })),
);

/** The file, and every file of ours in its project and in the editor's folders. */
export function filesAround(project: Project, file: FileId): FileId[] {
  return [...new Set([file, ...searchedFolders(project, file).flatMap((folder) => project.filesIn(folder))])];
}

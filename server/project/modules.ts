import type { ImportItem, Item, SourceTree } from "../../grammar/ast";
import type { Explanation } from "../../grammar/explanation";
import { parse } from "../../grammar/parse";
import { checkModule } from "../language/check-module";
import { type FileId, subjectOf } from "../language/location";
import type { Module, ResolvedImport } from "../language/module";
import { closestName } from "../language/suggest";
import { showPath } from "../protocol/text";
import type { Context } from "./context";
import { whyUnreadable } from "./file-system";
import { memoizeGroups, shortestPath } from "./graph";
import { keepList } from "./memo";
import type { Libraries } from "./packages/libraries";
import { folderOf, relativePath } from "./paths";
import type { Project } from "./project";

/** Tracing a cycle from each of its files is quadratic, so a larger one is only counted. */
const LARGEST_CYCLE_TRACED = 50;

/** Parses and checks source files. An import that leads back to its own file stays unresolved, at every file on the way. */
export function createModules(
  { memo, files }: Context,
  libraries: Libraries,
): Pick<Project, "module" | "importedFiles"> {
  const treeOf = memo.memoize<FileId, SourceTree | undefined>((file, previous) => {
    const content = files.read(file);
    return content.kind === "text" ? parse(content.text, previous) : undefined;
  });

  const importsOf = memo.memoize<FileId, readonly ImportItem[]>((file, previous) =>
    keepList(previous, (treeOf(file)?.itemsWhere(isImport) ?? []) as readonly ImportItem[]),
  );

  const importedFiles = memo.memoize<FileId, readonly FileId[]>((file, previous) =>
    keepList(
      previous,
      [
        subjectOf(file) ?? [],
        ...importsOf(file).map(({ name }) => (name && libraries.find(folderOf(file), name.text)?.modules) || []),
      ].flat(),
    ),
  );

  const groupOf = memoizeGroups(memo, importedFiles);

  function resolve(file: FileId, item: ImportItem): ResolvedImport {
    const unresolved = (reason?: Explanation, suggestion?: string): ResolvedImport => ({
      item,
      modules: undefined,
      reason,
      suggestion,
    });
    if (!item.name) return unresolved();
    const name = item.name.text;
    const folder = folderOf(file);
    const library = libraries.find(folder, name);
    const closed = library ? undefined : libraries.closed(folder);
    if (closed) {
      const libs = relativePath(folder, closed.folder);
      return unresolved({
        fact: `The package \`${name}\` was not found, and \`${libs}\` cannot be listed: ${closed.reason}.`,
      });
    }
    const broken = library ? undefined : libraries.brokenManifest(folder);
    if (broken) {
      const fact = `The package \`${name}\` was not found, and \`${relativePath(folder, broken)}\`, which may depend on it, cannot be read.`;
      return unresolved({ fact, wayOut: "Check that file to see why." });
    }
    if (!library) {
      const reason = {
        fact: `The package \`${name}\` is in no \`libs\` folder above this file, nor in the \`libs\` setting, nor among the nearest manifest's dependencies.`,
      };
      return unresolved(
        reason,
        closestName(
          name,
          libraries.all(folder).map((each) => each.name),
        ),
      );
    }
    if (library.modules.length === 0) {
      return unresolved({
        fact: `The package \`${name}\` exposes no module.`,
        wayOut: "Give it a `src/core.ax`, or name its modules in `exposed_modules`.",
      });
    }
    for (const target of library.modules) {
      const content = files.read(target);
      if (content.kind !== "text") {
        return unresolved({
          fact: `The package \`${name}\` exposes \`${relativePath(library.folder, target)}\`, which ${whyUnreadable(content)}.`,
        });
      }
      if (groupOf(target).includes(file)) return unresolved(cycleReason(file, target));
    }
    return { item, modules: library.modules.map((target) => moduleOf(target) as Module) };
  }

  function cycleReason(file: FileId, target: FileId): Explanation {
    if (file === target)
      return { fact: "This file is one of the modules that the package exposes, so it would import itself." };
    const wayOut = "Move what they share into a package of its own.";
    const group = groupOf(target);
    if (group.length > LARGEST_CYCLE_TRACED)
      return { fact: `The imports of ${group.length} files form a cycle.`, wayOut };
    const back = shortestPath(target, file, (each) => importedFiles(each).filter((next) => group.includes(next))) ?? [];
    const path = [file, ...back].map((each) => each.split("/").slice(-3).join("/"));
    return { fact: `The imports form a cycle: ${showPath(path)}.`, wayOut };
  }

  const moduleOf: (file: FileId) => Module | undefined = memo.memoize<FileId, Module | undefined>((file, previous) => {
    const tree = treeOf(file);
    if (!tree) return undefined;
    const imports = keepList(
      previous?.imports,
      importsOf(file).map((item) => resolve(file, item)),
      isSameImport,
    );
    const tested = subjectOf(file);
    const subject = tested && moduleOf(tested);
    return previous?.tree === tree && previous.imports === imports && previous.subject === subject
      ? previous
      : checkModule(file, tree, imports, previous, subject);
  });

  return { module: moduleOf, importedFiles };
}

function isImport({ kind }: Item): boolean {
  return kind === "import";
}

function isSameImport(left: ResolvedImport, right: ResolvedImport): boolean {
  const isSameOutcome = right.modules ? keepList(left.modules, right.modules) === left.modules : !left.modules;
  return (
    isSameOutcome &&
    left.item === right.item &&
    left.reason?.fact === right.reason?.fact &&
    left.suggestion === right.suggestion
  );
}

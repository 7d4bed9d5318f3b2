import type { ImportItem } from "../../../grammar/ast";
import type { Explanation } from "../../../grammar/explanation";
import { blankLineStart } from "../../../grammar/lines";
import { isBroken } from "../../../grammar/parse";
import { locate, locateName, type Module, type PlacedFunction } from "../../language/module";
import type { Project } from "../../project/project";
import { differs, type Found, rejects } from "./difference";
import { type FlatProgram, pastedFunctions } from "./flat-program";

/** The reference has no modules. It pastes the text of `libs/NAME/src/core.ax` above the file's own. */
export function pastedImports(program: FlatProgram): Found[] {
  const { own, libraries } = program;
  if (libraries.length === 0) return [];
  const found = duplicateFunctions(program);
  for (const { item, modules = [] } of own.imports) {
    const reason = modules
      .map((module) => whyReferenceCannotImport(item, module, module === libraries[0]?.module))
      .find(Boolean);
    if (reason) found.push([item, rejects(item.name ?? item, reason)]);
  }
  const [header] = own.tree.items;
  if (header?.kind === "module" && header.problems.length === 0) {
    found.push([
      header,
      rejects(header, {
        fact: "The reference pastes imports above this header, and then rejects it.",
        wayOut: "Remove the header.",
      }),
    ]);
  }
  return found;
}

function whyReferenceCannotImport(item: ImportItem, library: Module, isFirst: boolean): Explanation | undefined {
  const path = `libs/${item.name?.text}/src/core.ax`;
  if (!library.file.endsWith(`/${path}`)) {
    return {
      fact: `The reference reads only \`${path}\` for this import, and knows no manifests, other modules or other folders.`,
    };
  }
  if (library.imports.length > 0) {
    return { fact: "The reference does not follow the imports of a library, and this one has some." };
  }
  if (!isFirst && library.tree.items[0]?.kind === "module") {
    return { fact: "The reference pastes this library below another one, and then rejects its `module` header." };
  }
  if (isMainCutCleanly(library)) return undefined;
  return {
    fact: "The reference cuts `main` out of a library by searching for `fn main(` and counting braces, which goes wrong here.",
    wayOut: "Remove that `main`, or its annotation, and any `fn main(` in a comment or string.",
  };
}

/** The cut runs from the start of the line to the first brace that balances. */
function isMainCutCleanly(library: Module): boolean {
  const { text } = library.tree;
  const main = library.functionNamed("main")?.item;
  const start = text.indexOf("fn main(");
  if (!main || start < 0) return !main && start < 0;
  const span = locate(library, main, main);
  const before = text.slice(text.lastIndexOf("\n", start) + 1, span.start);
  if (start < span.start || start >= span.end || before.trim() !== "") return false;
  let depth = 0;
  for (const { 0: brace, index } of text.slice(start).matchAll(/[{}]/g)) {
    depth += brace === "{" ? 1 : -1;
    if (depth === 0) return start + index + 1 === span.end;
  }
  return false;
}

/** After a repeated name, every later function runs the body of an earlier one. Reported once, at the later import. */
function duplicateFunctions({ own, libraries }: FlatProgram): Found[] {
  const seen = new Map<string, PlacedFunction>();
  return libraries.flatMap(({ item, module }): Found[] => {
    let clash: readonly [PlacedFunction, PlacedFunction] | undefined;
    for (const checked of pastedFunctions(module)) {
      const { name } = checked.signature;
      const ownFunction = own.functionNamed(name);
      const other = seen.get(name) ?? (ownFunction && { module: own, checked: ownFunction });
      if (other && other.module !== module) clash ??= [{ module, checked }, other];
      if (checked.item.name) seen.set(name, { module, checked });
    }
    if (!clash) return [];
    const other = clash[1].module === own ? "this file" : "an earlier import";
    const related = clash.map((placed) => ({ location: locateName(placed), message: "It is declared here." }));
    return [
      [
        item,
        {
          ...differs(item.name ?? item, {
            fact: `This library and ${other} both declare \`${clash[0].checked.signature.name}\`.`,
            cause:
              "The reference pastes them together, and from then on runs the wrong function for each name, `main` included.",
            wayOut: "Rename one of the two.",
          }),
          related,
        },
      ],
    ];
  });
}

const WORD = /import/;
const EACH_WORD = new RegExp(WORD, "g");

/** What the reference does to the bare text, before it parses: it finds imports line by line, and strips no mark. */
export function importLines(project: Project, { file, tree, imports }: Module): Found[] {
  const found: Found[] = [];
  const content = project.content(file);
  if (content.kind === "text" && content.hasBom) {
    found.push([
      undefined,
      rejects(
        { start: 0, end: 0 },
        { fact: "The reference rejects a byte order mark.", wayOut: "Save the file as UTF-8 without one." },
      ),
    ]);
  }
  const { text } = tree;
  const keywords = new Set<number>();
  for (const { item } of imports) {
    const start = tree.offsetOf(item) + item.start;
    const end = tree.offsetOf(item) + item.end;
    keywords.add(start);
    const isAlone =
      blankLineStart(text, start) !== undefined &&
      !item.exported &&
      !text.slice(start, end).includes("\n") &&
      matchesAt(item.isQuoted ? /[ \t\r]*(?:\n|$)/y : /[ \t\r]*(?:\n|$)|[ \t]+\/\//y, text, end);
    if (isAlone || item.problems.length > 0) continue;
    found.push([
      item,
      rejects(item, {
        fact: "The reference reads an import only when it has a line to itself, without even a comment.",
      }),
    ]);
  }
  const starts = tree
    .itemsMatching(WORD)
    .filter((item) => !isBroken(item))
    .flatMap((item) => Array.from(tree.textOf(item).matchAll(EACH_WORD), ({ index }) => tree.offsetOf(item) + index));
  for (const start of starts) {
    const end = start + WORD.source.length;
    if (keywords.has(start) || blankLineStart(text, start) === undefined || !matchesAt(/[ \t]*\S/y, text, end))
      continue;
    found.push([
      undefined,
      rejects(
        { start, end },
        {
          fact: "Beside a `libs` folder, the reference takes any line that starts with the letters `import` for an import, and fails to find it.",
          wayOut: "Start the line with something else.",
        },
      ),
    ]);
  }
  return found;
}

function matchesAt(pattern: RegExp, text: string, offset: number): boolean {
  pattern.lastIndex = offset;
  return pattern.test(text);
}

import { type Call, type ImportItem, withoutParentheses } from "../../../grammar/ast";
import { findFunction, type PlacedFunction } from "../../language/call-graph";
import type { CheckedFunction, Module, Signature } from "../../language/module";

/** A file as the reference compiles it: the text of its direct imports, less their `main`, pasted before its own. */
export interface FlatProgram {
  readonly own: Module;
  readonly libraries: readonly { readonly item: ImportItem; readonly module: Module }[];
  /** In the order in which they are pasted. */
  readonly modules: readonly Module[];
  find(signature: Signature): PlacedFunction | undefined;
}

export function flatten(own: Module): FlatProgram {
  const byFile = new Map([[own.file, own]]);
  const libraries: { item: ImportItem; module: Module }[] = [];
  for (const { item, modules = [] } of own.imports) {
    for (const module of modules) {
      if (!byFile.has(module.file)) libraries.push({ item, module });
      byFile.set(module.file, module);
    }
  }
  const modules = [...libraries.map(({ module }) => module), own];
  return { own, libraries, modules, find: (signature) => findFunction(signature, own, (file) => byFile.get(file)) };
}

export function pastedFunctions(library: Module): CheckedFunction[] {
  return library.functions.filter(({ signature }) => signature.name !== "main");
}

/** What a call runs: a function, a builtin, or a function value that could be any. */
export function targetOf(checked: CheckedFunction, call: Call): Signature | "builtin" | "value" {
  const callee = withoutParentheses(call.callee);
  const referent = callee.kind === "reference" ? checked.referentOf(callee) : undefined;
  if (referent?.kind === "function") return referent.signature;
  return referent?.kind === "builtin" ? "builtin" : "value";
}

/** Warnings aside. What the reference makes of a function with an error is of no interest. */
export function isSound({ item, problems }: CheckedFunction): boolean {
  return (
    item.problems.length === 0 &&
    problems.every(
      (problem) =>
        problem.kind === "mixed-numbers" ||
        problem.kind === "unreachable-arm" ||
        (problem.kind === "missing-cases" && ["int", "float", "string"].includes(problem.subject.kind)),
    )
  );
}

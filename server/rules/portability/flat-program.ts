import { type Call, type ImportItem, withoutParentheses } from "../../../grammar/ast";
import { findFunction } from "../../language/flow/call-graph";
import { type Question, Solver } from "../../language/flow/solver";
import type { CheckedFunction, Module, PlacedFunction, Signature } from "../../language/module";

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

/** Keeps what a walk found for as long as the function is unchanged, so that a keystroke walks one function. */
export class FunctionFacts {
  private readonly finders = new WeakMap<object, Finder<unknown>>();

  /** Answers are kept per `find`, which must depend on nothing but the function. */
  of<Facts>(checked: CheckedFunction, find: Finder<Facts>): Facts {
    return this.remembering(find)(checked);
  }

  /** The module's functions in which `find` finds anything, each with what it finds. */
  foundIn<Facts>(module: Module, find: Finder<Facts | undefined>): [CheckedFunction, Facts][] {
    const factsOf = this.remembering(find);
    return module.functionsWhere(factsOf).map((checked) => [checked, factsOf(checked) as Facts]);
  }

  private remembering<Facts>(find: Finder<Facts>): Finder<Facts> {
    const known = this.finders.get(find);
    if (known) return known as Finder<Facts>;
    const table = new WeakMap<CheckedFunction, Facts>();
    const factsOf = (checked: CheckedFunction): Facts => {
      const facts = table.get(checked) ?? find(checked);
      if (facts !== undefined) table.set(checked, facts);
      return facts;
    };
    this.finders.set(find, factsOf);
    return factsOf;
  }
}

type Finder<Facts> = (checked: CheckedFunction) => Facts;

/** A function, or every function that the program names as a value. */
export type Callee = Signature | "value";

/** For a fault that passes from a function to its callers: the one that a callee has itself, or comes to. */
export function faultsThroughCalls<Fault>(
  program: FlatProgram,
  faultIn: (checked: CheckedFunction) => Fault | undefined,
  calleesOf: (caller: CheckedFunction) => readonly Callee[],
): (callee: Callee) => Fault | undefined {
  const namedAsValues = (): Signature[] =>
    program.modules
      .flatMap(({ functions }) => functions)
      .flatMap(({ uses }) => uses.flatMap((use) => (use.kind === "value" ? use.callee : [])));
  const faultOf = (callee: Callee): Fault | undefined => {
    if (callee === "value") return namedAsValues().map(ask).find(Boolean);
    const checked = program.find(callee)?.checked;
    return checked && (faultIn(checked) ?? calleesOf(checked).map(ask).find(Boolean));
  };
  const solver = new Solver<Fault | undefined>(undefined);
  const questions = new Map<Callee, Question<Fault | undefined>>();
  function ask(callee: Callee): Fault | undefined {
    const question = questions.get(callee) ?? solver.question(({ answer }) => answer ?? faultOf(callee));
    questions.set(callee, question);
    return solver.ask(question);
  }
  return ask;
}

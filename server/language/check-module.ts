import type { FunctionItem, Item, SourceTree } from "../../grammar/ast";
import { FilteredList, type Test } from "../../grammar/filtered-list";
import { isBroken } from "../../grammar/parse";
import { checkFunction, type FunctionResult } from "./body/check-function";
import type { TypeItem } from "./declarations/check-type";
import { declareTypes, type TypeDeclarations } from "./declarations/declare-types";
import { ItemContext } from "./declarations/item-context";
import { FileScope, FunctionNamespace, type HiddenNames, type TypeNamespace } from "./declarations/namespace";
import { sameSignature, signatureOf, typeOfFunction } from "./declarations/signature";
import { earlierResults, sameElements } from "./lists";
import type { FileId } from "./location";
import type { CheckedFunction, CheckedType, Module, ResolvedImport, Signature } from "./module";
import { sameType } from "./types";

/**
 * Checks the names and types of one file. With `previous`, an earlier check of the same file, only what an edit touched
 * is checked again. `previous` itself is left as it was. `subject` is the file that a test file tests.
 */
export function checkModule(
  file: FileId,
  tree: SourceTree,
  imports: readonly ResolvedImport[],
  previous?: Module,
  subject?: Module,
): Module {
  const before = previous?.file === file ? (previous as CheckedModule) : undefined;
  const functionItems = tree.itemsWhere(isFunctionItem) as readonly FunctionItem[];
  const typeItems = tree.itemsWhere(isTypeItem) as readonly TypeItem[];
  const hiddenInSubject = subject ? hiddenNames(subject.tree, []) : [];
  const hiddenHere = hiddenNames(tree, imports);
  const hidden = hiddenHere === "all" || hiddenInSubject === "all" ? "all" : [...hiddenHere, ...hiddenInSubject];
  const importedScopes = [...new Set([subject ?? [], ...imports.map(({ modules }) => modules ?? [])].flat())].map(
    (module) => (module as CheckedModule).scope,
  );
  const importedTypes = importedScopes.map(({ typeNames }) => typeNames.own);
  const importedFunctions = importedScopes.map(({ functionNames }) => functionNames.own);

  const types = declareTypes(file, typeItems, importedTypes, hidden, before?.typeDeclarations);
  const earlier = earlierResults(functionItems, before?.functions ?? []);
  const declared = declareFunctions(file, functionItems, types.names, earlier, before);
  const keepsScope =
    before?.scope.typeNames === types.names &&
    before.functionDeclarations === declared &&
    !before.subject === !subject &&
    before.scope.functionNames.hasSurroundings(importedFunctions, hidden);
  const scope = keepsScope
    ? before.scope
    : new FileScope(
        new FunctionNamespace(
          declared.byName,
          importedFunctions,
          hidden,
          declared.overloaded,
          subject && importedFunctions[0],
        ),
        types.names,
      );

  const functions = functionItems.map((item, index) => {
    const signature = declared.signatures[index] as Signature;
    const result = earlier[index];
    const holds = result?.signature === signature && (keepsScope || result.holdsIn(scope));
    return holds ? result : checkFunction(item, signature, scope);
  });
  return new CheckedModule(file, tree, imports, subject, scope, functions, declared, types, before);
}

const isFunctionItem = ({ kind }: Item): boolean => kind === "function";
const isTypeItem = ({ kind }: Item): boolean => kind === "record" || kind === "enum";

/** Text such as `fun total() {}` has its syntax error already, and the calls of `total` should add nothing to it. */
function hiddenNames(tree: SourceTree, imports: readonly ResolvedImport[]): HiddenNames {
  if (imports.some(({ modules }) => !modules)) return "all";
  const brokenItems = tree.itemsWhere(isBroken);
  if (brokenItems.some((item) => item.kind === "import" && !item.name)) return "all";
  return brokenItems.flatMap((item) => {
    if (item.kind !== "stray" && item.name) return [];
    const offset = tree.offsetOf(item);
    return tree.text.slice(offset + item.start, offset + item.end).match(/[A-Za-z_]\w*/g) ?? [];
  });
}

interface FunctionDeclarations {
  /** One for each function item, in order. */
  readonly signatures: readonly Signature[];
  readonly byName: ReadonlyMap<string, Signature>;
  readonly positions: ReadonlyMap<string, number>;
  /** Names that are repeated with another type. */
  readonly overloaded: ReadonlySet<string>;
}

function declareFunctions(
  file: FileId,
  items: readonly FunctionItem[],
  typeNames: TypeNamespace,
  earlier: readonly (FunctionResult | undefined)[],
  before: CheckedModule | undefined,
): FunctionDeclarations {
  // What is wrong in a header is reported when its function is checked, so this context is thrown away.
  const context = new ItemContext(typeNames);
  const keepsTypes = before?.scope.typeNames === typeNames;
  const signatures = items.map((item, index) => {
    const unchanged = keepsTypes ? earlier[index]?.signature : undefined;
    if (unchanged) return unchanged;
    const signature = signatureOf(item, file, context);
    const old = before?.functionDeclarations.byName.get(signature.name);
    return old && sameSignature(old, signature) ? old : signature;
  });
  if (before && sameElements(signatures, before.functionDeclarations.signatures)) return before.functionDeclarations;

  const byName = new Map<string, Signature>();
  const positions = new Map<string, number>();
  const overloaded = new Set<string>();
  for (const [index, signature] of signatures.entries()) {
    const first = byName.get(signature.name);
    if (first) {
      if (!sameType(typeOfFunction(first), typeOfFunction(signature))) overloaded.add(signature.name);
      // A repeated function may have been given its namesake's signature above.
      signatures[index] = { ...signature };
    } else if (signature.name) {
      byName.set(signature.name, signature);
      positions.set(signature.name, index);
    }
  }
  return { signatures, byName, positions, overloaded };
}

class CheckedModule implements Module {
  readonly types: readonly CheckedType[];
  readonly #functions: FilteredList<CheckedFunction>;
  readonly #types: FilteredList<CheckedType>;

  constructor(
    readonly file: FileId,
    readonly tree: SourceTree,
    readonly imports: readonly ResolvedImport[],
    readonly subject: Module | undefined,
    readonly scope: FileScope,
    readonly functions: readonly FunctionResult[],
    readonly functionDeclarations: FunctionDeclarations,
    readonly typeDeclarations: TypeDeclarations,
    before: CheckedModule | undefined,
  ) {
    this.types = typeDeclarations.results;
    this.#functions = new FilteredList<CheckedFunction>(functions, before ? before.#functions : undefined);
    this.#types = new FilteredList(this.types, before ? before.#types : undefined);
  }

  functionsWhere(test: Test<CheckedFunction>): readonly CheckedFunction[] {
    return this.#functions.where(test);
  }

  typesWhere(test: Test<CheckedType>): readonly CheckedType[] {
    return this.#types.where(test);
  }

  get repeatedFunctions(): readonly CheckedFunction[] {
    if (this.functions.length === this.functionDeclarations.positions.size) return [];
    return this.functions.filter((checked) => this.functionNamed(checked.signature.name) !== checked);
  }

  get repeatedTypes(): readonly CheckedType[] {
    if (this.types.length === this.typeDeclarations.byName.size) return [];
    return this.types.filter((checked) => this.typeNamed(checked.type.name) !== checked);
  }

  functionNamed(name: string): CheckedFunction | undefined {
    const position = this.functionDeclarations.positions.get(name);
    return position === undefined ? undefined : this.functions[position];
  }

  typeNamed(name: string): CheckedType | undefined {
    return this.typeDeclarations.byName.get(name);
  }
}

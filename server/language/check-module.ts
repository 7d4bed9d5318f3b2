import type { FunctionItem, Item, SourceTree } from "../../grammar/ast";
import { changedStretch, FilteredList, spliced, type Test } from "../../grammar/filtered-list";
import { isBroken } from "../../grammar/parse";
import { checkFunction, type FunctionResult, marksOf } from "./body/check-function";
import type { TypeItem } from "./declarations/check-type";
import { declareTypes, type TypeDeclarations } from "./declarations/declare-types";
import { FunctionTable } from "./declarations/function-table";
import { ItemContext } from "./declarations/item-context";
import { FileScope, FunctionNamespace, type HiddenNames } from "./declarations/namespace";
import { sameSignature, signatureOf } from "./declarations/signature";
import { callersAmong, ownCallee } from "./flow/call-graph";
import { earlierResults } from "./lists";
import type { FileId } from "./location";
import type { CheckedFunction, CheckedType, Module, ResolvedImport, Signature } from "./module";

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
  const oldItems = before?.functionItems ?? [];
  const oldFunctions = before?.functions ?? [];
  const edited = changedStretch(oldItems, functionItems);
  const editedItems = functionItems.slice(edited.start, edited.end);
  const moved = earlierResults(editedItems, oldFunctions.slice(edited.start, edited.oldEnd));
  const earlier = spliced<FunctionResult | undefined>(oldFunctions, edited.start, edited.oldEnd, moved);

  const keepsTypes = before?.scope.typeNames === types.names;
  const declaredAnew = keepsTypes ? edited : { start: 0, end: functionItems.length, oldEnd: oldItems.length };
  const oldTable = before?.scope.functionNames.table;
  // What is wrong in a header is reported when its function is checked, so this context is thrown away.
  const context = new ItemContext(types.names);
  const signatures = functionItems.slice(declaredAnew.start, declaredAnew.end).map((item, index) => {
    const unchanged = keepsTypes ? moved[index]?.signature : undefined;
    if (unchanged) return unchanged;
    const signature = signatureOf(item, file, context);
    const old = oldTable?.get(signature.name);
    return old && sameSignature(old, signature) ? old : signature;
  });
  const table = oldTable?.with(declaredAnew, signatures) ?? FunctionTable.of(signatures);

  const keepsSurroundings =
    keepsTypes && !before.subject === !subject && before.scope.functionNames.hasSurroundings(importedFunctions, hidden);
  const keepsScope = keepsSurroundings && table === oldTable;
  const scope = keepsScope
    ? before.scope
    : new FileScope(
        new FunctionNamespace(table, importedFunctions, hidden, subject && importedFunctions[0]),
        types.names,
      );
  // While all else stays, only the names of the edited functions can have changed their meaning.
  const inDoubt =
    keepsSurroundings && oldTable && !oldTable.hasRepeats && !table.hasRepeats
      ? marksOf([...oldTable.signatures.slice(edited.start, edited.oldEnd), ...signatures])
      : undefined;

  const { start, end } = keepsScope ? edited : { start: 0, end: functionItems.length };
  const checked = earlier.slice(start, end).map((result, index) => {
    const signature = table.signatures[start + index] as Signature;
    const holds = result?.signature === signature && (keepsScope || result.holdsIn(scope, inDoubt));
    return holds ? result : checkFunction(functionItems[start + index] as FunctionItem, signature, scope);
  });
  const functions = keepsScope ? spliced(oldFunctions, start, edited.oldEnd, checked) : checked;
  const list = new FilteredList<CheckedFunction>(functions, before?.functionList, keepsScope ? edited : undefined);
  return new CheckedModule(file, tree, imports, subject, scope, functionItems, functions, list, types, before);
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

/** Searching for a function's callers this many times costs about as much as one table of all callers. */
const SEARCHES_PER_TABLE = 12;

class CheckedModule implements Module {
  readonly types: readonly CheckedType[];
  readonly #types: FilteredList<CheckedType>;
  #callers: ReturnType<typeof callersAmong> | undefined;
  #searches = 0;

  constructor(
    readonly file: FileId,
    readonly tree: SourceTree,
    readonly imports: readonly ResolvedImport[],
    readonly subject: Module | undefined,
    readonly scope: FileScope,
    readonly functionItems: readonly FunctionItem[],
    readonly functions: readonly FunctionResult[],
    readonly functionList: FilteredList<CheckedFunction>,
    readonly typeDeclarations: TypeDeclarations,
    before: CheckedModule | undefined,
  ) {
    this.types = typeDeclarations.results;
    this.#types = new FilteredList(this.types, before ? before.#types : undefined);
  }

  functionsWhere(test: Test<CheckedFunction>): readonly CheckedFunction[] {
    return this.functionList.where(test);
  }

  typesWhere(test: Test<CheckedType>): readonly CheckedType[] {
    return this.#types.where(test);
  }

  get repeatedFunctions(): readonly CheckedFunction[] {
    if (!this.scope.functionNames.table.hasRepeats) return [];
    return this.functions.filter((checked) => this.functionNamed(checked.signature.name) !== checked);
  }

  get repeatedTypes(): readonly CheckedType[] {
    if (this.types.length === this.typeDeclarations.byName.size) return [];
    return this.types.filter((checked) => this.typeNamed(checked.type.name) !== checked);
  }

  callersOf(callee: CheckedFunction): readonly CheckedFunction[] {
    if (++this.#searches > SEARCHES_PER_TABLE) {
      this.#callers ??= callersAmong(this.functions, (use) => ownCallee(this, use));
      return this.#callers.get(callee) ?? [];
    }
    const marks = marksOf([callee.signature]);
    return this.functions.filter(
      (each) => each.mayName(marks) && each.uses.some((use) => ownCallee(this, use) === callee),
    );
  }

  functionNamed(name: string): CheckedFunction | undefined {
    const position = this.scope.functionNames.table.positionOf(name);
    return position === undefined ? undefined : this.functions[position];
  }

  typeNamed(name: string): CheckedType | undefined {
    return this.typeDeclarations.byName.get(name);
  }
}

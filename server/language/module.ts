import type {
  Call,
  ChainLink,
  EnumItem,
  Expression,
  FunctionItem,
  ImportItem,
  Item,
  Name,
  Pattern,
  RecordItem,
  SourceTree,
  Span,
} from "../../grammar/ast";
import type { Explanation } from "../../grammar/explanation";
import type { Test } from "../../grammar/filtered-list";
import type { CapabilityName } from "../capabilities/capabilities";
import { type CapabilitySet, hasCapability, NO_CAPABILITIES } from "../capabilities/capability-set";
import type { Builtin } from "./builtins";
import type { FileId, Location } from "./location";
import type { Problem } from "./problems";
import type { DeclaredType, EnumType, RecordType, Type, TypedSlot } from "./types";

/** One checked source file. */
export interface Module {
  readonly file: FileId;
  readonly tree: SourceTree;
  readonly imports: readonly ResolvedImport[];
  /** For a test file: the file that it tests, whose items it sees. */
  readonly subject: Module | undefined;
  /** In source order, with nameless and repeated ones. */
  readonly functions: readonly CheckedFunction[];
  readonly types: readonly CheckedType[];
  /** Those that pass the test. After an edit, only those that it touched are tested again, so rules start from these. */
  functionsWhere(test: Test<CheckedFunction>): readonly CheckedFunction[];
  typesWhere(test: Test<CheckedType>): readonly CheckedType[];
  /** Those that have no name, or the name of an earlier one. */
  readonly repeatedFunctions: readonly CheckedFunction[];
  readonly repeatedTypes: readonly CheckedType[];
  /** The file's functions that call, name or spawn that one of the file, in source order. */
  callersOf(callee: CheckedFunction): readonly CheckedFunction[];
  /** The file's own first function of that name. */
  functionNamed(name: string): CheckedFunction | undefined;
  typeNamed(name: string): CheckedType | undefined;
  /** The same object for as long as no signature, type or import changes. */
  readonly scope: Scope;
}

export interface ResolvedImport {
  readonly item: ImportItem;
  /** The package's exposed modules, or undefined when it was not found. Unknown names then go unreported. */
  readonly modules: readonly Module[] | undefined;
  /** Why there are no modules. */
  readonly reason?: Explanation | undefined;
  /** The name of a package that the import may have meant. */
  readonly suggestion?: string | undefined;
}

/** What the top-level names mean in a file: its own items, then those of its imports. */
export interface Scope {
  readonly functions: Named<Signature>;
  readonly types: Named<DeclaredType>;
  /** The enums among `types` that have a variant of that name. */
  enumsWith(variant: string): readonly EnumType[];
}

export interface Named<Entry> {
  get(name: string): Entry | undefined;
  has(name: string): boolean;
  /** In the order of their declarations. */
  values(): Iterable<Entry>;
}

/** All that a caller may know of a function. It holds no position, so callers outlive edits to the body. */
export interface Signature {
  readonly file: FileId;
  readonly name: string;
  readonly parameters: readonly TypedSlot[];
  readonly result: Type;
  readonly declared: CapabilitySet;
  /** An empty body and exactly one capability: calling it is a gateway call. */
  readonly isHost: boolean;
  /** False when the header has a syntax problem: calls are then not checked against it. */
  readonly isWhole: boolean;
}

/** Spans are the item's own. The same object for as long as the item and what it names stay the same. */
interface CheckedItem {
  /** Empty for an item with a syntax problem: that one cause is enough. */
  readonly problems: readonly Problem[];
  /** The names in it of builtins and types that we add to the language, and that the reference does not know. */
  readonly additions: readonly Name[];
  /** What a name in this item means. Declaring names have a referent too. */
  referentOf(name: Name): Referent | undefined;
}

export interface CheckedType extends CheckedItem {
  readonly item: RecordItem | EnumItem;
  readonly type: DeclaredType;
}

export interface CheckedFunction extends CheckedItem {
  readonly item: FunctionItem;
  readonly signature: Signature;
  /** In source order, contracts included. */
  readonly uses: readonly Use[];
  /** Parameters first. */
  readonly locals: readonly Local[];
  /** Whether a syntax problem or an unresolved name may hide further uses. */
  readonly mayHaveHiddenUses: boolean;
  /** Whether it calls a function value: a local, a field or any other expression. */
  readonly callsValues: boolean;
  /**
   * An `if`, `match` or block whose value is dropped is Unit, whatever its branches give. A link has the type of its chain
   * up to and with that link. A `receive` whose value is dropped is unknown, and takes any message.
   */
  typeOf(node: Expression | Pattern | ChainLink): Type;
}

export type Referent =
  | Local
  | { readonly kind: "function"; readonly signature: Signature }
  | { readonly kind: "builtin"; readonly builtin: Builtin }
  | { readonly kind: "type"; readonly type: DeclaredType }
  | { readonly kind: "field"; readonly record: RecordType; readonly index: number }
  | { readonly kind: "variant"; readonly enum: EnumType; readonly index: number };

export interface Local {
  readonly kind: "local";
  /** Its place in `CheckedFunction.locals`. */
  readonly index: number;
  readonly origin: "parameter" | "let" | "loop" | "pattern" | "result";
  /** The declaring name. For the `result` of an `ensures`, an empty span at the clause. */
  readonly name: Name;
  readonly type: Type;
  readonly isMutable: boolean;
  /** Where it is in scope, shadowed or not. */
  readonly visible: Span;
}

/** A place that names a function (pure ones too), calls a capability builtin or has an effect keyword. */
export type Use = FunctionUse | BuiltinUse | KeywordUse;

/** The span is the name's or the keyword's. */
interface UseBase extends Span {
  /** What the surrounding function must declare for it. */
  readonly needs: CapabilitySet;
}

export interface FunctionUse extends UseBase {
  readonly kind: "call" | "value" | "spawned";
  readonly callee: Signature;
  /** Set for kind `call`. */
  readonly call: Call | undefined;
}

export interface BuiltinUse extends UseBase {
  readonly kind: "builtin";
  readonly builtin: Builtin;
  readonly call: Call;
}

export interface KeywordUse extends UseBase {
  readonly kind: "keyword";
  readonly keyword: "emit" | "spawn" | "send";
}

/** A function with the module that gives its spans a place. */
export interface PlacedFunction {
  readonly module: Module;
  readonly checked: CheckedFunction;
}

export function mainOf(module: Module | undefined): PlacedFunction | undefined {
  const checked = module?.functionNamed("main");
  return module && checked && { module, checked };
}

/** A test file counts as importing the file that it tests. */
export function importedModules(module: Module): Module[] {
  // Searches ask this of every module, and `flatMap` costs several times as much.
  const all: Module[] = module.subject ? [module.subject] : [];
  for (const { modules } of module.imports) if (modules) all.push(...modules);
  return all;
}

export function isFunctionUse(use: Use): use is FunctionUse {
  return use.kind !== "builtin" && use.kind !== "keyword";
}

/** The word at the use, as the source has it. */
export function nameOfUse(use: Use): string {
  if (isFunctionUse(use)) return use.callee.name;
  return use.kind === "builtin" ? use.builtin.name : use.keyword;
}

/** Whether something in the function itself needs the capability. */
export function usesCapability({ uses }: CheckedFunction, name: CapabilityName): boolean {
  return uses.some(({ needs }) => hasCapability(needs, name));
}

/** What the function's own uses oblige it to declare. */
export function directNeeds(checked: CheckedFunction): CapabilitySet {
  let needs = NO_CAPABILITIES;
  for (const use of checked.uses) needs |= use.needs;
  return needs;
}

export function lacksDeclarations(checked: CheckedFunction): boolean {
  return (directNeeds(checked) & ~checked.signature.declared) !== NO_CAPABILITIES;
}

export function locate(module: Module, item: Item, span: Span): Location {
  const offset = module.tree.offsetOf(item);
  return { file: module.file, start: offset + span.start, end: offset + span.end };
}

export function locateIn({ module, checked }: PlacedFunction, span: Span): Location {
  return locate(module, checked.item, span);
}

export function locateName(placed: PlacedFunction): Location {
  return locateIn(placed, placed.checked.item.name ?? placed.checked.item);
}

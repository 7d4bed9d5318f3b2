import { visitGroups } from "../../language/groups";
import type { FileId } from "../../language/location";
import { type CheckedFunction, importedModules, type Module, type Signature } from "../../language/module";
import {
  BUILTIN_RECORDS,
  type DeclaredType,
  isDeclared,
  partsOf,
  sameDeclaration,
  type Type,
} from "../../language/types";
import {
  type Effect,
  type FunctionCode,
  NO_PAYLOAD,
  type Program,
  SIMPLE_TYPES,
  type Site,
  TYPE,
  type TypeEntry,
  type TypeIndex,
} from "../bytecode";

/** Each test of a file is a program of its own, and they all share one numbering. */
const declarationsOfRoots = new WeakMap<Module, Declarations>();

/** The tables of a program while its functions are compiled. */
export class ProgramBuilder {
  readonly declarations: Declarations;
  readonly types: TypeTable;
  readonly isDebug: boolean;
  readonly sites: Site[] = [];
  readonly effects: Effect[] = [];
  private readonly functions: FunctionCode[] = [];
  private readonly reached: (CheckedFunction | FunctionCode)[] = [];
  private readonly indices = new Map<CheckedFunction, number>();

  constructor(root: Module, isDebug: boolean) {
    this.declarations = declarationsOfRoots.get(root) ?? new Declarations(root);
    declarationsOfRoots.set(root, this.declarations);
    this.types = new TypeTable(this.declarations);
    this.isDebug = isDebug;
  }

  functionIndex(signature: Signature): number {
    return this.reach(this.declarations.functionOf(signature));
  }

  reach(checked: CheckedFunction): number {
    if (!this.indices.has(checked)) this.indices.set(checked, this.reached.push(checked) - 1);
    return this.indices.get(checked) as number;
  }

  /** Adds a function that no source declares. `write` is given its index. */
  addFunction(write: (index: number) => FunctionCode): number {
    return this.reached.push(write(this.reached.length)) - 1;
  }

  /** Compiles the functions that were reached, and those that they reach. */
  compilePending(compileOne: (checked: CheckedFunction, program: ProgramBuilder) => FunctionCode): void {
    while (this.functions.length < this.reached.length) {
      const next = this.reached[this.functions.length] as CheckedFunction | FunctionCode;
      this.functions.push("signature" in next ? compileOne(next, this) : next);
    }
  }

  finish(entry: number, inputs: Program["inputs"] = []): Program {
    const { functions, sites, effects } = this;
    return { types: this.types.finish(), functions, entry, inputs, sites, effects };
  }
}

/** Gives each distinct type one index. Types can be thousands of levels deep, so nothing here recurses. */
export class TypeTable {
  /** Whole once `finish` has been called. */
  readonly entries: TypeEntry[] = SIMPLE_TYPES.map((kind) => ({ kind, parts: [] }));
  private readonly byObject = new Map<Type, TypeIndex>();
  private readonly byKey = new Map<string, TypeIndex>(SIMPLE_TYPES.map((kind, index) => [`${kind} `, index]));
  private readonly unfilled: { readonly type: DeclaredType; readonly parts: TypeIndex[] }[] = [];
  private readonly declarations: Declarations;

  constructor(declarations: Declarations) {
    this.declarations = declarations;
  }

  indexOf(root: Type): TypeIndex {
    const stack = [root];
    for (let type = stack.at(-1); type; type = stack.at(-1)) {
      const missing = partsOf(type).filter((part) => !this.byObject.has(part));
      for (const part of missing) stack.push(part);
      if (missing.length > 0) continue;
      stack.pop();
      if (!this.byObject.has(type)) this.byObject.set(type, this.enter(type));
    }
    return this.byObject.get(root) as TypeIndex;
  }

  finish(): TypeEntry[] {
    for (const { type, parts } of this.unfilled) {
      const types =
        type.kind === "record" ? type.fields.map((field) => field.type) : type.variants.map((v) => v.payload);
      for (const part of types) parts.push(part ? this.indexOf(part) : NO_PAYLOAD);
    }
    return this.entries;
  }

  private enter(type: Type): TypeIndex {
    if (type.kind === "never") return TYPE.unknown;
    const parts = partsOf(type).map((part) => this.byObject.get(part) as TypeIndex);
    const id = isDeclared(type) ? this.declarations.typeId(type) : 0;
    const key = `${type.kind} ${isDeclared(type) ? id : parts.join()}`;
    const known = this.byKey.get(key);
    if (known !== undefined) return known;
    if (isDeclared(type)) {
      const partNames = (type.kind === "record" ? type.fields : type.variants).map(({ name }) => name);
      this.entries.push({ kind: type.kind, parts, partNames, name: type.name, file: type.file, id });
      this.unfilled.push({ type, parts });
    } else {
      this.entries.push({ kind: type.kind, parts });
    }
    this.byKey.set(key, this.entries.length - 1);
    return this.entries.length - 1;
  }
}

/** What a file and its imports declare, numbered as the reference does: in order of declaration, imports first. */
export class Declarations {
  private readonly modules = new Map<FileId, Module>();
  private readonly functionIds = new Map<CheckedFunction, number>();
  private readonly typesByName = new Map<string, { type: DeclaredType; id: number }[]>();
  private typeCount = 0;

  constructor(root: Module) {
    visitGroups(
      root,
      // The last is visited first.
      (module) => importedModules(module).reverse(),
      ({ file }) => this.modules.has(file),
      (group) => {
        for (const module of group) this.add(module, module === root);
      },
    );
    for (const type of BUILTIN_RECORDS.values()) this.addType(type);
  }

  moduleOf(file: FileId): Module {
    return this.modules.get(file) as Module;
  }

  functionOf({ file, name }: Signature): CheckedFunction {
    return this.moduleOf(file).functionNamed(name) as CheckedFunction;
  }

  functionId(checked: CheckedFunction): number {
    return this.functionIds.get(checked) ?? this.functionIds.size;
  }

  /** Identical declarations share the number of the first. */
  typeId(type: DeclaredType): number {
    return this.typesByName.get(type.name)?.find((known) => sameDeclaration(known.type, type))?.id as number;
  }

  private add(module: Module, isRoot: boolean): void {
    this.modules.set(module.file, module);
    for (const checked of module.functions) {
      if (isRoot || checked.signature.name !== "main") this.functionIds.set(checked, this.functionIds.size);
    }
    for (const { type } of module.types) this.addType(type);
  }

  private addType(type: DeclaredType): void {
    const namesakes = this.typesByName.get(type.name) ?? [];
    namesakes.push({ type, id: this.typeCount++ });
    this.typesByName.set(type.name, namesakes);
  }
}

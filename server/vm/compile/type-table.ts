import { type DeclaredType, isDeclared, partsOf, type Type } from "../../language/types";
import { NO_PAYLOAD, SIMPLE_TYPES, TYPE, type TypeEntry, type TypeIndex } from "../bytecode";
import type { Declarations } from "./declarations";

/** Gives each distinct type one index. Types can be thousands of levels deep, so nothing here recurses. */
export class TypeTable {
  private readonly entries: TypeEntry[] = SIMPLE_TYPES.map((kind) => ({ kind, parts: [] }));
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

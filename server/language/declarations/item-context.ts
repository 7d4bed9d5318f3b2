import { type Name, type NamedTypeNode, spanOf, type TypeNode } from "../../../grammar/ast";
import { GENERIC_TYPES } from "../../../grammar/notation";
import type { Referent } from "../module";
import { NodeTable } from "../node-table";
import type { Problem } from "../problems";
import { type DeclaredType, listOf, mapOf, optionOf, PLAIN_TYPES, resultOf, type Type, UNKNOWN } from "../types";
import { Ambiguity, type TypeNamespace } from "./namespace";

/** One question that an item asked of its file's scope. While all answers hold, the item need not be checked again. */
export interface Lookup {
  readonly kind: "function" | "type" | "variant";
  readonly name: string;
  readonly answer: unknown;
}

/** A file may declare its own `Unit` or `ActorId`, but never one of the types that literals have. */
export const RESERVED_TYPE_NAMES: ReadonlySet<string> = new Set(["Int", "Float", "Bool", "String"]);

/** Collects what the check of one item finds, and resolves the types written in it. */
export class ItemContext {
  readonly problems: Problem[] = [];
  readonly referents: NodeTable<Referent> = new NodeTable();
  readonly lookups: Lookup[] = [];
  readonly additions: Name[] = [];

  constructor(protected readonly typeNames: TypeNamespace) {}

  report(problem: Problem): void {
    this.problems.push(problem);
  }

  resolveType(node: TypeNode): Type {
    if (node.kind === "missing") return UNKNOWN;
    if (node.kind === "named-type") return this.resolveNamedType(node);
    const parameters = node.parameters.map((parameter) => this.resolveType(parameter));
    return { kind: "function", parameters, result: this.resolveType(node.result) };
  }

  /** Reports the name unless it means a declared type. */
  declaredType(name: Name, wanted: DeclaredType["kind"] | "any"): DeclaredType | undefined {
    const meaning = this.typeNames.meaningOf(name.text);
    this.lookups.push({ kind: "type", name: name.text, answer: meaning });
    if (meaning === "hidden") return undefined;
    if (meaning === undefined) {
      this.report({ kind: "unknown-type", ...spanOf(name), name: name.text, wanted });
    } else if (meaning instanceof Ambiguity) {
      this.report({ kind: "ambiguous", ...spanOf(name), what: "type", name: name.text, files: meaning.files });
    } else {
      this.referents.add(name, { kind: "type", type: meaning });
      if (meaning.file === undefined) this.additions.push(name);
      if (wanted === "any" || meaning.kind === wanted) return meaning;
      this.report({ kind: "wrong-kind-of-type", ...spanOf(name), type: meaning });
    }
    return undefined;
  }

  /** The index of the first of each name. Later ones are reported. */
  positionsOf(named: readonly { readonly name: Name }[], what: "field" | "variant" | "parameter"): Map<string, number> {
    const positions = new Map<string, number>();
    for (const [index, { name }] of named.entries()) {
      const earlier = positions.get(name.text);
      if (earlier === undefined) positions.set(name.text, index);
      else this.report({ kind: "repeated", ...spanOf(name), what, first: named[earlier]?.name as Name });
    }
    return positions;
  }

  /** The parser has reported a wrong number of type arguments. */
  private resolveNamedType(node: NamedTypeNode): Type {
    const name = node.name.text;
    if (node.arguments.length === 0 && !GENERIC_TYPES.has(name)) return this.resolveName(node.name);
    const [first = UNKNOWN, second = UNKNOWN] = node.arguments.map((argument) => this.resolveType(argument));
    if (name === "List") return listOf(first);
    if (name === "Option") return optionOf(first);
    if (name === "Result") return resultOf(first, second);
    if (name === "Map") {
      if (first.kind === "string" || first.kind === "unknown") return mapOf(second);
      this.report({ kind: "map-key", ...spanOf(node.arguments[0] ?? node), actual: first });
      return UNKNOWN;
    }
    return this.resolveName(node.name);
  }

  private resolveName(name: Name): Type {
    const plain = PLAIN_TYPES.get(name.text);
    if (plain && (RESERVED_TYPE_NAMES.has(name.text) || !this.isDeclared(name.text))) return plain;
    return this.declaredType(name, "any") ?? UNKNOWN;
  }

  private isDeclared(name: string): boolean {
    const meaning = this.typeNames.meaningOf(name);
    this.lookups.push({ kind: "type", name, answer: meaning });
    return typeof meaning === "object";
  }
}

import type { FileSpan } from "../../grammar/ast";
import type { CapabilityName } from "../capabilities/capabilities";
import type { CapabilitySet } from "../capabilities/capability-set";
import type { PureBuiltinName } from "../language/builtins";
import type { FileId } from "../language/location";
import type { CapabilitySite } from "./handlers";

/** Plain, flat data, so that one process can compile it and another verify and run it. */
export interface Program {
  /** Starts with `SIMPLE_TYPES`. No type stands in it twice, so equal types have equal indices. */
  readonly types: readonly TypeEntry[];
  /** The functions that the entry can reach. */
  readonly functions: readonly FunctionCode[];
  readonly entry: number;
  /** For each parameter of the entry, its name and the effect that reads it. */
  readonly inputs: readonly { readonly name: string; readonly effect: number }[];
  readonly sites: readonly Site[];
  readonly effects: readonly Effect[];
}

export type TypeIndex = number;

export const SIMPLE_TYPES = ["int", "float", "bool", "string", "unit", "actor", "unknown"] as const;
export const TYPE = { int: 0, float: 1, bool: 2, string: 3, unit: 4, actor: 5, unknown: 6 } as const;

export type TypeEntry =
  | { readonly kind: (typeof SIMPLE_TYPES)[number] | "list" | "option" | "result" | "map"; readonly parts: TypeParts }
  /** The parameters, then the result. */
  | { readonly kind: "function"; readonly parts: TypeParts }
  | DeclaredTypeEntry;

type TypeParts = readonly TypeIndex[];

interface DeclaredTypeEntry {
  readonly kind: "record" | "enum";
  /** The type of each field or payload; `NO_PAYLOAD` for a variant without one. */
  readonly parts: TypeParts;
  readonly partNames: readonly string[];
  readonly name: string;
  readonly file: FileId | undefined;
  readonly id: number;
}

export const NO_PAYLOAD = -1;

export interface FunctionCode {
  readonly name: string;
  readonly file: FileId;
  /** Where its name is in the file. */
  readonly span: FileSpan;
  /** Its place among the declarations. */
  readonly id: number;
  readonly type: TypeIndex;
  readonly declared: CapabilitySet;
  readonly isHost: boolean;
  /** Parameters first. */
  readonly locals: readonly TypeIndex[];
  /** For the debugger: the first locals, which have names. */
  readonly variables: readonly { readonly name: string; readonly visible: FileSpan }[];
  readonly body: Code;
}

/** A place where a run can stop or fail, as offsets in its function's file. */
export interface Site extends FileSpan {
  readonly function: number;
}

/** What one capability instruction asks of the gateway. */
export interface Effect {
  readonly capability: CapabilityName;
  readonly origin: CapabilitySite["origin"];
  readonly name: string;
  readonly parameters: TypeParts;
  readonly result: TypeIndex;
  readonly site: number;
}

export type Code = readonly Instruction[];

export type Constant = null | boolean | number | bigint | string;
export type ArithmeticOperator = "+" | "-" | "*" | "/" | "%";
export type Ordering = "<" | "<=" | ">" | ">=";

/**
 * Instructions work on a stack of operands. Nested code starts with an empty stack and ends with its `result`, or with
 * nothing. A branch leaves the block, `if` or loop that is `depth` levels out, so only loops go backwards.
 */
export type Instruction =
  | { readonly op: "constant"; readonly type: TypeIndex; readonly value: Constant }
  | { readonly op: "function"; readonly function: number }
  | { readonly op: "get" | "set"; readonly local: number }
  | { readonly op: "drop" | "not" | "to-float" | "return" }
  | {
      readonly op: "arithmetic";
      readonly operator: ArithmeticOperator;
      readonly type: TypeIndex;
      readonly site: number;
    }
  | { readonly op: "negate" | "equal" | "receive"; readonly type: TypeIndex; readonly site: number }
  | { readonly op: "compare"; readonly operator: Ordering; readonly type: TypeIndex }
  | { readonly op: "concat" | "statement"; readonly site: number }
  | { readonly op: "list"; readonly type: TypeIndex; readonly count: number }
  /** Takes a list, then a list with a key for each of its items. */
  | { readonly op: "sort"; readonly type: TypeIndex; readonly keys: TypeIndex; readonly site: number }
  /** `map` gives the empty one; `record` takes every field, in order of declaration. */
  | { readonly op: "map" | "record"; readonly type: TypeIndex }
  /** Takes a record, then a new value for each of these fields. */
  | { readonly op: "update"; readonly type: TypeIndex; readonly fields: readonly number[] }
  | { readonly op: "field"; readonly type: TypeIndex; readonly index: number }
  | { readonly op: "variant"; readonly type: TypeIndex; readonly tag: number }
  | {
      readonly op: "builtin";
      readonly name: PureBuiltinName;
      readonly parameters: TypeParts;
      readonly result: TypeIndex;
      readonly site: number;
    }
  | { readonly op: "call"; readonly function: number; readonly site: number }
  /** Takes the arguments, then the function. */
  | { readonly op: "call-value"; readonly type: TypeIndex; readonly site: number }
  /** The only way to an effect. */
  | { readonly op: "capability"; readonly effect: number }
  /** Takes whether the clause holds. */
  | { readonly op: "contract"; readonly kind: "requires" | "ensures"; readonly index: number; readonly site: number }
  | { readonly op: "no-match"; readonly site: number }
  | ControlInstruction;

export type ControlInstruction =
  | { readonly op: "block"; readonly result: TypeIndex | undefined; readonly body: Code }
  | { readonly op: "if"; readonly result: TypeIndex | undefined; readonly body: Code; readonly otherwise: Code }
  | { readonly op: "while"; readonly condition: Code; readonly body: Code; readonly site: number }
  /** Takes a list, and runs the body with each item in the local. */
  | { readonly op: "for"; readonly local: number; readonly body: Code; readonly site: number }
  /** `branch` takes the result of its target along; `branch-unless` takes a Bool. */
  | { readonly op: "branch" | "branch-unless"; readonly depth: number }
  /** Takes a variant and gives its payload, if it has one, or branches when it has another tag. */
  | { readonly op: "unwrap"; readonly type: TypeIndex; readonly tag: number; readonly depth: number };

/** The type of a variant's payload, `NO_PAYLOAD`, or undefined where there is no such variant. */
export function payloadOf({ kind, parts }: TypeEntry, tag: number): TypeIndex | undefined {
  if (kind === "option") return [NO_PAYLOAD, parts[0]][tag];
  return kind === "enum" || kind === "result" ? parts[tag] : undefined;
}

export function endsCode({ op }: Instruction): boolean {
  return op === "branch" || op === "return" || op === "no-match";
}

export type Branch = Extract<ControlInstruction, { depth: number }>;

export function isBranch(instruction: Instruction): instruction is Branch {
  return instruction.op === "branch" || instruction.op === "branch-unless" || instruction.op === "unwrap";
}

export function isControl(instruction: Instruction): instruction is ControlInstruction {
  return isBranch(instruction) || hasBody(instruction);
}

function hasBody(instruction: Instruction): instruction is Extract<Instruction, { body: Code }> {
  const { op } = instruction;
  return op === "block" || op === "if" || op === "while" || op === "for";
}

export function forEachInstruction(code: Code, visit: (instruction: Instruction) => void): void {
  for (const instruction of code) {
    visit(instruction);
    if (instruction.op === "while") forEachInstruction(instruction.condition, visit);
    if (hasBody(instruction)) forEachInstruction(instruction.body, visit);
    if (instruction.op === "if") forEachInstruction(instruction.otherwise, visit);
  }
}

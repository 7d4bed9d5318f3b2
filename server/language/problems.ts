import type { BinaryOperator, Call, Expression, Match, Name, Pattern, RecordLiteral, Span } from "../../grammar/ast";
import type { Builtin } from "./builtins";
import type { FileId } from "./location";
import type { Local, Signature } from "./module";
import type { DeclaredType, EnumType, RecordType, Type } from "./types";

/** What the checker found wrong in one item, as facts: the rules put them into words. Spans are the item's own. */
export type Problem = NameProblem | FieldProblem | DuplicateProblem | TypeProblem | FlowProblem;

type NameProblem = Span &
  (
    | UnknownValue
    | { readonly kind: "unknown-type"; readonly name: string; readonly wanted: DeclaredType["kind"] | "any" }
    | { readonly kind: "unknown-variant"; readonly name: string; readonly owner: Type; readonly hasPayload: boolean }
  );

export interface UnknownValue {
  readonly kind: "unknown-value";
  readonly name: string;
  /** `declaring` is a word that stands where `let` should, as in `var n = 1`. */
  readonly role: "read" | "called" | "assigned" | "declaring";
  readonly call: Call | undefined;
}

type FieldProblem = Span & {
  readonly kind: "unknown-field";
  readonly name: string;
  readonly owner: Type;
  /** The call that treats it as a method, or the literal that sets it. */
  readonly within: Call | RecordLiteral | undefined;
};

type DuplicateProblem = Span &
  (
    | {
        readonly kind: "repeated";
        readonly what: "field" | "variant" | "parameter";
        readonly first: Name;
      }
    | {
        readonly kind: "ambiguous";
        readonly what: "function" | "type";
        readonly name: string;
        readonly files: readonly FileId[];
      }
  );

type TypeProblem = Span &
  (
    | Mismatch
    | {
        readonly kind: "argument-count";
        readonly callee: Callee;
        readonly expected: number;
        readonly actual: number;
      }
    | { readonly kind: "not-callable"; readonly actual: Type; readonly callee: Expression }
    | { readonly kind: "operand"; readonly operator: BinaryOperator | "negation"; readonly actual: Type }
    | { readonly kind: "mixed-numbers"; readonly operator: BinaryOperator; readonly int: Span }
    | { readonly kind: "missing-fields"; readonly record: RecordType; readonly literal: RecordLiteral }
    | { readonly kind: "payload"; readonly enum: EnumType; readonly index: number; readonly isPattern: boolean }
    | { readonly kind: "wrong-kind-of-type"; readonly type: DeclaredType }
    | { readonly kind: "map-key"; readonly actual: Type }
    | { readonly kind: "spawn-target"; readonly signature: Signature | undefined }
    | { readonly kind: "undecided"; readonly what: "message" | "json" | "record" | "enum" | "operand" }
    | { readonly kind: "not-json"; readonly actual: Type; readonly part: Type }
    | { readonly kind: "not-ordered"; readonly builtin: Builtin; readonly actual: Type }
    | { readonly kind: "endless-type" }
  );

export interface Mismatch {
  readonly kind: "mismatch";
  readonly expected: Type;
  readonly actual: Type;
  readonly cause: Cause;
  /** The expression or pattern, where it is a whole one. */
  readonly node: Span | Expression | Pattern;
  /** Why there is no value, where that is not plain to see. */
  readonly lack: "else" | "final-value" | "return-value" | undefined;
}

/** Undefined for a function value. */
export type Callee = Signature | Builtin | undefined;

/** Why a type is expected. */
export type Cause =
  | { readonly kind: "result" | "condition" | "loop" | "key" | "receiver" | "spread" | "inferred" }
  | { readonly kind: "annotation" | "branch" | "item" | "subject"; readonly span: Span }
  | { readonly kind: "assignment"; readonly local: Local }
  | { readonly kind: "argument"; readonly callee: Callee; readonly index: number }
  | { readonly kind: "member"; readonly owner: DeclaredType; readonly index: number }
  | { readonly kind: "operand"; readonly operator: BinaryOperator | "!" }
  | { readonly kind: "other-side"; readonly operator: BinaryOperator; readonly span: Span };

type FlowProblem = Span &
  (
    | {
        readonly kind: "immutable";
        readonly name: string;
        /** Undefined for a function. */
        readonly local: Local | undefined;
        /** Further assignments to the same local. */
        readonly others: readonly Span[];
      }
    | {
        readonly kind: "misplaced-jump";
        readonly keyword: "break" | "continue" | "return";
        readonly place: "outside-loop" | "inside-value" | "contract";
      }
    | {
        readonly kind: "missing-cases";
        readonly match: Match;
        readonly subject: Type;
        /** Patterns in source syntax. A huge enum gives only its first few hundred. */
        readonly cases: readonly string[];
      }
    | {
        readonly kind: "unreachable-arm";
        readonly match: Match;
        readonly index: number;
        /** The earlier pattern that takes its values, unless it took several. */
        readonly coveredBy: Pattern | undefined;
      }
  );

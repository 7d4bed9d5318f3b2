import {
  type Call,
  type Expression,
  type Match,
  type Name,
  type Pattern,
  type Receive,
  type Span,
  spanOf,
} from "../../../grammar/ast";
import type { Builtin } from "../builtins";
import { ItemContext } from "../declarations/item-context";
import { Ambiguity, type FileScope, type Meaning } from "../declarations/namespace";
import type { Local, Signature, Use } from "../module";
import { NodeTable } from "../node-table";
import type { Cause, Mismatch, UnknownValue } from "../problems";
import { BOOL, type EnumType, FLOAT, INT, isDeclared, STRING, type Type, UNIT, UNKNOWN } from "../types";
import { Inference, resolve } from "./inference";

/** A type that a place needs. Branches and items share their place's cause. */
export interface Expectation {
  readonly type: Type;
  readonly cause: Cause;
}

/** What becomes of an expression's value. */
export type Purpose = Expectation | "inferred" | "dropped";

/** Whether `break` and `continue` may stand here, or why not. */
type JumpPlace = "loop" | "outside-loop" | "inside-value";

export interface BodyLocal extends Local {
  type: Type;
  /** Such a local beats every function and builtin of its name in a call. */
  readonly isAnnotatedFunction: boolean;
}

type Visit = (context: BodyContext, node: Expression, purpose: Purpose) => Type;

/** The state of one function's check. */
export class BodyContext extends ItemContext {
  readonly inference: Inference = new Inference();
  readonly types: NodeTable<Type> = new NodeTable();
  readonly uses: Use[] = [];
  readonly locals: BodyLocal[] = [];
  /** Judged at the end, when their types are as decided as they will be. */
  readonly matches: { readonly match: Match; readonly subject: Type }[] = [];
  readonly messages: { readonly receive: Receive; readonly type: Type }[] = [];
  /** Calls of builtins, each with what its bounded type parameter stands for. */
  readonly bounded: { readonly call: Call; readonly builtin: Builtin; readonly type: Type }[] = [];
  /** The types of values that are compared, shown or passed on, if they may be undecided. */
  readonly inspected: Type[] = [];
  /** Names that were assigned without a `let`. Their later uses add nothing to that. */
  undeclared: Set<string> | undefined;
  /** For each immutable local that is assigned, its assignments after the first. */
  reassignments: Map<Local, Span[]> | undefined;
  hasUnresolvedName = false;
  callsValues = false;
  jumpPlace: JumpPlace = "outside-loop";
  isInContract = false;
  firstReturn: Span | undefined;
  private readonly visibleLocals = new Map<string, BodyLocal | undefined>();
  private readonly shadowed: { readonly name: string; readonly local: BodyLocal | undefined }[] = [];
  private faults: Map<Cause, Set<Type | Type["kind"]>> | undefined;

  constructor(
    readonly signature: Signature,
    private readonly scope: FileScope,
    private readonly visitor: Visit,
  ) {
    super(scope.typeNames);
  }

  /** Checks an expression, in which no jump can stand. Its type is `never` if it does not end normally. */
  visit(node: Expression, purpose: Purpose): Type {
    if (this.jumpPlace !== "loop") return this.visitor(this, node, purpose);
    this.jumpPlace = "inside-value";
    const type = this.visitor(this, node, purpose);
    this.jumpPlace = "loop";
    return type;
  }

  /** An `if` that is a statement is the one expression that may hold a jump. */
  visitStatement(node: Expression, purpose: Purpose): Type {
    return node.kind === "if" ? this.visitor(this, node, purpose) : this.visit(node, purpose);
  }

  infer(node: Expression): Type {
    const type = this.visit(node, "inferred");
    // Inside another type, `never` would let one variable hold values of two types.
    return type.kind === "never" ? this.inference.fresh() : resolve(type);
  }

  check(node: Expression, type: Type, cause: Cause): void {
    this.visit(node, { type, cause });
  }

  /** Whether the type is the one expected. The same wrong type is reported once for each cause. */
  fit(span: Span, actual: Type, purpose: Purpose, lack?: Mismatch["lack"]): boolean {
    if (typeof purpose === "string" || this.inference.unify(purpose.type, actual, span)) return true;
    const { type: expected, cause } = purpose;
    const found = resolve(actual);
    if (this.isNewFault(cause, isDeclared(found) ? found : found.kind)) {
      this.report({ kind: "mismatch", ...spanOf(span), expected, actual, cause, node: span, lack });
    }
    return false;
  }

  /** The expected type, unless it came from a first branch or item that others disagree with: either may be the wrong one. */
  agreedType({ type, cause }: Expectation): Type {
    return (cause.kind === "branch" || cause.kind === "item") && this.faults?.has(cause) ? UNKNOWN : type;
  }

  inspect(type: Type): Type {
    if (this.inference.hasVariables) this.inspected.push(type);
    return type;
  }

  /** Whether this is the first time that such a value meets that cause. */
  private isNewFault(cause: Cause, found: Type | Type["kind"]): boolean {
    this.faults ??= new Map();
    const known = this.faults.get(cause) ?? new Set();
    if (known.has(found)) return false;
    this.faults.set(cause, known.add(found));
    return true;
  }

  localNamed(name: string): BodyLocal | undefined {
    return this.visibleLocals.get(name);
  }

  declare(
    name: Name,
    origin: Local["origin"],
    type: Type,
    visible: Span,
    isMutable = false,
    isAnnotatedFunction = false,
  ): void {
    const index = this.locals.length;
    const local: BodyLocal = { kind: "local", index, origin, name, type, isMutable, visible, isAnnotatedFunction };
    this.locals.push(local);
    this.referents.add(name, local);
    this.reveal(local);
  }

  reveal(local: BodyLocal): void {
    const name = local.name.text;
    this.shadowed.push({ name, local: this.visibleLocals.get(name) });
    this.visibleLocals.set(name, local);
  }

  /** Gives the mark that `closeScope` takes. */
  openScope(): number {
    return this.shadowed.length;
  }

  closeScope(mark: number): void {
    while (this.shadowed.length > mark) {
      const entry = this.shadowed.pop();
      if (entry) this.visibleLocals.set(entry.name, entry.local);
    }
  }

  functionNamed(name: string): Meaning<Signature> {
    const answer = this.scope.functionNames.meaningOf(name);
    this.lookups.push({ kind: "function", name, answer });
    return answer;
  }

  /** Reports a name that has no meaning or several. */
  reportUnresolved(name: Name, meaning: Meaning<never>, role: UnknownValue["role"], call?: Call): void {
    this.hasUnresolvedName = true;
    if (meaning === undefined && !this.undeclared?.has(name.text)) {
      this.report({ kind: "unknown-value", ...spanOf(name), name: name.text, role, call });
    } else if (meaning instanceof Ambiguity) {
      this.report({ kind: "ambiguous", ...spanOf(name), what: "function", name: name.text, files: meaning.files });
    }
  }

  enumsWith(variant: string): readonly EnumType[] {
    const answer = this.typeNames.enumsWith(variant);
    this.lookups.push({ kind: "variant", name: variant, answer });
    return answer;
  }
}

/** The expected type, if it is of that kind. */
export function expectedAs<Kind extends Type["kind"]>(
  purpose: Purpose,
  kind: Kind,
): (Type & { readonly kind: Kind }) | undefined {
  if (typeof purpose === "string") return undefined;
  const type = resolve(purpose.type);
  return type.kind === kind ? (type as Type & { readonly kind: Kind }) : undefined;
}

/** A literal's type follows from its kind, so it needs no place in a function's table. */
export function literalType(node: Expression | Pattern): Type | undefined {
  switch (node.kind) {
    case "int":
      return INT;
    case "float":
      return FLOAT;
    case "string":
      return STRING;
    case "bool":
      return BOOL;
    case "unit":
      return UNIT;
    default:
      return undefined;
  }
}

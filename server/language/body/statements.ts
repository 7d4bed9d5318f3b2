import {
  type Assignment,
  type Block,
  type For,
  type If,
  type Jump,
  keywordOf,
  type Let,
  type Return,
  type Span,
  type Statement,
  spanOf,
} from "../../../grammar/ast";
import { isFound } from "../declarations/namespace";
import { BOOL, listOf, NEVER, type Type, UNIT, UNKNOWN } from "../types";
import type { BodyContext, BodyLocal, Expectation, Purpose } from "./body-context";
import { resolve } from "./inference";

export function checkBlock(context: BodyContext, block: Block, purpose: Purpose): Type {
  const mark = context.openScope();
  const last = block.statements.at(-1);
  let type: Type | undefined;
  let previous: Statement | undefined;
  for (const statement of block.statements) {
    const known = context.problems.length;
    type = checkStatement(context, statement, block, statement === last ? purpose : "dropped");
    if (previous?.kind === "reference" && statement.kind === "assignment") joinDeclaration(context, previous, known);
    previous = statement;
    context.inference.resumeReady();
  }
  context.closeScope(mark);
  if (purpose === "dropped") return UNIT;
  if (type) return type;
  context.fit(last ? headOf(last) : block, UNIT, purpose, "final-value");
  return UNIT;
}

export function checkIf(context: BodyContext, node: If, purpose: Purpose): Type {
  const { branches, otherwise } = node;
  const shared = otherwise ? sharedPurpose(context, purpose, branches[0]?.body ?? node) : "dropped";
  let endsNormally = false;
  for (const { condition, body } of branches) {
    context.check(condition, BOOL, { kind: "condition" });
    if (checkBranch(context, body, shared).kind !== "never") endsNormally = true;
  }
  if (!otherwise) {
    context.fit(keywordOf(node, "if"), UNIT, purpose, "else");
    return UNIT;
  }
  if (checkBranch(context, otherwise, shared).kind !== "never") endsNormally = true;
  return joinedType(context, shared, endsNormally);
}

/** What each branch of an `if` or a `match` must give. Where nothing is expected, the first branch decides. */
export function sharedPurpose(context: BodyContext, purpose: Purpose, first: Span): Expectation | "dropped" {
  if (purpose === "dropped" || (purpose !== "inferred" && resolve(purpose.type).kind !== "unknown")) return purpose;
  const type = purpose === "inferred" ? context.inference.fresh() : purpose.type;
  return { type, cause: { kind: "branch", span: first } };
}

export function joinedType(context: BodyContext, shared: Expectation | "dropped", endsNormally: boolean): Type {
  if (shared === "dropped") return UNIT;
  return endsNormally ? context.agreedType(shared) : NEVER;
}

function checkBranch(context: BodyContext, block: Block, purpose: Purpose): Type {
  const type = checkBlock(context, block, purpose);
  context.types.add(block, type);
  return type;
}

/** Undefined for a statement that has no value and lets the block go on. */
function checkStatement(context: BodyContext, statement: Statement, block: Block, purpose: Purpose): Type | undefined {
  switch (statement.kind) {
    case "let":
      checkLet(context, statement, block);
      return undefined;
    case "assignment":
      checkAssignment(context, statement);
      return undefined;
    case "while":
      context.check(statement.condition, BOOL, { kind: "condition" });
      checkLoopBody(context, statement.body);
      return undefined;
    case "for":
      checkFor(context, statement);
      return undefined;
    case "return":
      checkReturn(context, statement);
      return NEVER;
    case "break":
    case "continue":
      checkJump(context, statement);
      return NEVER;
    default:
      return context.visitStatement(statement, purpose);
  }
}

function headOf(statement: Statement): Span {
  return statement.kind === "while" || statement.kind === "for" ? keywordOf(statement, statement.kind) : statement;
}

function checkLet(context: BodyContext, node: Let, block: Block): void {
  const { name, value } = node;
  let type = UNKNOWN;
  if (node.type) {
    type = context.resolveType(node.type);
    context.check(value, type, { kind: "annotation", span: node.type });
  } else {
    type = context.infer(value);
  }
  if (!name || name.text === "_") return;
  const visible = { start: node.end, end: block.end };
  context.declare(name, "let", type, visible, node.isMutable, node.type?.kind === "function-type");
}

function checkAssignment(context: BodyContext, { target, value }: Assignment): void {
  const local = context.localNamed(target.text);
  if (local) {
    context.referents.add(target, local);
    if (!local.isMutable) reportImmutable(context, target, local);
    context.check(value, local.type, { kind: "assignment", local });
    return;
  }
  const meaning = context.functionNamed(target.text);
  if (isFound(meaning)) {
    context.referents.add(target, { kind: "function", signature: meaning });
    context.report({ kind: "immutable", ...spanOf(target), name: target.text, local: undefined, others: [] });
  } else {
    // No import can bring a variable, so an unresolved one hides nothing here.
    context.reportUnresolved(target, undefined, "assigned");
    context.undeclared ??= new Set();
    context.undeclared.add(target.text);
  }
  context.infer(value);
}

/** `var n = 1` parses as a name and an assignment, but is one mistake. `at` is the assignment's first problem. */
function joinDeclaration({ problems }: BodyContext, word: Span, at: number): void {
  const [first, second] = [problems[at - 1], problems[at]];
  if (first?.kind !== "unknown-value" || first.start !== word.start) return;
  if (second?.kind === "unknown-value" && second.role === "assigned")
    problems.splice(at - 1, 2, { ...first, role: "declaring" });
}

/** One missing `mut` is one problem, however often the name is assigned. */
function reportImmutable(context: BodyContext, target: Span, local: BodyLocal): void {
  context.reassignments ??= new Map();
  const known = context.reassignments.get(local);
  if (known) {
    known.push(target);
    return;
  }
  const others: Span[] = [];
  context.reassignments.set(local, others);
  context.report({ kind: "immutable", ...spanOf(target), name: local.name.text, local, others });
}

function checkFor(context: BodyContext, { name, list, body }: For): void {
  const type = context.infer(list);
  let item = type.kind === "list" ? type.item : UNKNOWN;
  if (type.kind !== "list" && type !== UNKNOWN) {
    const fresh = context.inference.fresh();
    if (context.fit(list, type, { type: listOf(fresh), cause: { kind: "loop" } })) item = fresh;
  }
  const mark = context.openScope();
  if (name && name.text !== "_") context.declare(name, "loop", item, body);
  checkLoopBody(context, body);
  context.closeScope(mark);
}

function checkLoopBody(context: BodyContext, body: Block): void {
  const outer = context.jumpPlace;
  context.jumpPlace = "loop";
  checkBranch(context, body, "dropped");
  context.jumpPlace = outer;
}

function checkReturn(context: BodyContext, node: Return): void {
  if (context.isInContract) {
    context.report({ kind: "misplaced-jump", ...keywordOf(node, "return"), keyword: "return", place: "contract" });
    if (node.value) context.infer(node.value);
    return;
  }
  context.firstReturn ??= node;
  const expectation: Expectation = { type: context.signature.result, cause: { kind: "result" } };
  if (node.value) context.visit(node.value, expectation);
  else context.fit(node, UNIT, expectation, "return-value");
}

function checkJump(context: BodyContext, node: Jump): void {
  const place = context.jumpPlace;
  if (place !== "loop") context.report({ kind: "misplaced-jump", ...spanOf(node), keyword: node.kind, place });
}

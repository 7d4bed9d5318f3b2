import type { Block, Expression, For, If, Match, Pattern, Span, Statement, While } from "../../../grammar/ast";
import { isExpression } from "../../../grammar/walk";
import { partsOf, type Type, UNKNOWN } from "../../language/types";
import type { Code, TypeIndex } from "../bytecode";
import { WRAPPER_TAGS } from "../values/value";
import { compileExpression } from "./compile-expression";
import type { FunctionBuilder, Label } from "./function-builder";

/** Leaves the expression's value on the stack. */
export function compileValue(code: FunctionBuilder, expression: Expression): void {
  if (code.isDead) return;
  const { kind } = code.checked.typeOf(expression);
  if (!isControl(code, expression)) {
    compileExpression(code, expression, compileValue);
  } else if (kind === "unit" || kind === "never") {
    compileControl(code, expression, undefined);
    if (kind === "unit") code.constant("unit", null);
  } else {
    compileControl(code, expression, code.typeIndexOf(expression));
  }
  if (kind === "never") code.unreachable(expression);
}

/** With `isUsed`, leaves the value of the last statement on the stack. */
export function compileBody(code: FunctionBuilder, block: Block, isUsed: boolean): void {
  const last = block.statements.at(-1);
  for (const statement of block.statements) compileStatement(code, statement, isUsed && statement === last);
  if (isUsed && !(last && isExpression(last))) code.unreachable(block);
}

type Control = If | Match | Block;

function isControl(code: FunctionBuilder, expression: Expression): expression is Control {
  if (expression.kind !== "block") return expression.kind === "if" || expression.kind === "match";
  return expression.statements.length > 0 || code.checked.typeOf(expression).kind !== "map";
}

function compileStatement(code: FunctionBuilder, statement: Statement, isUsed: boolean): void {
  if (code.isDead) return;
  if (statement.kind !== "while" && statement.kind !== "block") code.statement(statement);
  switch (statement.kind) {
    case "let":
      compileValue(code, statement.value);
      if (statement.name?.text === "_") code.emit({ op: "drop" });
      else code.emit({ op: "set", local: code.referent(statement.name, "local").index });
      break;
    case "assignment":
      compileValue(code, statement.value);
      code.emit({ op: "set", local: code.referent(statement.target, "local").index });
      break;
    case "return":
      compileReturn(code, statement.value);
      break;
    case "while":
      compileWhile(code, statement);
      break;
    case "for":
      compileFor(code, statement);
      break;
    case "break":
    case "continue":
      code.branch(code.loop?.[statement.kind === "break" ? "exit" : "next"] as Label);
      break;
    default:
      if (isUsed) compileValue(code, statement);
      else compileDropped(code, statement);
  }
}

function compileDropped(code: FunctionBuilder, expression: Expression): void {
  if (isControl(code, expression)) {
    compileControl(code, expression, undefined);
  } else {
    compileValue(code, expression);
    code.emit({ op: "drop" });
  }
}

function compileReturn(code: FunctionBuilder, value: Expression | undefined): void {
  if (value && code.checked.signature.result.kind !== "unit") {
    compileValue(code, value);
  } else {
    if (value) compileDropped(code, value);
    code.constant("unit", null);
  }
  if (code.returnLabel === undefined) code.emit({ op: "return" });
  else code.branch(code.returnLabel);
}

function compileControl(code: FunctionBuilder, expression: Control, result: TypeIndex | undefined): void {
  if (expression.kind === "block") compileBody(code, expression, result !== undefined);
  else if (expression.kind === "if") compileIf(code, expression, result);
  else compileMatch(code, expression, result);
}

function compileIf(code: FunctionBuilder, { branches, otherwise }: If, result: TypeIndex | undefined): void {
  const isUsed = result !== undefined;
  const [first] = branches;
  if (first && branches.length === 1) {
    compileValue(code, first.condition);
    const body = code.nested(() => compileBody(code, first.body, isUsed));
    code.emit({
      op: "if",
      result,
      body,
      otherwise: code.nested(() => otherwise && compileBody(code, otherwise, isUsed)),
    });
    return;
  }
  // Each branch leaves one block, so that a long chain does not nest.
  const chain = code.nested((end) => {
    for (const branch of branches) {
      if (branch !== first) code.statement(branch.condition);
      compileValue(code, branch.condition);
      const body = code.nested(() => {
        compileBody(code, branch.body, isUsed);
        code.branch(end);
      });
      code.emit({ op: "if", result: undefined, body, otherwise: [] });
    }
    if (otherwise) compileBody(code, otherwise, isUsed);
  });
  code.emit({ op: "block", result, body: chain });
}

function compileMatch(code: FunctionBuilder, match: Match, result: TypeIndex | undefined): void {
  const type = code.checked.typeOf(match.subject);
  compileValue(code, match.subject);
  const subject = code.keep(type);
  const arms = code.nested((end) => {
    for (const arm of match.arms) {
      const body = code.nested((next) => {
        code.emit({ op: "get", local: subject });
        compilePattern(code, arm.pattern, type, next);
        compileStatement(code, arm.body, result !== undefined);
        code.branch(end);
      });
      code.emit({ op: "block", result: undefined, body });
    }
    code.emit({ op: "no-match", site: code.site({ start: match.start, end: match.subject.end }) });
  });
  code.emit({ op: "block", result, body: arms });
}

function compileWhile(code: FunctionBuilder, loop: While): void {
  const head = { start: loop.start, end: loop.condition.end };
  const condition = code.nested(() => {
    code.statement(head);
    compileValue(code, loop.condition);
  });
  code.emit({ op: "while", condition, body: compileTurn(code, loop.body, undefined), site: code.site(head) });
}

function compileFor(code: FunctionBuilder, loop: For): void {
  const head = { start: loop.start, end: loop.list.end };
  const type = code.checked.typeOf(loop.list);
  compileValue(code, loop.list);
  if (type.kind !== "list") code.unreachable(loop.list);
  if (code.isDead) return;
  const isNamed = loop.name?.text !== "_";
  const local = isNamed ? code.referent(loop.name, "local").index : code.newLocal(partsOf(type)[0] ?? UNKNOWN);
  code.emit({ op: "for", local, body: compileTurn(code, loop.body, head), site: code.site(head) });
}

/** A debugger may stop at `head` when the turn is over. */
function compileTurn(code: FunctionBuilder, block: Block, head: Span | undefined): Code {
  const outer = code.loop;
  const turn = code.nested((exit) => {
    const body = code.nested((next) => {
      code.loop = { exit, next };
      compileBody(code, block, false);
    });
    code.emit({ op: "block", result: undefined, body });
    if (head) code.statement(head);
  });
  code.loop = outer;
  return turn;
}

/** Takes a value of the type from the stack, and leaves `miss` unless the pattern fits it. */
function compilePattern(code: FunctionBuilder, pattern: Pattern, type: Type, miss: Label): void {
  const unwrap = (tag: number): void =>
    code.emit({ op: "unwrap", type: code.typeIndex(type), tag, depth: code.depthOf(miss) });
  if (pattern.kind === "binding") {
    code.emit({ op: "set", local: code.referent(pattern, "local").index });
  } else if (pattern.kind === "wildcard" || pattern.kind === "unit") {
    code.emit({ op: "drop" });
  } else if (type.kind === "unknown" || pattern.kind === "missing") {
    code.unreachable(pattern);
  } else if (pattern.kind === "none") {
    unwrap(WRAPPER_TAGS.None);
  } else if (pattern.kind === "wrap-pattern") {
    unwrap(WRAPPER_TAGS[pattern.wrapper]);
    compilePattern(code, pattern.inner, partsOf(type)[pattern.wrapper === "Err" ? 1 : 0] as Type, miss);
  } else if (pattern.kind === "variant-pattern") {
    const variant = code.referent(pattern.name, "variant");
    const payload = variant.enum.variants[variant.index]?.payload;
    unwrap(variant.index);
    if (payload && pattern.payload) compilePattern(code, pattern.payload, payload, miss);
    else if (payload) code.emit({ op: "drop" });
  } else if ("value" in pattern) {
    code.constant(pattern.kind, pattern.value);
    code.emit({ op: "equal", type: code.typeIndex(type), site: code.site(pattern) });
    code.emit({ op: "branch-unless", depth: code.depthOf(miss) });
  }
}

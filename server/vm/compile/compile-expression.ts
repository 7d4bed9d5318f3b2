import type {
  Block,
  Chain,
  ChainLink,
  Expression,
  ListLiteral,
  MapLiteral,
  RecordLiteral,
  Reference,
} from "../../../grammar/ast";
import { partsOf, type RecordType, type Type } from "../../language/types";
import { TYPE } from "../bytecode";
import { WRAPPER_TAGS } from "../values/value";
import { compileCall, compileKeyword } from "./compile-call";
import { type CompileValue, compileOperand, type FunctionBuilder } from "./function-builder";

/** A long list is built in pieces, so that it needs no long stack of operands. */
const LIST_PIECE = 32;

/** Any expression but an `if`, a `match` or a block of statements. */
export function compileExpression(code: FunctionBuilder, expression: Expression, value: CompileValue): void {
  const variant = (tag: number): void => code.emit({ op: "variant", type: code.typeIndexOf(expression), tag });
  switch (expression.kind) {
    case "int":
    case "float":
    case "string":
    case "bool":
      code.constant(expression.kind, expression.value);
      break;
    case "unit":
      code.constant("unit", null);
      break;
    case "none":
      variant(WRAPPER_TAGS.None);
      break;
    case "wrap":
      value(code, expression.value);
      variant(WRAPPER_TAGS[expression.wrapper]);
      break;
    case "variant-literal":
      if (expression.payload) value(code, expression.payload);
      variant(code.referent(expression.name, "variant").index);
      break;
    case "reference":
      compileReference(code, expression);
      break;
    case "list":
      compileList(code, expression, value);
      break;
    case "block":
    case "map":
      compileMap(code, expression, value);
      break;
    case "record-literal":
      compileRecord(code, expression, value);
      break;
    case "field":
      compileOperand(code, expression.record, value);
      if (code.isDead) break;
      code.emit({
        op: "field",
        type: code.typeIndexOf(expression.record),
        index: code.referent(expression.name, "field").index,
      });
      break;
    case "parenthesized":
      value(code, expression.inner);
      break;
    case "unary":
      compileOperand(code, expression.operand, value);
      if (expression.operator === "!") code.emit({ op: "not" });
      else code.emit({ op: "negate", type: code.typeIndexOf(expression), site: code.site(expression) });
      break;
    case "chain":
      compileChain(code, expression, value);
      break;
    case "call":
      compileCall(code, expression, value);
      break;
    case "receive":
      code.emit({ op: "receive", type: code.typeIndexOf(expression), site: code.site(expression) });
      break;
    case "spawn":
    case "send":
    case "emit":
      compileKeyword(code, expression, value);
      break;
    default:
      code.unreachable(expression);
  }
}

function compileReference(code: FunctionBuilder, reference: Reference): void {
  const referent = code.checked.referentOf(reference);
  if (referent?.kind === "function")
    code.emit({ op: "function", function: code.program.functionIndex(referent.signature) });
  else code.emit({ op: "get", local: code.referent(reference, "local").index });
}

function compileList(code: FunctionBuilder, list: ListLiteral, value: CompileValue): void {
  const type = code.typeIndexOf(list);
  for (let start = 0; start === 0 || start < list.items.length; start += LIST_PIECE) {
    const piece = list.items.slice(start, start + LIST_PIECE);
    for (const item of piece) value(code, item);
    code.emit({ op: "list", type, count: piece.length });
    if (start === 0) continue;
    code.emit({
      op: "builtin",
      name: "__builtin_list_concat",
      parameters: [type, type],
      result: type,
      site: code.site(list),
    });
  }
}

function compileMap(code: FunctionBuilder, map: MapLiteral | Block, value: CompileValue): void {
  const type = code.typeIndexOf(map);
  code.emit({ op: "map", type });
  if (map.kind === "block") return;
  const parameters = [type, TYPE.string, code.typeIndex(partsOf(code.checked.typeOf(map))[0] as Type)];
  for (const entry of map.entries) {
    value(code, entry.key);
    value(code, entry.value);
    code.emit({ op: "builtin", name: "__builtin_map_set", parameters, result: type, site: code.site(entry.key) });
  }
}

/** As in the reference, fields are evaluated as written, but after a spread in order of declaration. */
function compileRecord(code: FunctionBuilder, literal: RecordLiteral, value: CompileValue): void {
  const type = code.referent(literal.name, "type").type as RecordType;
  const written = new Map(literal.fields.map((field) => [code.referent(field.name, "field").index, field.value]));
  const fields = [...written.keys()].sort((one, other) => one - other);
  if (literal.base) value(code, literal.base);
  if (literal.base || [...written.keys()].every((index, position) => index === position)) {
    for (const index of fields) value(code, written.get(index) as Expression);
  } else {
    const kept = new Map<number, number>();
    for (const [index, field] of written) {
      value(code, field);
      kept.set(index, code.keep(type.fields[index]?.type as Type));
    }
    for (const index of fields) code.emit({ op: "get", local: kept.get(index) as number });
  }
  code.emit(
    literal.base ? { op: "update", type: code.typeIndex(type), fields } : { op: "record", type: code.typeIndex(type) },
  );
}

function compileChain(code: FunctionBuilder, chain: Chain, value: CompileValue): void {
  compileOperand(code, chain.first, value);
  let left = code.checked.typeOf(chain.first);
  for (const link of chain.links) {
    compileLink(code, link, left, value);
    left = code.checked.typeOf(link);
  }
}

function compileLink(code: FunctionBuilder, link: ChainLink, left: Type, value: CompileValue): void {
  const { operator, operand } = link;
  if (operator === "&&" || operator === "||") {
    const evaluated = code.nested(() => compileOperand(code, operand, value));
    const skipped = code.nested(() => code.constant("bool", operator === "||"));
    const [body, otherwise] = operator === "&&" ? [evaluated, skipped] : [skipped, evaluated];
    code.emit({ op: "if", result: TYPE.bool, body, otherwise });
    return;
  }
  const result = code.checked.typeOf(link);
  if (result.kind === "float" && left.kind === "int") code.emit({ op: "to-float" });
  compileOperand(code, operand, value);
  if (result.kind === "float" && code.checked.typeOf(operand).kind === "int") code.emit({ op: "to-float" });
  switch (operator) {
    case "==":
    case "!=":
      code.emit({ op: "equal", type: code.typeIndex(left), site: code.site(link) });
      if (operator === "!=") code.emit({ op: "not" });
      break;
    case "<":
    case "<=":
    case ">":
    case ">=":
      code.emit({ op: "compare", operator, type: code.typeIndex(left) });
      break;
    default:
      if (operator === "++" || result.kind === "string") code.emit({ op: "concat", site: code.site(link) });
      else code.emit({ op: "arithmetic", operator, type: code.typeIndex(result), site: code.site(link) });
  }
}

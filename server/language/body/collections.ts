import type { Expression, ListLiteral, MapLiteral, Wrap, Wrapper } from "../../../grammar/ast";
import { listOf, mapOf, optionOf, resultOf, STRING, type Type } from "../types";
import { type BodyContext, type Expectation, expectedAs, type Purpose } from "./body-context";

export function checkList(context: BodyContext, node: ListLiteral, purpose: Purpose): Type {
  const expected = expectedAs(purpose, "list");
  let items = expected && partOf(purpose, expected.item);
  for (const item of node.items) items = checkItem(context, item, items);
  return expected ?? fitted(context, node, listOf(itemType(context, items)), purpose);
}

export function checkMap(context: BodyContext, node: MapLiteral, purpose: Purpose): Type {
  const expected = expectedAs(purpose, "map");
  const keys: Expectation = { type: STRING, cause: { kind: "key" } };
  let values = expected && partOf(purpose, expected.value);
  for (const { key, value } of node.entries) {
    context.visit(key, keys);
    values = checkItem(context, value, values);
  }
  return expected ?? fitted(context, node, mapOf(itemType(context, values)), purpose);
}

export function checkWrap(context: BodyContext, node: Wrap, purpose: Purpose): Type {
  const expected = expectedAs(purpose, node.wrapper === "Some" ? "option" : "result");
  const inner = expected && unwrap(expected, node.wrapper);
  if (!expected || !inner)
    return fitted(context, node, wrap(context, node.wrapper, context.infer(node.value)), purpose);
  context.visit(node.value, partOf(purpose, inner));
  return expected;
}

export function wrap(context: BodyContext, wrapper: Wrapper, inner: Type): Type {
  if (wrapper === "Some") return optionOf(inner);
  const other = context.inference.fresh();
  return wrapper === "Ok" ? resultOf(inner, other) : resultOf(other, inner);
}

/** The type inside that wrapper, if the type has such a wrapper. */
export function unwrap(type: Type, wrapper: Wrapper): Type | undefined {
  if (wrapper === "Some") return type.kind === "option" ? type.value : undefined;
  if (type.kind !== "result") return undefined;
  return wrapper === "Ok" ? type.ok : type.error;
}

/** Gives what the later items must be: where nothing is expected, the first item decides. */
function checkItem(context: BodyContext, item: Expression, expectation: Expectation | undefined): Expectation {
  if (!expectation) return { type: context.infer(item), cause: { kind: "item", span: item } };
  context.visit(item, expectation);
  return expectation;
}

function itemType(context: BodyContext, items: Expectation | undefined): Type {
  return items ? context.agreedType(items) : context.inference.fresh();
}

function partOf(purpose: Purpose, type: Type): Expectation {
  return { type, cause: (purpose as Expectation).cause };
}

function fitted(context: BodyContext, node: Expression, type: Type, purpose: Purpose): Type {
  context.fit(node, type, purpose);
  return type;
}

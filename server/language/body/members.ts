import {
  type Call,
  type FieldRead,
  type Name,
  type RecordLiteral,
  type Span,
  spanOf,
  type VariantLiteral,
} from "../../../grammar/ast";
import { type EnumType, type RecordType, type Type, UNKNOWN } from "../types";
import type { BodyContext } from "./body-context";
import { isUndecided } from "./inference";

/** `call` is the call whose callee this is, as in `xs.len()`. */
export function checkFieldRead(context: BodyContext, { record, name }: FieldRead, call: Call | undefined): Type {
  const owner = context.infer(record);
  if (!name) return UNKNOWN;
  if (!isUndecided(owner)) return fieldType(context, owner, name, call);
  const type = context.inference.fresh();
  context.inference.whenDecided({
    type: owner,
    resume: (decided) =>
      context.fit(name, fieldType(context, decided, name, call), { type, cause: { kind: "inferred" } }),
    giveUp: () => context.report({ kind: "undecided", ...spanOf(record), what: "record" }),
  });
  return type;
}

function fieldType(context: BodyContext, owner: Type, name: Name, within: Call | RecordLiteral | undefined): Type {
  if (owner.kind === "record") {
    const index = owner.positions.get(name.text);
    if (index !== undefined) {
      context.referents.add(name, { kind: "field", record: owner, index });
      return owner.fields[index]?.type ?? UNKNOWN;
    }
    if (!owner.isWhole) return UNKNOWN;
  }
  if (owner.kind !== "unknown")
    context.report({ kind: "unknown-field", ...spanOf(name), name: name.text, owner, within });
  return UNKNOWN;
}

export function checkRecordLiteral(context: BodyContext, literal: RecordLiteral): Type {
  const record = context.declaredType(literal.name, "record") as RecordType | undefined;
  if (literal.base) context.check(literal.base, record ?? UNKNOWN, { kind: "spread" });
  if (literal.fields.length > 1) context.positionsOf(literal.fields, "field");
  for (const { name, value } of literal.fields) {
    const type = fieldType(context, record ?? UNKNOWN, name, literal);
    const index = record?.positions.get(name.text);
    context.check(
      value,
      type,
      record && index !== undefined ? { kind: "member", owner: record, index } : { kind: "inferred" },
    );
  }
  // An unknown or repeated field is most likely a missing one misspelt, so it counts as given.
  if (record?.isWhole && !literal.base && literal.fields.length < record.fields.length) {
    context.report({ kind: "missing-fields", ...spanOf(literal.name), record, literal });
  }
  return record ?? UNKNOWN;
}

export function checkVariantLiteral(context: BodyContext, node: VariantLiteral): Type {
  const owner = context.declaredType(node.enumName, "enum") as EnumType | undefined;
  const index = owner && node.name && variantIndex(context, owner, node.name, !!node.payload);
  if (owner && index !== undefined) {
    const type = payloadType(context, owner, index, node, false);
    if (node.payload) context.check(node.payload, type, { kind: "member", owner, index });
  } else if (node.payload) {
    context.check(node.payload, UNKNOWN, { kind: "inferred" });
  }
  return owner ?? UNKNOWN;
}

export function variantIndex(
  context: BodyContext,
  owner: EnumType,
  name: Name,
  hasPayload: boolean,
): number | undefined {
  const index = owner.positions.get(name.text);
  if (index !== undefined) context.referents.add(name, { kind: "variant", enum: owner, index });
  else if (owner.isWhole)
    context.report({ kind: "unknown-variant", ...spanOf(name), name: name.text, owner, hasPayload });
  return index;
}

/** Reports a payload that is missing or surplus. */
export function payloadType(
  context: BodyContext,
  owner: EnumType,
  index: number,
  node: Span & { readonly payload: Span | undefined },
  isPattern: boolean,
): Type {
  const declared = owner.variants[index]?.payload;
  if (owner.isWhole && !declared !== !node.payload) {
    context.report({ kind: "payload", ...spanOf(node), enum: owner, index, isPattern });
  }
  return declared ?? UNKNOWN;
}

import {
  type FunctionItem,
  keywordOf,
  type ListLiteral,
  type RecordLiteral,
  type VariantLiteral,
} from "../../../grammar/ast";
import type { CheckedFunction } from "../../language/module";
import { type Difference, rejects } from "./difference";

/** The reference's bytecode counts in one byte. */
const MOST = 255;

type Counted = FunctionItem | ListLiteral | RecordLiteral | VariantLiteral;

/** A call with too many arguments needs a function with too many parameters, which is reported. */
export function sizeCap(checked: CheckedFunction, node: Counted): Difference | undefined {
  if (node.kind === "list") {
    if (node.items.length <= MOST) return undefined;
    const wayOut = "Join shorter lists with `__builtin_list_concat`.";
    return rejects(keywordOf(node, "["), {
      fact: `The reference rejects a list literal of more than ${MOST} items.`,
      wayOut,
    });
  }
  if (node.kind === "function") {
    if (node.parameters.length <= MOST) return undefined;
    return rejects(node.name ?? node, { fact: `The reference rejects a function with more than ${MOST} parameters.` });
  }
  const referent = node.name && checked.referentOf(node.name);
  if (referent?.kind === "variant" && referent.index > MOST) {
    return rejects(node.name ?? node, {
      fact: `The reference can build only the first ${MOST + 1} variants of an enum.`,
    });
  }
  if (referent?.kind === "type" && referent.type.positions.size > MOST) {
    return rejects(node.name ?? node, { fact: `The reference cannot build a record with more than ${MOST} fields.` });
  }
  return undefined;
}

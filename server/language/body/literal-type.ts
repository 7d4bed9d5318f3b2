import type { Expression, Pattern } from "../../../grammar/ast";
import { BOOL, FLOAT, INT, STRING, type Type, UNIT } from "../types";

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

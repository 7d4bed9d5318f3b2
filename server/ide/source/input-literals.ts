import { withoutParentheses } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import { hasCapability } from "../../capabilities/capability-set";
import type { PlacedFunction } from "../../language/call-graph";
import type { PlacedLiteral } from "../../language/flow/known-values";
import { touches } from "../../language/location";
import type { CheckedFunction } from "../../language/module";

/** A quick look at one function. `cursor` is an offset in its item. */
export function mayBeInputArgument({ uses }: CheckedFunction, cursor: number): boolean {
  return uses.some(
    (use) =>
      use.kind !== "keyword" &&
      hasCapability(use.needs, "step.input") &&
      use.call?.arguments.some((each) => touches(each, cursor) && withoutParentheses(each).kind === "string"),
  );
}

export function literalsSpelling(functions: readonly PlacedFunction[], text: string): PlacedLiteral[] {
  const found: PlacedLiteral[] = [];
  for (const owner of functions) {
    walk(owner.checked.item, (node) => {
      if (node.kind === "string" && node.value === text) found.push({ kind: "literal", owner, literal: node });
    });
  }
  return found;
}

import type { ChainLink } from "../../../grammar/ast";
import { type Node, walk } from "../../../grammar/walk";
import type { CheckedFunction, Signature } from "../../language/module";
import { differs, type Found } from "./difference";
import { type FlatProgram, type FunctionFacts, faultsThroughCalls, solvedPerCallee, targetOf } from "./flat-program";
import { type Hazards, hazardsOfFunction } from "./hazards";

/** A `&&` or `||`, and what its right side does. */
export interface Guard extends Hazards {
  readonly link: ChainLink;
}

export interface GuardedFunction {
  readonly checked: CheckedFunction;
  readonly guards: readonly Guard[];
}

/** The reference always runs both sides of `&&` and `||`. */
export function skippedOperands(
  program: FlatProgram,
  facts: FunctionFacts,
  guarded: readonly GuardedFunction[],
): Found[] {
  const mayEnd = solvedPerCallee(false, (callee, ask) => {
    const checked = callee === "value" ? undefined : program.find(callee)?.checked;
    return !checked || facts.of(checked, unconditionalCallees).map(ask).every(Boolean);
  });
  const reasonIn = faultsThroughCalls(
    program,
    (checked) =>
      facts.of(checked, hazardsOfFunction).reason ??
      (mayEnd(checked.signature) ? undefined : "starts a recursion that never ends there"),
    (checked) => facts.of(checked, hazardsOfFunction).callees,
  );
  const reasonThrough = (callee: Signature): string | undefined => {
    const reason = reasonIn(callee);
    return reason && `calls \`${callee.name}\`, and so ${reason}`;
  };
  return guarded.flatMap(({ checked, guards }) =>
    guards.flatMap(({ link, reason: own, callees }): Found[] => {
      const reason = own ?? callees.map(reasonThrough).find((each) => each !== undefined);
      if (!reason) return [];
      const spelledOut = link.operator === "&&" ? "if a { b } else { false }" : "if a { true } else { b }";
      return [
        [
          checked.item,
          differs(link, {
            fact: `The reference runs the right side of \`${link.operator}\` even when the left decides, and this one ${reason}.`,
            wayOut: `Write \`${spelledOut}\`.`,
          }),
        ],
      ];
    }),
  );
}

/** What the reference calls on every way through the function. Only `if`, `match`, a loop or `return` can prevent a call there. */
function unconditionalCallees(checked: CheckedFunction): Signature[] {
  const callees: Signature[] = [];
  let firstReturnEnd = Infinity;
  const conditional = new Set<Node | undefined>();
  walk(checked.item, (node, parent) => {
    if (node.kind === "return") firstReturnEnd = Math.min(firstReturnEnd, node.end);
    if (conditional.has(parent) || (parent && isBranch(node, parent))) conditional.add(node);
    else if (node.kind === "call" && node.end <= firstReturnEnd) {
      const callee = targetOf(checked, node);
      if (typeof callee === "object") callees.push(callee);
    }
  });
  return callees;
}

function isBranch(node: Node, parent: Node): boolean {
  if (parent.kind === "if") return node !== parent.branches[0]?.condition;
  if (parent.kind === "match") return node !== parent.subject;
  return (parent.kind === "while" || parent.kind === "for") && node === parent.body;
}

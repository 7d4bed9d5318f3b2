import type { ChainLink } from "../../../grammar/ast";
import { type Node, walk } from "../../../grammar/walk";
import { visitGroups } from "../../language/groups";
import type { CheckedFunction, Signature } from "../../language/module";
import { differs, type Found } from "./difference";
import { type FlatProgram, type FunctionFacts, faultsThroughCalls, targetOf } from "./flat-program";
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
  const isEndless = endlessRecursions(program, facts);
  const reasonIn = faultsThroughCalls(
    program,
    (checked) =>
      facts.of(checked, hazardsOfFunction).reason ??
      (isEndless(checked.signature) ? "starts a recursion that never ends there" : undefined),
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

/** Tells whether a function is in a recursion that nothing ends on the reference. */
function endlessRecursions(program: FlatProgram, facts: FunctionFacts): (signature: Signature) => boolean {
  const endless = new Map<Signature, boolean>();
  const isKnown = (signature: Signature): boolean => endless.has(signature);
  const calleesOf = (signature: Signature): Signature[] => {
    const checked = program.find(signature)?.checked;
    return checked ? facts.of(checked, unconditionalCallees) : [];
  };
  const note = (group: Signature[]): void => {
    for (const member of group) endless.set(member, group.length > 1 || calleesOf(member).includes(member));
  };
  return (signature) => {
    if (!isKnown(signature)) visitGroups(signature, calleesOf, isKnown, note);
    return endless.get(signature) === true;
  };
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

import type { ChainLink } from "../../../grammar/ast";
import type { CheckedFunction, Signature } from "../../language/module";
import { differs, type Found } from "./difference";
import type { FlatProgram, FunctionFacts } from "./flat-program";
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
  const reasons = new Map<Signature, string | undefined>();
  const hazardsIn = (signature: Signature): Hazards => {
    const checked = program.find(signature)?.checked;
    return checked ? facts.of(checked, hazardsOfFunction) : { reason: undefined, callees: [] };
  };
  const reasonThrough = (callee: Signature): string | undefined => {
    const reason = reasonIn(callee, hazardsIn, reasons);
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

/** A depth-first search with its own stack, since call chains may be thousands deep. `known` is shared by all searches. */
function reasonIn(
  start: Signature,
  hazardsIn: (signature: Signature) => Hazards,
  known: Map<Signature, string | undefined>,
): string | undefined {
  const path: { signature: Signature; callees: Signature[] }[] = [];
  // Until a function is finished, reaching it again is recursion, whose end may depend on the left side.
  const enter = (signature: Signature): string | undefined => {
    if (known.has(signature)) return known.get(signature);
    const { reason, callees } = hazardsIn(signature);
    known.set(signature, "starts a recursion that may not end");
    path.push({ signature, callees: [...callees] });
    return reason;
  };
  let reason = enter(start);
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const callee = reason === undefined ? top.callees.pop() : undefined;
    if (callee) reason = enter(callee);
    else {
      known.set(top.signature, reason);
      path.pop();
    }
  }
  return reason;
}

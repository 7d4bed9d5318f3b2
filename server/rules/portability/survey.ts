import { keywordOf, type Span } from "../../../grammar/ast";
import { type Node, walk } from "../../../grammar/walk";
import type { CheckedFunction } from "../../language/module";
import { localNamedAsBuiltin } from "./builtin-names";
import { type Difference, differs, minor, rejects } from "./difference";
import { extensionsIn } from "./extensions";
import { fieldOrder } from "./field-order";
import { isSound } from "./flat-program";
import { hazardFinder } from "./hazards";
import { patternDifferences } from "./patterns";
import type { Guard } from "./short-circuit";
import { sizeCap } from "./size-caps";

/** What a function shows by itself. */
interface Survey {
  readonly differences: readonly Difference[];
  /** Whether these matter may depend on other functions. */
  readonly guards: readonly Guard[];
  /** Whether it has an `if` without `else`. */
  readonly hasLoneIf: boolean;
  readonly receives: readonly Span[];
}

const NOTHING: Survey = { differences: [], guards: [], hasLoneIf: false, receives: [] };

/** The one walk that every function gets. */
export function surveyFunction(checked: CheckedFunction): Survey {
  if (!isSound(checked)) return NOTHING;
  const differences = extensionsIn(checked.item);
  const guards: Guard[] = [];
  const hazardsOf = hazardFinder(checked);
  const receives: Span[] = [];
  let hasLoneIf = false;
  walk(checked.item, (node) => {
    switch (node.kind) {
      case "reference":
      case "named-type":
        return false;
      case "if":
        hasLoneIf ||= !node.otherwise;
        break;
      case "receive":
        receives.push(node);
        break;
      case "match":
        for (const each of patternDifferences(checked, node)) differences.push(each);
        break;
      case "chain":
        for (const link of node.links) {
          const hazards = link.operator === "&&" || link.operator === "||" ? hazardsOf(link.operand) : undefined;
          if (hazards && (hazards.reason || hazards.callees.length > 0)) guards.push({ link, ...hazards });
        }
        break;
      default: {
        const difference = differenceAt(checked, node);
        if (difference) differences.push(difference);
      }
    }
    return true;
  });
  const isEmpty = differences.length + guards.length + receives.length === 0 && !hasLoneIf;
  return isEmpty ? NOTHING : { differences, guards, hasLoneIf, receives };
}

function differenceAt(checked: CheckedFunction, node: Node): Difference | undefined {
  const { item } = checked;
  switch (node.kind) {
    case "function":
      return checked.signature.isHost ? minor(item.name ?? item, HOST_FUNCTION) : sizeCap(checked, node);
    case "call":
      return localNamedAsBuiltin(checked, node);
    case "list":
    case "variant-literal":
      return sizeCap(checked, node);
    case "record-literal":
      return sizeCap(checked, node) ?? fieldOrder(checked, node);
    case "block":
      return node.statements.length === 0 && checked.typeOf(node).kind === "map" ? rejects(node, EMPTY_MAP) : undefined;
    case "spawn":
      return minor(keywordOf(node, "spawn"), SPAWN);
    case "send":
      return node === item.body?.statements.at(-1) ? undefined : differs(keywordOf(node, "send"), SEND);
    case "return": {
      const skipsContract =
        node !== item.body?.statements.at(-1) && item.clauses.some(({ kind }) => kind === "ensures");
      return skipsContract ? differs(keywordOf(node, "return"), EARLY_RETURN) : undefined;
    }
    default:
      return undefined;
  }
}

const HOST_FUNCTION = {
  fact: "The reference has no host functions: it runs this empty body, calls no capability and gives no result.",
  wayOut: "Call a capability builtin in the body, where there is one.",
};
const EMPTY_MAP = {
  fact: "The reference has no way to write a Map.",
  cause: "It reads `{}` as an empty block, whose value is `()`.",
};
const SPAWN = {
  fact: "The reference's commands run no actors: this function never starts there, and `receive` gives `()`.",
};
const SEND = {
  fact: "On the reference `send` leaves no value, so this fails with `stack underflow` or takes another expression's value.",
  wayOut: "Make it the last statement of a function.",
};
const EARLY_RETURN = {
  fact: "The reference skips `ensures` at an early `return`.",
  wayOut: "Use `if` and `else`, so that the result is the function's last expression.",
};

import {
  type FieldValue,
  type FunctionItem,
  keywordOf,
  type ListLiteral,
  type RecordLiteral,
  type Span,
  type VariantLiteral,
} from "../../../grammar/ast";
import { type Node, walk } from "../../../grammar/walk";
import type { CheckedFunction } from "../../language/module";
import { type Difference, differs, minor, rejects } from "./difference";
import { extensionsIn } from "./extensions";
import { isSound } from "./flat-program";
import { hasEffect, hazardFinder } from "./hazards";
import { localNamedAsBuiltin } from "./name-clashes";
import { patternDifferences } from "./patterns";
import type { Guard } from "./short-circuit";

/** What a function shows by itself. */
interface Survey {
  readonly differences: readonly Difference[];
  /** Whether these matter may depend on other functions. */
  readonly guards: readonly Guard[];
  /** Whether it has an `if` without `else`. */
  readonly hasLoneIf: boolean;
  readonly receives: readonly Span[];
}

/** The one walk that every function gets. Undefined if it shows nothing. */
export function surveyFunction(checked: CheckedFunction): Survey | undefined {
  if (!isSound(checked)) return undefined;
  const differences = extensionsIn(checked.item);
  const guards: Guard[] = [];
  const hazardsOf = hazardFinder(checked);
  const receives: Span[] = [];
  let hasLoneIf = false;
  walk(checked.item, (node) => {
    switch (node.kind) {
      case "reference":
      case "named-type":
      case "int":
      case "string":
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
  return isEmpty ? undefined : { differences, guards, hasLoneIf, receives };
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

/** The reference's bytecode counts in one byte. */
const MOST = 255;

type Counted = FunctionItem | ListLiteral | RecordLiteral | VariantLiteral;

/** A call with too many arguments needs a function with too many parameters, which is reported. */
function sizeCap(checked: CheckedFunction, node: Counted): Difference | undefined {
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

/** Without a spread, the reference stores the values in the order written and ignores their names. */
function fieldOrder(checked: CheckedFunction, literal: RecordLiteral): Difference | undefined {
  const referent = literal.base ? undefined : checked.referentOf(literal.name);
  if (referent?.kind !== "type" || referent.type.kind !== "record" || !referent.type.isWhole) return undefined;
  const { fields, positions } = referent.type;
  const index = literal.fields.findIndex(({ name }, written) => fields[written]?.name !== name.text);
  const misplaced = literal.fields[index];
  if (!misplaced) return undefined;
  const positionOf = ({ name }: FieldValue): number => positions.get(name.text) ?? 0;
  return differs(
    literal.name,
    {
      fact: `The reference stores fields in the order written, so it would put the value of \`${misplaced.name.text}\` into \`${fields[index]?.name}\`.`,
      wayOut: "Write the fields in the order of their declaration.",
    },
    {
      title: "Reorder the fields",
      isSafe: !literal.fields.some(({ value }) => hasEffect(checked, value)),
      edits: (textOf) =>
        literal.fields
          .toSorted((one, other) => positionOf(one) - positionOf(other))
          .flatMap((field, slot) => {
            const { start, end } = literal.fields[slot] ?? field;
            return start === field.start ? [] : { start, end, text: textOf(field) };
          }),
    },
  );
}

import type { Call, Expression } from "../../../grammar/ast";
import { isExpression, type Node, walk } from "../../../grammar/walk";
import type { CheckedFunction } from "../../language/module";
import { differs, type Found } from "./difference";
import {
  type Callee,
  type FlatProgram,
  type FunctionFacts,
  faultsThroughCalls,
  isSound,
  targetOf,
} from "./flat-program";

interface Calls {
  /** Made while an earlier operand waits on the reference's stack. */
  readonly pending: readonly { readonly call: Call; readonly callee: Callee }[];
  /** The callees of the other calls. */
  readonly free: readonly Callee[];
}

/** On the reference, a function that ends in a statement takes an operand of its callers as its result, if one waits. */
export function pendingOperands(program: FlatProgram, facts: FunctionFacts): Found[] {
  if (!program.modules.some((module) => module.functionsWhere(endsWithoutValue).length > 0)) return [];
  const takerBehind = faultsThroughCalls(
    program,
    (checked) => (endsWithoutValue(checked) ? checked.signature : undefined),
    (caller) => facts.of(caller, callsIn).free,
  );
  const found: Found[] = [];
  for (const checked of mayRunTakers(program)) {
    const { item } = checked;
    if (endsWithoutValue(checked) && item.clauses.some(({ kind }) => kind === "ensures")) {
      found.push([
        item,
        differs(item.name ?? item, {
          fact: "This function ends in a statement, so the reference has no result for `ensures` and fails.",
          wayOut: WAY_OUT,
        }),
      ]);
    }
    for (const { call, callee } of facts.of(checked, callsIn).pending) {
      const source = takerBehind(callee)?.name;
      if (!source) continue;
      found.push([
        item,
        differs(call.callee, {
          fact: `${callee === "value" ? "This may run" : "This runs"} \`${source}\`, which ends in a statement.`,
          cause: "On the reference it then takes the operand that waits here as its result, and the run goes wrong.",
          wayOut: WAY_OUT,
        }),
      ]);
    }
  }
  return found;
}

/** The file's functions that end without a value, and all that may get to one. */
function mayRunTakers({ own, libraries }: FlatProgram): Iterable<CheckedFunction> {
  if (libraries.some(({ module }) => module.functionsWhere(endsWithoutValue).length > 0)) return own.functions;
  const found = new Set(own.functionsWhere(endsWithoutValue));
  for (const callee of found) {
    for (const caller of own.callersOf(callee)) {
      // Any call of a function value may run it then.
      if (caller.uses.some((use) => use.kind === "value" && use.callee === callee.signature)) return own.functions;
      found.add(caller);
    }
  }
  return found;
}

const WAY_OUT = "End that function with `return`.";

/** Host functions have a hint of their own. */
function endsWithoutValue(checked: CheckedFunction): boolean {
  if (checked.signature.result.kind !== "unit" || checked.signature.isHost || !isSound(checked)) return false;
  const last = checked.item.body?.statements.at(-1);
  return !last || last.kind === "send" || (last.kind !== "return" && !isExpression(last));
}

function callsIn(checked: CheckedFunction): Calls {
  const pending: Calls["pending"][number][] = [];
  const free: Callee[] = [];
  const waiting = new Set<Node | undefined>();
  if (!isSound(checked)) return { pending, free };
  walk(checked.item, (node, parent) => {
    if (waiting.has(parent)) waiting.add(node);
    else for (const operand of laterOperands(checked, node)) waiting.add(operand);
    if (node.kind !== "call") return;
    const callee = targetOf(checked, node);
    if (callee === "builtin") return;
    if (waiting.has(node)) pending.push({ call: node, callee });
    else free.push(callee);
  });
  return { pending, free };
}

/** The parts of a node that run after an earlier part has left its value on the stack. */
function laterOperands(checked: CheckedFunction, node: Node): readonly Expression[] {
  switch (node.kind) {
    case "chain":
      return node.links.map(({ operand }) => operand);
    case "list":
      return node.items.slice(1);
    case "call":
      return node.arguments.length > 0 ? [...node.arguments.slice(1), node.callee] : [];
    case "send":
      return [node.message];
    case "record-literal":
      // A spread's base goes into a local, and the fields follow in the order of their declaration.
      return node.fields.flatMap(({ name, value }) => {
        const referent = checked.referentOf(name);
        const isFirst = node.base ? referent?.kind === "field" && referent.index === 0 : name === node.fields[0]?.name;
        return isFirst ? [] : value;
      });
    default:
      return [];
  }
}

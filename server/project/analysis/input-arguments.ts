import type { Expression, StringLiteral } from "../../../grammar/ast";
import { isFunctionUse, type PlacedFunction } from "../../language/call-graph";
import type { BuiltinUse, CheckedFunction, FunctionUse, Local, Signature, Use } from "../../language/module";
import { addTo } from "../../language/multimap";
import { withoutParentheses } from "../../language/syntax";

export interface PlacedLiteral {
  readonly owner: PlacedFunction;
  readonly literal: StringLiteral;
}

export interface InputArguments {
  readonly literals: readonly PlacedLiteral[];
  /** Whether some name comes about in a way that cannot be followed. */
  readonly isAnyComputed: boolean;
}

/**
 * The names that these functions give to `step_input`, directly or through functions that pass a parameter on.
 * `isFollowed` may leave out some of the places where one is passed on.
 */
export function inputArgumentsIn(
  functions: readonly PlacedFunction[],
  isFollowed: (checked: CheckedFunction, parameter: Expression) => boolean = () => true,
): InputArguments {
  const queue = functions.flatMap((owner) =>
    owner.checked.uses.filter(isStepInput).map((use) => ({ owner, argument: argumentOf(use, 0) })),
  );
  const literals: PlacedLiteral[] = [];
  const followed = new Set<Local>();
  let callers: ReturnType<typeof usesByCallee> | undefined;
  let isAnyComputed = false;
  for (const { owner, argument } of queue) {
    const local = argument?.kind === "reference" ? owner.checked.referentOf(argument) : undefined;
    if (argument?.kind === "string") literals.push({ owner, literal: argument });
    else if (local?.kind !== "local" || local.origin !== "parameter") isAnyComputed = true;
    else if (argument && !followed.has(local) && isFollowed(owner.checked, argument)) {
      followed.add(local);
      callers ??= usesByCallee(functions);
      const index = owner.checked.item.parameters.findIndex(({ name }) => name.start === local.name.start);
      for (const { caller, use } of callers.get(keyOf(owner.checked.signature)) ?? []) {
        queue.push({ owner: caller, argument: argumentOf(use, index) });
      }
    }
  }
  return { literals, isAnyComputed };
}

export function isStepInput(use: Use): use is BuiltinUse {
  return use.kind === "builtin" && use.builtin.name === "step_input";
}

/** Undefined for a function that is named but not called. */
export function argumentOf(use: Use, index: number): Expression | undefined {
  const argument = use.kind === "keyword" ? undefined : use.call?.arguments[index];
  return argument && withoutParentheses(argument);
}

function usesByCallee(functions: readonly PlacedFunction[]) {
  const uses = new Map<string, { readonly caller: PlacedFunction; readonly use: FunctionUse }[]>();
  for (const caller of functions) {
    for (const use of caller.checked.uses.filter(isFunctionUse)) addTo(uses, keyOf(use.callee), { caller, use });
  }
  return uses;
}

function keyOf({ name, file }: Signature): string {
  return `${name}:${file}`;
}

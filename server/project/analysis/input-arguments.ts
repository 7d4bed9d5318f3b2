import type { StringLiteral } from "../../../grammar/ast";
import { hasCapability } from "../../capabilities/capability-set";
import { isFunctionUse, type PlacedFunction } from "../../language/call-graph";
import type { BuiltinUse, Use } from "../../language/module";
import { type Following, textOrigins } from "./text-origins";

export interface PlacedLiteral {
  readonly owner: PlacedFunction;
  readonly literal: StringLiteral;
}

export interface InputArguments {
  readonly literals: readonly PlacedLiteral[];
  /** Whether some name comes about in a way that cannot be followed. */
  readonly isAnyComputed: boolean;
}

/** The names of the inputs that these functions read, directly or through functions that pass a parameter on. */
export function inputArgumentsIn(functions: readonly PlacedFunction[], following: Following = {}): InputArguments {
  const starts = functions.flatMap((owner) =>
    owner.checked.uses.filter((use) => isStepInput(use) || isInputHost(use)).map((use) => ({ owner, use, index: 0 })),
  );
  const { origins, isAnyComputed } = textOrigins(functions, starts, following);
  const literals = origins.filter(({ rest }) => rest === "nothing");
  return { literals, isAnyComputed: isAnyComputed || literals.length < origins.length };
}

export function isStepInput(use: Use): use is BuiltinUse {
  return use.kind === "builtin" && use.builtin.name === "step_input";
}

function isInputHost(use: Use): boolean {
  if (!isFunctionUse(use) || !use.callee.isHost || !hasCapability(use.needs, "step.input")) return false;
  return use.callee.parameters[0]?.type.kind === "string" && use.callee.result.kind === "string";
}

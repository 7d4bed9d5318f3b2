// What the parameters of `main` get: an earlier step's result, a trigger's payload, or an input that was given.

import type { FunctionCode } from "../vm/bytecode";
import { decodeJson, jsonProblem } from "../vm/convert/json";
import { Parts } from "../vm/convert/parts";
import { showValue } from "../vm/convert/show";
import { declarationOf, parameterTypesOf } from "../vm/link";
import type { RunError } from "../vm/run-error";
import type { ValueType } from "../vm/value-type";
import { encode, type Text } from "../vm/values/text";
import { ExplainedErr, TypedValue, ValueError, type Variant, WRAPPER_TAGS } from "../vm/values/value";
import { errorAt } from "./failures";
import type { PlannedParameter, PlannedSourceStep, PlannedStep } from "./plan";

const MAX_SHOWN_ERR = 2000;

/** A String takes the text as it is, and any other type takes it as JSON. Throws a `ValueError`. */
export function argumentFromText(text: Text, type: ValueType): TypedValue {
  return type.kind === "string" ? new TypedValue(text, type) : decodeJson(text, type);
}

/** The part of a step's result that the parameter takes. It still has the types of the step that gave it. */
export function argumentFrom(result: TypedValue, { takes }: PlannedParameter, type: ValueType): TypedValue {
  if (takes === "payload") return argumentFromText(result.value as Text, type);
  return takes === "ok" ? new Parts(result).at(0) : result;
}

export function isErr({ type, value }: TypedValue): boolean {
  return type.kind === "result" && (value as Variant).tag === WRAPPER_TAGS.Err;
}

/** The failure of a step whose own `Err` nothing takes. */
export function errReturnedBy({ id, program }: PlannedSourceStep, result: TypedValue): RunError {
  const location = declarationOf(program.functions[program.entry] as FunctionCode);
  return errFailure(`the step \`${id}\` returned`, result, location);
}

/** The failure of a step that takes the value in an earlier step's `Ok`, and finds an `Err`. */
export function errTakenBy(
  step: PlannedSourceStep,
  resultOf: (id: string) => TypedValue | undefined,
): RunError | undefined {
  for (const [name, { source, takes, location }] of step.parameters) {
    const result = takes === "ok" ? resultOf(source) : undefined;
    if (result && isErr(result))
      return errFailure(`\`${name}\` has no value, as the step \`${source}\` returned`, result, location);
  }
  return undefined;
}

function errFailure(lead: string, result: TypedValue, location: RunError["location"]): RunError {
  return errorAt(location, {
    kind: "StepReturnedErr",
    message: `${lead} ${showValue(result, MAX_SHOWN_ERR)}`,
    summary: `${lead} an Err${result.value instanceof ExplainedErr ? `: ${result.value.summary}` : ""}`,
  });
}

/** Why a trigger cannot take the payload: it is no JSON, or does not fit a parameter that reads it. */
export function payloadProblem(steps: readonly PlannedStep[], trigger: string, payload: string): string | undefined {
  const subject = `The payload for the trigger \`${trigger}\``;
  const malformed = jsonProblem(encode(payload));
  if (malformed) return `${subject} is ${malformed}.`;
  for (const step of steps) {
    if (step.kind !== "source") continue;
    for (const [name, { source }] of step.parameters) {
      const problem = source === trigger && textProblem(payload, parameterTypesOf(step.program).get(name) as ValueType);
      if (problem) return `${subject} does not fit \`${name}\` of step \`${step.id}\`: ${problem}.`;
    }
  }
  return undefined;
}

export function textProblem(text: string, type: ValueType): string | undefined {
  try {
    argumentFromText(encode(text), type);
    return undefined;
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return error.message;
  }
}

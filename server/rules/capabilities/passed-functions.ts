import type { Span } from "../../../grammar/ast";
import { type CapabilitySet, NO_CAPABILITIES } from "../../capabilities/capability-set";
import { holdsFunction } from "../../language/data-types";
import type { Instance, Program } from "../../language/flow/program";
import { type Value, WHOLE } from "../../language/flow/values";
import type { Location } from "../../language/location";
import { type CheckedFunction, locateIn, type PlacedFunction } from "../../language/module";
import { sameType } from "../../language/types";

/** A function that needs capabilities, at an argument that hands it to code that does not declare them. */
export interface PassedFunction {
  readonly location: Location;
  readonly passed: PlacedFunction;
  /** A builtin's name, or a function. */
  readonly receiver: string | PlacedFunction;
  readonly missing: CapabilitySet;
}

/** Whether the function may pass on one that it names or was given. */
export function mayPassFunctions({ uses, locals, callsValues }: CheckedFunction): boolean {
  return (
    callsValues ||
    uses.some((use) => use.kind === "value" || (use.kind === "call" && holdsFunction(use.callee.result))) ||
    locals.some(({ type }) => holdsFunction(type))
  );
}

export function namesNeedyValue({ uses }: CheckedFunction): boolean {
  return uses.some(({ kind, needs }) => kind === "value" && needs);
}

export function passedFunctionsIn(program: Program): PassedFunction[] {
  if (!program.functions.some(({ checked }) => namesNeedyValue(checked))) return [];
  const found: PassedFunction[] = [];
  const callingValues = new Set(program.instances.filter(({ function: { checked } }) => checked.callsValues));
  for (const instance of callingValues) for (const { caller } of instance.callers) callingValues.add(caller);

  for (const instance of program.instances) {
    const { checked } = instance.function;
    const note = (value: Value | undefined, at: Span, receiver: PassedFunction["receiver"]): void => {
      const declared = typeof receiver === "string" ? NO_CAPABILITIES : receiver.checked.signature.declared;
      for (const passed of value ? functionsIn(program, instance, value) : []) {
        // A function that was handed it without declaring as much has had the finding, at the earlier argument.
        const held = checked.uses.some((use) => use.kind === "value" && use.callee === passed.checked.signature)
          ? passed.checked.signature.declared
          : checked.signature.declared;
        const missing = passed.checked.signature.declared & held & ~declared;
        if (missing) found.push({ location: locateIn(instance.function, at), passed, receiver, missing });
      }
    };
    for (const { builtin, values, types, at } of instance.graph.builtinCalls) {
      for (const [index, { type }] of builtin.parameters.entries()) {
        if (type.kind === "function" && types[index]) note(values[index], at.arguments[index] ?? at, builtin.name);
      }
    }
    for (const call of instance.graph.calls) {
      for (const [index, written] of call.written.entries()) {
        const type = checked.typeOf(written);
        if (!holdsFunction(type)) continue;
        const isMessage = call.gateway?.name === "send";
        const receivers = isMessage
          ? program.instances.filter(({ graph }) => graph.messages.some((each) => sameType(each.type, type)))
          : (program.calleesOf(instance, call) ?? []);
        // A record with a function in it is often passed for its other fields.
        for (const receiver of receivers.filter((each) => type.kind === "function" || callingValues.has(each))) {
          note(call.arguments[index], written, receiver.function);
        }
      }
    }
  }
  return found;
}

function functionsIn(program: Program, instance: Instance, value: Value): Set<PlacedFunction> {
  const pieces = program.known.of(instance, value, WHOLE).flatMap((known) => known.pieces);
  return new Set(pieces.flatMap((piece) => (piece.kind === "function" ? piece.function : [])));
}

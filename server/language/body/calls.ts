import { type Call, type Name, type Reference, spanOf, withoutParentheses } from "../../../grammar/ast";
import { type Builtin, builtinThatBeats, findBuiltin } from "../builtins";
import { Ambiguity, isFound } from "../declarations/namespace";
import { typeOfFunction } from "../declarations/signature";
import type { FunctionUse, Signature } from "../module";
import type { Callee } from "../problems";
import { type FunctionType, mapParts, type Type, UNKNOWN } from "../types";
import type { BodyContext } from "./body-context";
import { isUndecided, resolve } from "./inference";
import { checkFieldRead } from "./members";

/** Outside a call, a local always wins, and builtins are no values. */
export function checkReference(context: BodyContext, node: Reference): Type {
  const local = context.localNamed(node.text);
  if (local) {
    context.referents.add(node, local);
    return local.type;
  }
  const meaning = context.functionNamed(node.text);
  if (isFound(meaning)) {
    return useFunction(context, node, meaning, "value", undefined);
  }
  context.reportUnresolved(node, meaning, "read");
  return UNKNOWN;
}

/** Records the use, and gives the function's type. */
export function useFunction(
  context: BodyContext,
  name: Name,
  callee: Signature,
  kind: FunctionUse["kind"],
  call: Call | undefined,
): Type {
  context.referents.add(name, { kind: "function", signature: callee });
  context.uses.push({ kind, start: name.start, end: name.end, needs: callee.declared, callee, call });
  if (!callee.isWhole) context.hasUnresolvedName = true;
  return typeOfFunction(callee);
}

export function checkCall(context: BodyContext, call: Call): Type {
  const target = withoutParentheses(call.callee);
  if (target.kind === "reference") return checkNamedCall(context, call, target);
  if (target.kind !== "field" || target !== call.callee)
    return apply(context, call, context.infer(call.callee), undefined);
  const type = checkFieldRead(context, target, call);
  context.types.add(target, type);
  return apply(context, call, type, undefined);
}

/** The first that fits wins: a local annotated `Fn`, a pure builtin of the reference, a function, any other local, any other builtin. */
function checkNamedCall(context: BodyContext, call: Call, name: Reference): Type {
  const local = context.localNamed(name.text);
  if (!local?.isAnnotatedFunction) {
    const pureBuiltin = builtinThatBeats(name.text, call.arguments.length);
    if (pureBuiltin) return callBuiltin(context, call, name, pureBuiltin);
    const meaning = context.functionNamed(name.text);
    if (isFound(meaning)) {
      return apply(context, call, useFunction(context, name, meaning, "call", call), meaning);
    }
    const builtin = findBuiltin(name.text, context.signature.file);
    // By one of our own names, or with another argument count, the call may be meant for the import that was not found.
    const fitsBuiltin =
      builtin?.referenceNames.includes(name.text) && builtin.parameters.length === call.arguments.length;
    const meansBuiltin = meaning === undefined || (meaning === "hidden" && fitsBuiltin);
    if (!local && builtin && meansBuiltin) return callBuiltin(context, call, name, builtin);
    if (!local || meaning instanceof Ambiguity || (meaning === "hidden" && resolve(local.type).kind !== "function")) {
      context.reportUnresolved(name, meaning, "called", call);
      return apply(context, call, UNKNOWN, undefined);
    }
  }
  return apply(context, call, context.infer(call.callee), undefined);
}

function callBuiltin(context: BodyContext, call: Call, name: Reference, builtin: Builtin): Type {
  context.referents.add(name, { kind: "builtin", builtin });
  if (!builtin.referenceNames.includes(name.text)) context.additions.push(name);
  if (builtin.capability) {
    context.uses.push({ kind: "builtin", start: name.start, end: name.end, needs: builtin.declared, builtin, call });
  }
  return apply(context, call, instantiate(context, builtin, call), builtin);
}

/** The builtin's type, with a new variable for each type parameter. */
function instantiate(context: BodyContext, builtin: Builtin, call: Call): FunctionType {
  let variables: Map<Type, Type> | undefined;
  const substitute = (type: Type): Type => {
    if (type.kind !== "unknown") return mapParts(type, substitute);
    variables ??= new Map();
    const variable = variables.get(type) ?? context.inference.fresh();
    variables.set(type, variable);
    return variable;
  };
  const parameters = builtin.parameters.map(({ type }) => substitute(type));
  if (builtin.bound) context.bounded.push({ call, builtin, type: substitute(builtin.bound.parameter) });
  return { kind: "function", parameters, result: substitute(builtin.result) };
}

function apply(context: BodyContext, call: Call, calleeType: Type, callee: Callee): Type {
  const type = asFunction(context, call, resolve(calleeType));
  if (type && !callee) {
    context.callsValues = true;
    context.inspect(type);
  }
  const actual = call.arguments.length;
  if (type && type.parameters.length !== actual) {
    context.report({ kind: "argument-count", ...spanOf(call), callee, expected: type.parameters.length, actual });
  }
  // With an argument missing or surplus, there is no telling which parameter each is meant for.
  const parameters = type?.parameters.length === actual ? type.parameters : undefined;
  for (const [index, argument] of call.arguments.entries()) {
    context.check(argument, context.inspect(parameters?.[index] ?? UNKNOWN), { kind: "argument", callee, index });
  }
  return type?.result ?? UNKNOWN;
}

function asFunction(context: BodyContext, call: Call, type: Type): FunctionType | undefined {
  if (type.kind === "function") return type;
  const { inference } = context;
  if (isUndecided(type)) {
    const parameters = call.arguments.map(() => inference.fresh());
    const decided: FunctionType = { kind: "function", parameters, result: inference.fresh() };
    inference.unify(type, decided, call);
    return decided;
  }
  if (type.kind !== "unknown")
    context.report({ kind: "not-callable", ...spanOf(call.callee), actual: type, callee: call.callee });
  return undefined;
}

import type { FunctionItem } from "../../../grammar/ast";
import { findCapability } from "../../capabilities/capabilities";
import { type CapabilitySet, NO_CAPABILITIES, setOf } from "../../capabilities/capability-set";
import type { FileId } from "../location";
import type { Signature } from "../module";
import { compareTypes, type Type, UNIT, UNKNOWN } from "../types";
import type { ItemContext } from "./item-context";

export function signatureOf(item: FunctionItem, file: FileId, context: ItemContext): Signature {
  const declared = declaredCapabilities(item);
  const isOneCapability = declared !== NO_CAPABILITIES && (declared & (declared - 1)) === 0;
  return {
    file,
    name: item.name?.text ?? "",
    parameters: item.parameters.map(({ name, type }) => ({ name: name.text, type: context.resolveType(type) })),
    result: item.result ? context.resolveType(item.result) : UNIT,
    declared,
    isHost: isOneCapability && item.body?.statements.length === 0 && item.problems.length === 0,
    isWhole: item.isHeaderWhole,
  };
}

export function typeOfFunction({ isWhole, parameters, result }: Signature): Type {
  return isWhole ? { kind: "function", parameters: parameters.map(({ type }) => type), result } : UNKNOWN;
}

function declaredCapabilities(item: FunctionItem): CapabilitySet {
  let declared = NO_CAPABILITIES;
  for (const { text } of item.annotation?.names ?? []) {
    const capability = findCapability(text);
    if (capability) declared |= setOf(capability.name);
  }
  return declared;
}

/** Whether one can stand in for the other, down to the very declarations that their types refer to. */
export function sameSignature(left: Signature, right: Signature): boolean {
  return (
    left.name === right.name &&
    left.declared === right.declared &&
    left.isHost === right.isHost &&
    left.isWhole === right.isWhole &&
    isVeryType(left.result, right.result) &&
    left.parameters.length === right.parameters.length &&
    left.parameters.every(({ name, type }, index) => {
      const other = right.parameters[index];
      return name === other?.name && isVeryType(type, other.type);
    })
  );
}

function isVeryType(left: Type, right: Type): boolean {
  return compareTypes(left, right, Object.is);
}

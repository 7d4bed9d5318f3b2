import { type RecordLiteral, type StringLiteral, withoutParentheses } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import { CAPABILITIES, type CapabilityName } from "../../capabilities/capabilities";
import type { CheckedFunction, Module } from "../../language/module";

/** A framework app's `update` and `view`, which must stay pure. */
export function mustStayPure(module: Module, { signature }: CheckedFunction): boolean {
  return (signature.name === "update" || signature.name === "view") && module.functionNamed("init") !== undefined;
}

/** A record literal with a literal `kind`: a request that a framework app's host performs for it. */
export interface EffectRecord {
  readonly literal: RecordLiteral;
  readonly kind: StringLiteral;
  /** Undefined for a kind that no capability serves. */
  readonly capability: CapabilityName | undefined;
}

export function effectRecordsIn(checked: CheckedFunction): EffectRecord[] {
  const records: EffectRecord[] = [];
  walk(checked.item, (node) => {
    if (node.kind !== "record-literal") return;
    const written = node.fields.find(({ name }) => name.text === "kind")?.value;
    const kind = written && withoutParentheses(written);
    if (kind?.kind !== "string") return;
    const capability = CAPABILITIES.find(({ effectKind }) => effectKind === kind.value)?.name;
    records.push({ literal: node, kind, capability });
  });
  return records;
}

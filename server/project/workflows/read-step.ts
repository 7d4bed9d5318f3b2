import type { Node } from "jsonc-parser";
import { NO_CAPABILITIES, setOf } from "../../capabilities/capability-set";
import type { JsonName, JsonText } from "../json/document";
import {
  booleanOf,
  capabilityEntries,
  isClearList,
  keyLocation,
  nameAt,
  namesOf,
  numberOf,
  optionalName,
  propertiesOf,
  setOfEntries,
  stringOf,
  stringsOf,
  valueAt,
  writtenText,
} from "../json/nodes";
import { folderOf, resolvePath } from "../paths";
import type { ConfidenceGate, PathName, Retry, Step, StepBase, StepInput } from "./workflow";

/** A step of no known kind is read as a source step, so that its id and its edges still count. */
export function readStep(json: JsonText, id: JsonName, node: Node): Step {
  const list = valueAt(node, "capabilities");
  const capabilities = capabilityEntries(json, list);
  const inputs = propertiesOf(valueAt(node, "inputs"));
  const base: StepBase = {
    id: id.text,
    idLocation: id.location,
    node,
    capabilitiesKey: keyLocation(json, node, "capabilities"),
    capabilities,
    listed: setOfEntries(capabilities) | (inputs.length > 0 ? setOf("step.input") : NO_CAPABILITIES),
    isListClear: isClearList(list),
    inputsKey: keyLocation(json, node, "inputs"),
    inputs: inputs.flatMap(({ key, value }) => (value?.type === "string" ? readInput(json, key, value) : [])),
    dependsOn: namesOf(json, valueAt(node, "depends_on")),
    timeoutMs: numberOf(valueAt(node, "timeout_ms")),
    retry: readRetry(valueAt(node, "retry")),
    maxCalls: numberOf(valueAt(valueAt(node, "budget"), "max_calls")),
  };
  const kind = stringOf(valueAt(node, "kind"));
  if (kind === "external_trigger") return { ...base, kind, description: stringOf(valueAt(node, "description")) };
  if (kind !== "approval_gate") return { ...base, kind: "source", source: readPath(json, valueAt(node, "source")) };
  return {
    ...base,
    kind,
    requiredRole: stringOf(valueAt(node, "required_role")),
    condition: stringOf(valueAt(node, "condition")),
    confidenceGate: readConfidenceGate(json, valueAt(node, "confidence_gate")),
  };
}

function readInput(json: JsonText, key: Node, value: Node): StepInput {
  const reference = nameAt(json, value);
  const { location } = reference;
  // Escapes make the written id longer than the id.
  const writtenDot = writtenText(json, value).search(/\.|\\u002e/i);
  const end = writtenDot < 0 ? location.end : value.offset + writtenDot;
  const step = { text: reference.text.split(".", 1)[0] as string, location: { ...location, end } };
  return { name: nameAt(json, key), reference, step };
}

function readPath(json: JsonText, node: Node | undefined): PathName | undefined {
  const name = optionalName(json, node);
  return name?.text.trim() ? { ...name, file: resolvePath(folderOf(json.file), name.text) } : undefined;
}

function readRetry(node: Node | undefined): Retry | undefined {
  if (node?.type !== "object") return undefined;
  return {
    maxAttempts: numberOf(valueAt(node, "max_attempts")) ?? 1,
    onTransient: booleanOf(valueAt(node, "on_transient")) ?? false,
    retryOn: stringsOf(valueAt(node, "retry_on")),
  };
}

function readConfidenceGate(json: JsonText, node: Node | undefined): ConfidenceGate | undefined {
  const sourceStep = optionalName(json, valueAt(node, "source_step"));
  const calibration = readPath(json, valueAt(node, "calibration"));
  const alphaPermille = numberOf(valueAt(node, "alpha_permille"));
  return sourceStep && calibration && alphaPermille !== undefined
    ? { sourceStep, calibration, alphaPermille }
    : undefined;
}

import type { Node } from "jsonc-parser";
import { NO_CAPABILITIES, setOf } from "../../capabilities/capability-set";
import { closestName } from "../../language/suggest";
import type { FileProblem, JsonDocument, JsonName, JsonText } from "../json/document";
import {
  booleanOf,
  capabilityEntries,
  isClearList,
  itemsOf,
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
import { folderOf, nameOf, resolvePath } from "../paths";
import { precedence, runOrder, stepGraph } from "./step-graph";
import type { ConfidenceGate, Edge, PathName, Retry, Step, StepBase, StepInput, Workflow } from "./workflow";
import { workflowProblems } from "./workflow-problems";

export function readWorkflow(json: JsonDocument): Workflow {
  const { file, root } = json;
  const stepsNode = valueAt(root, "steps");
  const shape = stepsNode?.type === "object" ? "object" : "array";
  const problems: FileProblem[] = [...json.problems];
  const byId = new Map<string, Step>();
  for (const { id, node } of writtenSteps(json, stepsNode)) {
    const first = byId.get(id.text);
    if (!first) byId.set(id.text, readStep(json, id, node));
    // In an object, this is a duplicate key like any other.
    else if (shape === "array") problems.push(repeatedId(id, first));
  }
  const steps = [...byId.values()];
  const edges = itemsOf(valueAt(root, "edges")).flatMap((node): Edge | [] => {
    const ends = node.type === "object" ? [valueAt(node, "from"), valueAt(node, "to")] : itemsOf(node);
    const [from, to] = ends.map((end) => optionalName(json, end));
    return from && to && ends.length === 2 ? { from, to, node } : [];
  });
  const isSequence =
    shape === "array" && !valueAt(root, "edges") && !steps.some(({ node }) => valueAt(node, "depends_on"));
  const graph = stepGraph(byId, edges, isSequence);
  const dependencies = new Map([...graph].map(([step, waits]) => [step, [...waits.keys()]]));
  const dependenciesOf = (step: Step): readonly Step[] => dependencies.get(step) ?? [];
  const order = runOrder(steps, dependenciesOf);
  let isBefore: Workflow["runsBefore"] | undefined;

  const workflow: Workflow = {
    file,
    folder: folderOf(file),
    json,
    shape,
    name: stringOf(valueAt(root, "name")) ?? (nameOf(folderOf(file)) || "workflow"),
    version: stringOf(valueAt(root, "version")) ?? "1.0.0",
    description: stringOf(valueAt(root, "description")) ?? "",
    stepsKey: keyLocation(json, root, "steps") ?? { file, start: 0, end: 0 },
    steps,
    edges,
    isSequence,
    order,
    problems,
    stepNamed: (id) => byId.get(id),
    dependenciesOf,
    runsBefore(earlier, later) {
      if (graph.get(later)?.has(earlier)) return true;
      isBefore ??= precedence(steps, order, dependenciesOf);
      return isBefore(earlier, later);
    },
    inputSource(step, name) {
      const input = step.inputs.find((each) => each.name.text === name);
      const source = byId.get(input ? input.step.text : name);
      return source && workflow.runsBefore(source, step) ? source : undefined;
    },
  };
  for (const problem of workflowProblems(workflow, graph)) problems.push(problem);
  return workflow;
}

function writtenSteps(json: JsonDocument, steps: Node | undefined): { id: JsonName; node: Node }[] {
  const inObject = propertiesOf(steps).map(({ key, value }) => ({ id: nameAt(json, key), node: value }));
  const inArray = itemsOf(steps).map((node) => ({ id: optionalName(json, valueAt(node, "id")), node }));
  return [...inObject, ...inArray].flatMap(({ id, node }) => (id && node?.type === "object" ? { id, node } : []));
}

function repeatedId({ text, location }: JsonName, first: Step): FileProblem {
  return {
    kind: "duplicate-key",
    severity: "error",
    location,
    fact: `Two steps have the id \`${text}\`.`,
    wayOut: "Rename one.",
    related: [{ location: first.idLocation, message: "The first is here." }],
  };
}

/** A step of no known kind is read as a source step, so that its id and its edges still count. */
function readStep(json: JsonText, id: JsonName, node: Node): Step {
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
    isListClear: list
      ? isClearList(list)
      : !closestName(
          "capabilities",
          propertiesOf(node).map(({ key }) => key.value),
        ),
    inputsKey: keyLocation(json, node, "inputs"),
    inputs: inputs.flatMap(({ key, value }) => (value?.type === "string" ? readInput(json, key, value) : [])),
    dependsOn: namesOf(json, valueAt(node, "depends_on")),
    timeoutMs: numberOf(valueAt(node, "timeout_ms")),
    retry: readRetry(valueAt(node, "retry")),
    maxCalls: numberOf(valueAt(valueAt(node, "budget"), "max_calls")),
    maxTokens: numberOf(valueAt(valueAt(node, "budget"), "max_tokens")),
  };
  const kind = stringOf(valueAt(node, "kind"));
  if (kind === "external_trigger") return { ...base, kind, description: stringOf(valueAt(node, "description")) };
  if (kind !== "approval_gate") return { kind: "source", source: readPath(json, valueAt(node, "source")), ...base };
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
  return name?.text.trim() ? { file: resolvePath(folderOf(json.file), name.text), ...name } : undefined;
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

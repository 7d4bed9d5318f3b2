import type { Node } from "jsonc-parser";
import type { FileProblem, JsonDocument, JsonName } from "../json/document";
import { itemsOf, keyLocation, nameAt, namesOf, optionalName, propertiesOf, stringOf, valueAt } from "../json/nodes";
import { folderOf, nameOf } from "../paths";
import { readStep } from "./read-step";
import { precedence, runOrder, stepGraph } from "./step-graph";
import type { Edge, Step, Workflow } from "./workflow";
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
    const [from, to] = namesOf(json, node);
    return from && to && itemsOf(node).length === 2 ? { from, to, node } : [];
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

import type { Node } from "jsonc-parser";
import type { Span } from "../../../grammar/ast";
import type { Explanation } from "../../../grammar/explanation";
import { hasCapability } from "../../capabilities/capability-set";
import type { KnownText } from "../../capabilities/target";
import { knownText, wholeLiteral } from "../../language/flow/known-values";
import type { Program } from "../../language/flow/program";
import { addTo } from "../../language/lists";
import type { Module } from "../../language/module";
import { needsOfMain } from "../../project/analysis/needs";
import { programOfMain } from "../../project/analysis/programs";
import type { SourceUsers } from "../../project/analysis/source-users";
import { appendToList, insertMembers, propertyText, removeMember, replaceNode } from "../../project/json/edits";
import { anchorOf, locationOf, propertyOf, valueAt, writtenText } from "../../project/json/nodes";
import type { Project, StepUse } from "../../project/project";
import type { TextEdit } from "../../project/text-edit";
import { edgePairs } from "../../project/workflows/canonical";
import { runOrder } from "../../project/workflows/step-graph";
import type { Edge, Step, StepInput, Workflow } from "../../project/workflows/workflow";
import { isError } from "../../protocol/diagnostics";
import { quotedList } from "../../protocol/text";
import type { Fix } from "../finding";
import type { Report } from "../rule";
import { type Found, rejects } from "./difference";

/** An input whose step nothing else puts directly before the step that reads it. */
interface LooseInput {
  readonly step: Step;
  readonly input: StepInput;
}

/** What only we read in a workflow. One fix repairs it all, and keeps the order of the steps. */
export function workflowDifferences(workflow: Workflow): Report[] {
  if (workflow.problems.some(isError)) return [];
  const { json, stepsKey } = workflow;
  const hint = (location: Report["location"], explanation: Explanation): Report => ({
    severity: "hint",
    location,
    ...explanation,
    fixes: () => [rewrite(workflow)],
  });
  if (workflow.shape === "array") {
    return [
      hint(stepsKey, {
        fact: "The reference rejects an array of steps.",
        cause: "It reads an object of steps by id, with `edges` for their order.",
      }),
    ];
  }
  const omitted = omittedKeys(workflow);
  const omissions = [{ node: json.root, idLocation: stepsKey, id: undefined }, ...workflow.steps].flatMap(
    ({ node, idLocation, id }) => {
      const keys = omitted.get(node);
      return keys
        ? hint(idLocation, {
            fact: `The reference rejects a ${id === undefined ? "workflow" : "step"} without ${quotedList(keys, "and")}.`,
          })
        : [];
    },
  );
  const unordered = inputsThatTheReferenceLacks(workflow).map(({ step, input: { step: earlier } }) =>
    hint(earlier.location, {
      fact: `For the reference, an input does not put \`${earlier.text}\` before \`${step.id}\`, so it fails here.`,
      wayOut: "Add an edge.",
    }),
  );
  const objectEdges = edgesAsObjects(workflow)
    .slice(0, 1)
    .map(({ node }) =>
      hint(anchorOf(json, node), {
        fact: "The reference rejects an edge that is an object.",
        wayOut: 'Write each edge as `["earlier", "later"]`.',
      }),
    );
  return [...omissions, ...objectEdges, ...unordered];
}

function edgesAsObjects({ edges }: Workflow): Edge[] {
  return edges.filter(({ node }) => node.type === "object");
}

function omittedKeys({ json }: Workflow): ReadonlyMap<Node | undefined, readonly string[]> {
  const keys = new Map<Node | undefined, string[]>();
  for (const { object, key } of json.omissions) addTo(keys, object, key);
  return keys;
}

/** The ids that `edges` and `depends_on` put directly before each step: all that the reference goes by. */
function statedDependencies(workflow: Workflow): ReadonlyMap<string, ReadonlySet<string>> {
  const stated = new Map(workflow.steps.map(({ id, dependsOn }) => [id, new Set(dependsOn.map(({ text }) => text))]));
  for (const [from, to] of edgePairs(workflow)) stated.get(to)?.add(from);
  return stated;
}

function looseInputs(workflow: Workflow): LooseInput[] {
  const stated = statedDependencies(workflow);
  return workflow.steps.flatMap((step) =>
    step.inputs.flatMap((input) => (stated.get(step.id)?.has(input.step.text) ? [] : { step, input })),
  );
}

function inputsThatTheReferenceLacks(workflow: Workflow): LooseInput[] {
  const loose = looseInputs(workflow);
  if (loose.length === 0) return [];
  const stated = statedDependencies(workflow);
  const order = runOrder(workflow.steps, ({ id }) =>
    [...(stated.get(id) ?? [])].flatMap((each) => workflow.stepNamed(each) ?? []),
  );
  const places = new Map(order.map(({ id }, index) => [id, index]));
  return loose.filter(
    (each) => feedsItsGate(each) || (places.get(each.input.step.text) ?? 0) > (places.get(each.step.id) ?? 0),
  );
}

function feedsItsGate({ step, input }: LooseInput): boolean {
  return step.kind === "approval_gate" && step.confidenceGate?.sourceStep.text === input.step.text;
}

function rewrite(workflow: Workflow): Fix {
  const { json, isSequence } = workflow;
  const root = json.root as Node;
  const omitted = omittedKeys(workflow);
  const defaults: Readonly<Record<string, unknown>> = {
    schema_version: 1,
    name: workflow.name,
    version: workflow.version,
    kind: "source",
    required_role: "",
  };
  const missingIn = (node: Node): string[] =>
    (omitted.get(node) ?? []).flatMap((key) => (key === "edges" ? [] : propertyText(key, defaults[key])));
  const addMissing = (node: Node): TextEdit[] =>
    missingIn(node).length > 0 ? [insertMembers(json, node, missingIn(node), 0)] : [];

  const needed = looseInputs(workflow).filter((each) => !isSequence || feedsItsGate(each));
  const pairs = [
    ...(isSequence ? edgePairs(workflow) : []),
    ...needed.map(({ step, input }) => [input.step.text, step.id]),
  ];
  const edges = [...new Map(pairs.map((pair) => [JSON.stringify(pair), pair])).values()];
  const edits = [
    ...addMissing(root),
    ...edgesAsObjects(workflow).map(({ node, from, to }) => replaceNode(json, node, [from.text, to.text])),
    ...(workflow.shape === "array"
      ? keyStepsById(workflow, missingIn)
      : workflow.steps.flatMap(({ node }) => addMissing(node))),
    ...(edges.length > 0 || !valueAt(root, "edges") ? [appendToList(json, root, "edges", edges)] : []),
  ];
  return { title: "Rewrite the workflow as the reference reads it", kind: "choice", edits };
}

function keyStepsById({ json, steps }: Workflow, missingIn: (step: Node) => readonly string[]): TextEdit[] {
  const { file, start, end } = locationOf(json, valueAt(json.root, "steps") as Node);
  const padding = /\s/.test(json.text[start + 1] ?? "") ? "" : " ";
  const edits = steps.flatMap(({ node }) => {
    const id = propertyOf(node, "id");
    if (!id?.value) return [];
    const missing = missingIn(node);
    return [
      { file, start: node.offset, end: node.offset + 1, text: `${writtenText(json, id.value)}: {` },
      missing.length > 0 ? { ...locationOf(json, id.node), text: missing.join(", ") } : removeMember(json, id.node),
    ];
  });
  return [
    { file, start, end: start + 1, text: `{${padding}` },
    ...edits,
    { file, start: end - 1, end, text: `${padding}}` },
  ];
}

/** What the reference cannot do in a file that a workflow runs. */
export function workflowSteps(project: Project, module: Module, users: SourceUsers): Found[] {
  const readsInputs = hasCapability(needsOfMain(project, module.file), "step.input");
  if (module.imports.length === 0 && !readsInputs) return [];
  const steps = users.stepsUsing(module.file);
  if (steps.length === 0) return [];
  const found: Found[] = [];
  for (const { item } of module.imports) {
    if (item.problems.length === 0)
      found.push([
        item,
        rejects(item, {
          fact: `The reference resolves no imports in a workflow step, and \`${steps[0]?.step.id}\` runs this file.`,
          wayOut: "Copy in what it needs.",
        }),
      ]);
  }
  return readsInputs ? [...found, ...readsByStepId(programOfMain(project, module.file), module, steps)] : found;
}

/** One finding for each literal that is an earlier step's id, and for each call whose computed name may be one. */
function readsByStepId(program: Program, module: Module, steps: readonly StepUse[]): Iterable<Found> {
  const found = new Map<Span, Found>();
  for (const { capability, instance, call, owner, at } of program.calls) {
    const [argument] = capability === "step.input" ? call.arguments : [];
    for (const known of argument ? program.known.of(instance, argument) : []) {
      const placed = wholeLiteral(known);
      const [holder, span] = placed ? [placed.owner, placed.literal] : [owner, at];
      const read = holder.module === module && !found.has(span) && stepIdRead(knownText(known), steps);
      if (!read) continue;
      const explanation = {
        fact: "The reference reads only the keys of a step's `inputs`, not the id of an earlier step.",
        cause: placed ? undefined : `This name is computed, and may be \`${read.id}\`.`,
        wayOut: `Add \`"${read.id}": "${read.id}.result"\` to the inputs of \`${read.reader.id}\`.`,
      };
      found.set(span, [holder.checked.item, rejects(span, explanation)]);
    }
  }
  return found.values();
}

/** An id that the name may be, of a step that the reader can read only by that id. */
function stepIdRead({ text, isWhole }: KnownText, steps: readonly StepUse[]): { reader: Step; id: string } | undefined {
  const fits = ({ id }: Step): boolean => (isWhole ? id === text : id.startsWith(text));
  const workflows = new Set(
    [...new Set(steps.map(({ workflow }) => workflow))].filter((workflow) =>
      isWhole ? workflow.stepNamed(text) : workflow.steps.some(fits),
    ),
  );
  for (const { workflow, step } of steps) {
    const isInput = (id: string): boolean => step.inputs.some(({ name }) => name.text === id);
    if (!workflows.has(workflow) || (isWhole && isInput(text))) continue;
    const earlier = new Set(workflow.dependenciesOf(step));
    for (const each of earlier) {
      if (fits(each) && !isInput(each.id)) return { reader: step, id: each.id };
      for (const next of workflow.dependenciesOf(each)) earlier.add(next);
    }
  }
  return undefined;
}

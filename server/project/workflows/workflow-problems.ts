import { didYouMean, type Explanation } from "../../../grammar/explanation";
import { closestName } from "../../language/suggest";
import { showPath } from "../../protocol/text";
import { findGroups, shortestPath } from "../graph";
import type { FileProblem, JsonName, ProblemKind } from "../json/document";
import { changeName, removeMember } from "../json/edits";
import { locationOf } from "../json/nodes";
import { isAbsolutePath } from "../paths";
import type { StepDependency, StepGraph } from "./step-graph";
import type { Edge, GateStep, Step, StepInput, Workflow } from "./workflow";

/** Comparing each unknown name with each id would be quadratic. */
const MAX_SUGGESTIONS = 20;
const MAX_RELATED = 12;

/** What is wrong between the steps, in the order in which the reference checks. */
export function* workflowProblems(workflow: Workflow, graph: StepGraph): Iterable<FileProblem> {
  const { steps, edges, json } = workflow;
  // A step that is written, but too broken to be read, has its own problem.
  const ids = new Set(json.names.flatMap(({ meaning, text }) => (meaning === "step-id" ? text : [])));
  let suggestions = 0;

  function* unknownSteps(names: readonly JsonName[], kind: ProblemKind): Iterable<FileProblem> {
    for (const name of names) {
      if (ids.has(name.text) || ids.size === 0) continue;
      const meant = ++suggestions <= MAX_SUGGESTIONS ? closestName(name.text, [...ids]) : undefined;
      const fix = meant ? changeName(name, meant) : undefined;
      yield { ...error(kind, name, { fact: `No step has the id \`${name.text}\`.`, wayOut: didYouMean(meant) }), fix };
    }
  }

  for (const { from, to } of edges) yield* unknownSteps([from, to], "unknown-step");
  for (const step of steps) yield* unknownSteps(step.dependsOn, "unknown-step");
  for (const input of steps.flatMap(({ inputs }) => inputs)) {
    const dotted = input.reference.text.replace(/\.result$/, "");
    if (ids.has(input.step.text)) yield* outputProblems(input);
    else if (!ids.has(dotted)) yield* unknownSteps([input.step], "unknown-input");
    else
      yield error("unknown-input", input.reference, {
        fact: `An input cannot name \`${dotted}\`, whose id has a dot.`,
        wayOut: "Rename the step.",
      });
  }
  for (const step of steps) {
    if (step.kind !== "approval_gate" || !step.confidenceGate) continue;
    yield* unknownSteps([step.confidenceGate.sourceStep], "confidence-gate");
    yield* confidenceGateProblems(workflow, step);
  }
  yield* repeatedEdges(workflow);
  if (workflow.order.length < steps.length) yield* cycles(workflow, graph);
}

function* outputProblems({ reference, step }: StepInput): Iterable<FileProblem> {
  const right = `${step.text}.result`;
  if (reference.text === right) return;
  yield {
    ...error("unknown-input", reference, { fact: "A step's one output is `result`.", wayOut: `Write \`${right}\`.` }),
    fix: changeName(reference, right),
  };
}

function* confidenceGateProblems(workflow: Workflow, gate: GateStep): Iterable<FileProblem> {
  if (!gate.confidenceGate) return;
  const { sourceStep, calibration } = gate.confidenceGate;
  const source = workflow.stepNamed(sourceStep.text);
  if (source && source.kind !== "source") {
    yield error("confidence-gate", sourceStep, { fact: `\`${source.id}\` is no source step, so it gives no score.` });
  } else if (source && !workflow.dependenciesOf(gate).includes(source)) {
    yield error("confidence-gate", sourceStep, {
      fact: `The gate \`${gate.id}\` must follow \`${source.id}\` directly to read its score.`,
      wayOut: "Add an edge between them.",
    });
  }
  if (isAbsolutePath(calibration.text) || calibration.text.split(/[\\/]/).includes("..")) {
    yield error("confidence-gate", calibration, {
      fact: "A calibration file must lie in or below the workflow's folder.",
      wayOut: "Write a relative path without `..`.",
    });
  }
}

function* repeatedEdges({ json, edges }: Workflow): Iterable<FileProblem> {
  const firsts = new Map<string, Edge>();
  for (const edge of edges) {
    const key = JSON.stringify([edge.from.text, edge.to.text]);
    const first = firsts.get(key);
    if (!first) {
      firsts.set(key, edge);
      continue;
    }
    yield {
      kind: "duplicate-edge",
      severity: "error",
      location: locationOf(json, edge.node),
      fact: `The edge from \`${edge.from.text}\` to \`${edge.to.text}\` is given twice.`,
      wayOut: "Remove one.",
      related: [{ location: locationOf(json, first.node), message: "It is first given here." }],
      fix: { title: "Remove the repeated edge", edits: [removeMember(json, edge.node)] },
    };
  }
}

/** One problem for each knot of steps, at the last place that helps to tie it. */
function* cycles(workflow: Workflow, graph: StepGraph): Iterable<FileProblem> {
  const stepOf = (id: string): Step => workflow.stepNamed(id) as Step;
  const earlierIds = (id: string): string[] => workflow.dependenciesOf(stepOf(id)).map((step) => step.id);
  const groups = new Map<string, readonly string[]>();
  const reported = new Set<unknown>();
  for (const { id } of workflow.steps) {
    findGroups(id, earlierIds, groups);
    const group = groups.get(id);
    if (reported.has(group)) continue;
    reported.add(group);
    const path = shortestPath(id, id, (each) =>
      earlierIds(each).filter((next) => groups.get(next) === group),
    )?.reverse();
    if (!path) continue;
    const waits = path.slice(1).map((later, index) => {
      const wait = graph.get(stepOf(later))?.get(stepOf(path[index] as string)) as StepDependency;
      const reason = wait.by === "sequence" ? ", since it is written after it" : "";
      return { ...wait, message: `\`${later}\` waits for \`${path[index]}\`${reason}.` };
    });
    const written = waits.filter(({ by }) => by !== "sequence");
    const last = written.reduce((left, right) => (right.location.start > left.location.start ? right : left));
    const wayOut = workflow.isSequence
      ? "Write each step after those that it reads"
      : "Remove one of these dependencies";
    yield {
      ...error("cycle", last, {
        fact: `The steps form a cycle, so none of them can run: ${showPath(path)}.`,
        wayOut: `${wayOut}.`,
      }),
      related: waits.slice(0, MAX_RELATED).map(({ location, message }) => ({ location, message })),
    };
  }
}

function error(kind: ProblemKind, { location }: Pick<JsonName, "location">, explanation: Explanation): FileProblem {
  return { kind, severity: "error", location, ...explanation };
}

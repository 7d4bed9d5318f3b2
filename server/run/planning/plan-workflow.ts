import { didYouMean } from "../../../grammar/explanation";
import type { FileId } from "../../language/location";
import { closestName } from "../../language/suggest";
import { inputNamesIn, programOfMain } from "../../project/analysis/programs";
import { parametersOf, resultTypeOf, stepsTakenWhole } from "../../project/analysis/step-parameters";
import { folderOf, nameOf } from "../../project/paths";
import type { Project } from "../../project/project";
import { UsageProblem } from "../../project/usage-problem";
import { thresholdOf } from "../../project/workflows/calibration";
import { canonicalDefinition } from "../../project/workflows/canonical";
import type { ConfidenceGate, PathName, Step, Workflow } from "../../project/workflows/workflow";
import { isError } from "../../protocol/diagnostics";
import { quotedList } from "../../protocol/text";
import { entryTypeOf, inputLocation } from "../../vm/link";
import { STRING, type ValueType } from "../../vm/value-type";
import type { PlannedConfidence, PlannedStep, WorkflowPlan } from "../plan";
import type { Entry } from "../state";
import { payloadProblem } from "../step-arguments";
import { givenInput, sourcesOf } from "./given-inputs";
import { type Planner, type PreparedRun, prepareRun, programOf, type RunRequest, requireReadable } from "./prepare-run";

export interface WorkflowRunRequest extends RunRequest {
  /** The `workflow.json`. */
  readonly workflow: FileId;
  /** Runs this step alone, after those that it depends on. */
  readonly step?: string | undefined;
  /** With `step`: what it reads, by name and as plain values. No other step runs then. */
  readonly inputs?: ReadonlyMap<string, unknown> | undefined;
  /** The gates that count as approved. */
  readonly approved?: readonly string[] | undefined;
  /** From a trigger's id to its payload, as JSON text. */
  readonly triggers?: ReadonlyMap<string, string> | undefined;
}

const KIND_NAMES = { source: "step", approval_gate: "gate", external_trigger: "trigger" };

/** Throws a `UsageProblem` for a file or a chosen policy that cannot be read, and for a request that names no step. */
export function planWorkflow(planner: Planner, request: WorkflowRunRequest): PreparedRun<WorkflowPlan> {
  const { project, host } = planner;
  const { workflow: file, step, inputs } = request;
  requireReadable(project, file);
  const workflow = project.workflow(file);
  // In a broken file a name may only seem unknown, and the file's own errors say more.
  const isSound = workflow !== undefined && !workflow.problems.some(isError);
  const decisions = isSound ? decisionsOf(workflow, request) : [];
  const steps = isSound ? stepsToRun(workflow, request) : [];
  const sources = isSound && inputs ? sourcesOf(project, workflow, steps[0] as Step, inputs) : undefined;
  const text = savedText(project, file);
  const hash = host.sha256(isSound ? canonicalDefinition(workflow) : text);
  // The reference's id for the first run of a workflow. Its last part is a counter of eight bytes.
  const id = host.sha256(`${hash}:${host.sha256("{}")}:${"\0".repeat(8)}`).slice(0, 16);
  return prepareRun<WorkflowPlan>(planner, request, {
    file,
    steps: step === undefined ? undefined : [...steps, ...(sources?.values() ?? [])].map((each) => each.id),
    workflow: { run_id: id, workflow_name: workflow?.name ?? nameOf(folderOf(file)), step: step ?? null },
    decisions,
    plan(base) {
      if (!isSound)
        return { refusal: { kind: "CheckFailed", message: `\`${nameOf(file)}\` is not a valid workflow.` } };
      const planned = steps.map((each) => planStep(project, workflow, each, request));
      for (const [trigger, payload] of request.triggers ?? []) {
        const problem = payloadProblem(planned, trigger, payload);
        if (problem) throw new UsageProblem(problem);
      }
      const given = [...(sources ?? [])].map(([name, source]) => {
        return [
          name,
          givenInput(planned[0] as PlannedStep, name, source, resultTypeIn(project, source), inputs?.get(name)),
        ] as const;
      });
      return { ...base, kind: "workflow", file, hash, steps: planned, given: sources && new Map(given) };
    },
  });
}

function decisionsOf(workflow: Workflow, { approved = [], triggers, mode, inputs }: WorkflowRunRequest): Entry[] {
  // Only a host that runs one step on inputs of its own can know what was approved.
  if (mode === "live" && approved.length > 0 && !inputs) {
    const fact = "A live run takes no approval in advance, since nobody has seen what its steps will give";
    throw new UsageProblem(`${fact}. Run it without \`--approve\`, and approve when it reaches the gate.`);
  }
  const entries: Entry[] = [];
  for (const id of approved) {
    requireStep(workflow, id, "approval_gate");
    entries.push({ kind: "decision", step: id, approval: { granted: true, approver: "--approve" } });
  }
  for (const [id, payload] of triggers ?? []) {
    requireStep(workflow, id, "external_trigger");
    entries.push({ kind: "payload", step: id, payload });
  }
  return entries;
}

function stepsToRun(workflow: Workflow, { step, inputs, mode, approved }: WorkflowRunRequest): readonly Step[] {
  if (step === undefined) return workflow.order;
  const target = requireStep(workflow, step);
  const needed = new Set([target]);
  for (const each of needed) for (const earlier of workflow.dependenciesOf(each)) needed.add(earlier);
  const before = [...needed].slice(1);
  const gate = before.find(({ id, kind }) => kind === "approval_gate" && !approved?.includes(id));
  if (mode === "live" && inputs && gate) {
    const fact = `The step \`${step}\` is behind the gate \`${gate.id}\``;
    throw new UsageProblem(`${fact}, so it runs live only if \`approved\` names that gate.`);
  }
  if (mode === "live" && !inputs && before[0]) {
    const fact = `The step \`${step}\` depends on \`${before[0].id}\`, so it cannot run live alone`;
    throw new UsageProblem(`${fact}. Run the whole workflow live, or this step without \`--live\`.`);
  }
  return inputs ? [target] : workflow.order.filter((each) => needed.has(each));
}

function resultTypeIn(project: Project, step: Step): ValueType {
  if (step.kind === "source") return entryTypeOf(programOf(project, (step.source as PathName).file, false)).result;
  return step.kind === "external_trigger" ? STRING : { kind: "map", value: STRING };
}

function requireStep(workflow: Workflow, id: string, kind?: Step["kind"]): Step {
  const step = workflow.stepNamed(id);
  if (step && (kind === undefined || step.kind === kind)) return step;
  const noun = KIND_NAMES[kind ?? "source"];
  const ids = workflow.steps.filter((each) => kind === undefined || each.kind === kind).map((each) => each.id);
  const near = closestName(id, ids);
  const listed = quotedList(ids.length > 10 ? [...ids.slice(0, 9), "…"] : ids, "and");
  const help = didYouMean(near) ?? (ids.length > 0 ? `Its ${noun}s are ${listed}.` : `It has no ${noun}s.`);
  throw new UsageProblem(`The workflow has no ${noun} \`${id}\`. ${help}`);
}

function planStep(project: Project, workflow: Workflow, step: Step, request: WorkflowRunRequest): PlannedStep {
  const { id } = step;
  const isPassed = request.step !== undefined && request.step !== id;
  const base = {
    id,
    location: step.idLocation,
    dependencies: workflow.dependenciesOf(step).map((dependency) => dependency.id),
    inputs: new Map(step.inputs.map((input) => [input.name.text, input.step.text])),
    reads: readsOf(project, workflow, step),
  };
  switch (step.kind) {
    case "source": {
      const { kind, listed, timeoutMs, retry, maxCalls, maxTokens } = step;
      const program = programOf(project, (step.source as PathName).file, request.debug === true);
      const capabilities = step.capabilities.map(({ text }) => text);
      const parameters = new Map(
        parametersOf(project, workflow, step).flatMap(({ name, source, takes }, index) =>
          source ? [[name, { source: source.id, takes, location: inputLocation(program, index) }] as const] : [],
        ),
      );
      const mayErr = resultTypeOf(project, step).kind === "result";
      const isErrTaken = mayErr && stepsTakenWhole(project, workflow.file).has(id);
      return {
        kind,
        program,
        parameters,
        isErrTaken,
        listed,
        capabilities,
        timeoutMs,
        retry,
        maxCalls,
        maxTokens,
        ...base,
      };
    }
    case "approval_gate": {
      const confidence = step.confidenceGate && planConfidence(project, step.confidenceGate);
      return { ...base, kind: step.kind, role: step.requiredRole, condition: step.condition, confidence, isPassed };
    }
    case "external_trigger":
      return { ...base, kind: step.kind, description: step.description, isPassed };
  }
}

function readsOf(project: Project, workflow: Workflow, step: Step): string[] | undefined {
  if (step.kind !== "source") return step.kind === "approval_gate" ? undefined : [];
  const source = (step.source as PathName).file;
  const readsByName = programOf(project, source, false).effects.some(
    ({ capability, origin }) => capability === "step.input" && origin !== "parameter",
  );
  const { names = [], isAnyComputed } = readsByName ? inputNamesIn(programOfMain(project, source)) : {};
  if (isAnyComputed) return undefined;
  const read = [
    ...step.inputs.map(({ name }) => name.text),
    ...parametersOf(project, workflow, step).map(({ name }) => name),
    ...names.map(({ literal }) => literal.value),
  ];
  const sourceOf = (name: string) => step.inputs.find((input) => input.name.text === name)?.step.text ?? name;
  return [...new Set(read.map(sourceOf))];
}

function planConfidence(
  project: Project,
  { sourceStep, calibration, alphaPermille }: ConfidenceGate,
): PlannedConfidence {
  const examples = project.calibration(calibration.file)?.examples ?? [];
  return {
    sourceStep: sourceStep.text,
    file: calibration.file,
    alphaPermille,
    thresholdPermille: thresholdOf(examples, alphaPermille),
    exampleCount: examples.length,
    calibrationText: savedText(project, calibration.file),
  };
}

/** With its byte order mark, since hashes and evidence are of the file as it is saved. */
export function savedText(project: Project, file: FileId): string {
  const content = project.content(file);
  return content.kind === "text" ? (content.hasBom ? "\uFEFF" : "") + content.text : "";
}

import { BYTE_ORDER_MARK } from "../../host/decode-text";
import type { FileId } from "../../language/location";
import { closestName } from "../../language/suggest";
import { hasErrors } from "../../project/json/document";
import { folderOf, nameOf } from "../../project/paths";
import type { Project } from "../../project/project";
import { UsageProblem } from "../../project/usage-problem";
import { listOf } from "../../project/wording";
import { canonicalDefinition } from "../../project/workflows/canonical";
import type { ConfidenceGate, PathName, Step, Workflow } from "../../project/workflows/workflow";
import type { Checker } from "../../rules/checker";
import type { PlannedConfidence, PlannedStep, WorkflowPlan } from "../plan";
import { sha256 } from "../sha256";
import { thresholdOf } from "../workflow/confidence";
import { runId } from "../workflow/run-id";
import { prepare, programOf, requireReadable } from "./prepare";
import type { PreparedRun, RunRequest } from "./prepared-run";

export interface WorkflowRunRequest extends RunRequest {
  /** The `workflow.json`. */
  readonly workflow: FileId;
  /** Runs this step alone, after those that it depends on. */
  readonly step?: string | undefined;
  readonly approved?: readonly string[];
  /** From a trigger's id to its payload, as JSON text. */
  readonly triggers?: ReadonlyMap<string, string>;
}

export type PreparedWorkflowRun = PreparedRun<WorkflowPlan> & {
  readonly name: string;
  readonly step: string | undefined;
  /** The reference's `workflow_hash`. */
  readonly hash: string;
  /** The id of a run that has no earlier one on record. */
  readonly firstRunId: string;
  /** The file as it is saved. */
  readonly text: string;
};

const KIND_NAMES = { source: "step", approval_gate: "gate", external_trigger: "trigger" };

/** Throws a `UsageProblem` for a file or a chosen policy that cannot be read, and for a request that names no step. */
export function planWorkflowRun(project: Project, checker: Checker, request: WorkflowRunRequest): PreparedWorkflowRun {
  const { workflow: file, step } = request;
  requireReadable(project, file);
  const workflow = project.workflow(file);
  // In a broken file a name may only seem unknown, and the file's own errors say more.
  const isSound = workflow !== undefined && !hasErrors(workflow.problems);
  const steps = isSound ? stepsToRun(workflow, request) : [];
  const prepared = prepare<WorkflowPlan>(project, checker, request, {
    file,
    steps: step === undefined ? undefined : steps.map(({ id }) => id),
    isWholeWorkflow: step === undefined,
    plan(base) {
      if (isSound)
        return { ...base, kind: "workflow", steps: steps.map((each) => planStep(project, workflow, each, request)) };
      return { refusal: { kind: "CheckFailed", message: `\`${nameOf(file)}\` is not a valid workflow.` } };
    },
  });
  const text = savedText(project, file);
  const hash = sha256(isSound ? canonicalDefinition(workflow) : text);
  return { ...prepared, name: workflow?.name ?? nameOf(folderOf(file)), step, hash, firstRunId: runId(hash, 0), text };
}

function stepsToRun(workflow: Workflow, request: WorkflowRunRequest): readonly Step[] {
  for (const id of request.approved ?? []) requireStep(workflow, id, "approval_gate");
  for (const [id, payload] of request.triggers ?? []) {
    requireStep(workflow, id, "external_trigger");
    try {
      JSON.parse(payload);
    } catch (error) {
      throw new UsageProblem(`The payload for the trigger \`${id}\` is not JSON: ${(error as Error).message}`);
    }
  }
  if (request.step === undefined) return workflow.order;

  const target = requireStep(workflow, request.step);
  const [dependency] = workflow.dependenciesOf(target);
  if (dependency && request.mode === "live") {
    const fact = `The step \`${target.id}\` depends on \`${dependency.id}\`, so it cannot run live alone`;
    throw new UsageProblem(`${fact}. Run the whole workflow live, or this step without \`--live\`.`);
  }
  const needed = new Set([target]);
  for (const each of needed) for (const earlier of workflow.dependenciesOf(each)) needed.add(earlier);
  return workflow.order.filter((each) => needed.has(each));
}

function requireStep(workflow: Workflow, id: string, kind?: Step["kind"]): Step {
  const step = workflow.stepNamed(id);
  if (step && (kind === undefined || step.kind === kind)) return step;
  const noun = KIND_NAMES[kind ?? "source"];
  const ids = workflow.steps.filter((each) => kind === undefined || each.kind === kind).map((each) => each.id);
  const near = closestName(id, ids);
  const listed = listOf(ids.length > 10 ? [...ids.slice(0, 9), "…"] : ids, "and");
  const help = near
    ? `Did you mean \`${near}\`?`
    : ids.length > 0
      ? `Its ${noun}s are ${listed}.`
      : `It has no ${noun}s.`;
  throw new UsageProblem(`The workflow has no ${noun} \`${id}\`. ${help}`);
}

function planStep(project: Project, workflow: Workflow, step: Step, request: WorkflowRunRequest): PlannedStep {
  const { id } = step;
  const isBeforeTarget = request.step !== undefined && request.step !== id;
  const base = {
    id,
    location: step.idLocation,
    dependencies: workflow.dependenciesOf(step).map((dependency) => dependency.id),
    inputs: new Map(step.inputs.map((input) => [input.name.text, input.step.text])),
  };
  switch (step.kind) {
    case "source": {
      const { kind, listed, timeoutMs, retry, maxCalls } = step;
      const program = programOf(project, (step.source as PathName).file, request.debug === true && request.step === id);
      const capabilities = step.capabilities.map(({ text }) => text);
      return { ...base, kind, program, listed, capabilities, timeoutMs, retry, maxCalls };
    }
    case "approval_gate": {
      const confidence = step.confidenceGate && planConfidence(project, step.confidenceGate);
      const decision = request.approved?.includes(id) ? "approved" : isBeforeTarget ? "passed" : undefined;
      return { ...base, kind: step.kind, role: step.requiredRole, condition: step.condition, confidence, decision };
    }
    case "external_trigger":
      return { ...base, kind: step.kind, payload: request.triggers?.get(id), isPassed: isBeforeTarget };
  }
}

function planConfidence(
  project: Project,
  { sourceStep, calibration, alphaPermille }: ConfidenceGate,
): PlannedConfidence {
  const examples = project.calibration(calibration.file)?.examples ?? [];
  return {
    sourceStep: sourceStep.text,
    alphaPermille,
    thresholdPermille: thresholdOf(examples, alphaPermille),
    exampleCount: examples.length,
    calibrationText: savedText(project, calibration.file),
  };
}

function savedText(project: Project, file: FileId): string {
  const content = project.content(file);
  return content.kind === "text" ? (content.hasBom ? BYTE_ORDER_MARK : "") + content.text : "";
}

import type { CapabilityName } from "../../capabilities/capabilities";
import { namesIn } from "../../capabilities/capability-set";
import type { Project } from "../project";
import type { Step, Workflow } from "../workflows/workflow";
import { needsOfStep, sourceOf } from "./needs";
import { programOfMain } from "./programs";
import { describeTouch, reachOf } from "./reach";
import { judgePolicy, RunVerdicts, type Verdict } from "./verdict";

export interface JudgedWorkflow {
  readonly steps: readonly JudgedStep[];
  /** Every dependency, however it is written. */
  readonly edges: readonly { readonly from: string; readonly to: string }[];
}

export interface JudgedStep {
  readonly step: Step;
  /** The capabilities that the step lists or needs. */
  readonly capabilities: readonly JudgedCapability[];
  /** A sentence, if it may need more than can be told. */
  readonly problem: string | undefined;
}

export interface JudgedCapability {
  readonly name: CapabilityName;
  readonly verdict: Verdict;
  /** What its calls can touch, in a few words each. */
  readonly reach: readonly string[];
}

/** Each step with what the gateway would say to it. */
export function judgeWorkflow(project: Project, workflow: Workflow): JudgedWorkflow {
  return {
    steps: workflow.steps.map((step) => judgeStep(project, workflow, step)),
    edges: workflow.steps.flatMap((step) => workflow.dependenciesOf(step).map(({ id }) => ({ from: id, to: step.id }))),
  };
}

export function judgeStep(project: Project, workflow: Workflow, step: Step): JudgedStep {
  const source = sourceOf(step);
  const use = step.kind === "source" ? { workflow, step } : undefined;
  const verdicts = source && new RunVerdicts(project, { file: workflow.file, source, use });
  const touches = source ? reachOf(project, source) : [];
  const capabilities = namesIn(step.listed | needsOfStep(project, step)).map((name) => ({
    name,
    verdict: verdicts?.onCapability(name) ?? judgePolicy(project.policyFor(workflow.file), name),
    reach: touches.flatMap((touch) => (touch.capability === name && describeTouch(touch)) || []),
  }));
  return { step, capabilities, problem: use && problemOf(project, step) };
}

function problemOf(project: Project, step: Step): string | undefined {
  const source = sourceOf(step);
  if (!source || !project.module(source)) return "Its source is missing or cannot be read.";
  const { functions } = programOfMain(project, source);
  if (functions.length === 0) return "Its source has no main function.";
  return functions.some(({ checked }) => checked.mayHaveHiddenUses) ? "Errors in its code may hide calls." : undefined;
}

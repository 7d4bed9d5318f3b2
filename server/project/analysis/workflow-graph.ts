import type { CapabilityName } from "../../capabilities/capabilities";
import { hasCapability, namesIn } from "../../capabilities/capability-set";
import type { Project } from "../project";
import type { Step, Workflow } from "../workflows/workflow";
import { needsOfStep } from "./needs";
import { judge, type Verdict } from "./verdict";

export interface WorkflowGraph {
  readonly steps: readonly { readonly step: Step; readonly capabilities: readonly JudgedCapability[] }[];
  /** Every dependency, however it is written. */
  readonly edges: readonly { readonly from: string; readonly to: string }[];
}

export interface JudgedCapability {
  readonly name: CapabilityName;
  readonly verdict: Verdict;
}

/** Each step with what it lists or needs, and what the gateway would say to it. */
export function workflowGraph(project: Project, workflow: Workflow): WorkflowGraph {
  const inForce = project.policyFor(workflow.file);
  const judgeFor = (step: Step, name: CapabilityName): Verdict =>
    hasCapability(step.listed, name)
      ? judge(inForce, name)
      : { kind: "denied", reason: `The step needs \`${name}\` but does not list it.` };
  return {
    steps: workflow.steps.map((step) => ({
      step,
      capabilities: namesIn(step.listed | needsOfStep(project, step)).map((name) => ({
        name,
        verdict: judgeFor(step, name),
      })),
    })),
    edges: workflow.steps.flatMap((step) => workflow.dependenciesOf(step).map(({ id }) => ({ from: id, to: step.id }))),
  };
}

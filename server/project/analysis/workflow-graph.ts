import type { CapabilityName } from "../../capabilities/capabilities";
import { hasCapability, namesIn } from "../../capabilities/capability-set";
import { directNeeds } from "../../language/call-graph";
import type { FileId } from "../../language/location";
import type { Project } from "../project";
import type { Step, Workflow } from "../workflows/workflow";
import { needsOfStep, reachOfMain, sourceOf } from "./needs";
import { perProject } from "./per-project";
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
  function judgeFor(step: Step, name: CapabilityName): Verdict {
    const source = sourceOf(step);
    const lacking = source && firstToLack(project, source).get(name);
    if (lacking)
      return { kind: "denied", reason: `The function \`${lacking}\` needs \`${name}\` but does not declare it.` };
    return hasCapability(step.listed, name)
      ? judge(inForce, name)
      : { kind: "denied", reason: `The step needs \`${name}\` but does not list it.` };
  }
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

/** For each capability, the function nearest to `main` that uses it without declaring it. */
const firstToLack: (project: Project, source: FileId) => ReadonlyMap<CapabilityName, string> = perProject(
  (project, source) => {
    const lacking = new Map<CapabilityName, string>();
    for (const { checked } of reachOfMain(project, source).toReversed()) {
      const { declared, name } = checked.signature;
      for (const each of namesIn(directNeeds(checked) & ~declared)) lacking.set(each, name);
    }
    return lacking;
  },
);

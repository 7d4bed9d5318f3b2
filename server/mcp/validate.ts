import { policyErrors } from "../project/analysis/policy-validation";
import { workflowGraph } from "../project/analysis/workflow-graph";
import type { ProblemCause } from "../project/json/document";
import type { PolicyFile } from "../project/policies/policy-file";
import type { Workflow } from "../project/workflows/workflow";
import { createChecker } from "../rules/checker";
import { type Answer, failure } from "./answer";
import { GIVEN_POLICY, GIVEN_WORKFLOW, givenProject } from "./given-project";

/** The causes that the reference's validator names. For it, every other one is a failure to parse. */
const VALIDATION_KINDS: Partial<Record<ProblemCause, string>> = {
  empty: "MissingField",
  "unknown-step": "UnknownStep",
  "unknown-input": "UnknownInput",
  "confidence-gate": "InvalidConfidenceGate",
  "duplicate-edge": "DuplicateEdge",
  cycle: "CycleDetected",
};

/** Only the text is given, so the steps' sources are not judged. */
export function validateWorkflow(text: string): Answer {
  const project = givenProject(new Map([[GIVEN_WORKFLOW, text]]));
  const workflow = project.workflow(GIVEN_WORKFLOW) as Workflow;
  const problems = workflow.problems.filter(({ severity }) => severity === "error");
  const unparsable = problems.find(({ cause }) => !VALIDATION_KINDS[cause]);
  if (unparsable) return failure("parse_error", unparsable.message);
  const errors = [
    ...problems.map(({ cause, message, path }) => ({
      kind: cause === "empty" && path?.join() === "steps" ? "EmptyWorkflow" : VALIDATION_KINDS[cause],
      message,
    })),
    ...createChecker(project)
      .findingsIn(GIVEN_WORKFLOW)
      .filter(({ rule }) => rule === "unknown-capability")
      .map(({ message }) => ({ kind: "InvalidCapability", message })),
  ];
  if (errors.length > 0) return { success: false, error_kind: "validation_error", errors };
  return {
    success: true,
    workflow_name: workflow.name,
    workflow_version: workflow.version,
    steps_count: workflow.steps.length,
    edges_count: workflow.isSequence ? workflowGraph(project, workflow).edges.length : workflow.edges.length,
    execution_order: workflow.order.map(({ id }) => id),
  };
}

export function validatePolicy(text: string): Answer {
  const project = givenProject(new Map([[GIVEN_POLICY, text]]));
  const errors = policyErrors(project.policyFile(GIVEN_POLICY) as PolicyFile);
  return { success: true, ok: errors.length === 0, schema_version: 1, ...(errors.length > 0 && { errors }) };
}

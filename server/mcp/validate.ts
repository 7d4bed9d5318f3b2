import { messageOf } from "../../grammar/explanation";
import { policyErrors } from "../project/analysis/policy-validation";
import { workflowGraph } from "../project/analysis/workflow-graph";
import type { ProblemKind } from "../project/json/document";
import type { PolicyFile } from "../project/policies/policy-file";
import type { Workflow } from "../project/workflows/workflow";
import { createChecker } from "../rules/checker";
import { type Answer, failure } from "./answer";
import { GIVEN_POLICY, GIVEN_WORKFLOW, givenProject } from "./given-project";

/** The kinds of problem that the reference's validator names. For it, every other one is a failure to parse. */
const VALIDATION_KINDS: Partial<Record<ProblemKind, string>> = {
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
  const unparsable = problems.find(({ kind }) => !VALIDATION_KINDS[kind]);
  if (unparsable) return failure("parse_error", messageOf(unparsable));
  const errors = [
    ...problems.map((problem) => ({
      kind:
        problem.kind === "empty" && problem.path?.join() === "steps" ? "EmptyWorkflow" : VALIDATION_KINDS[problem.kind],
      message: messageOf(problem),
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

import type { Project } from "../project/project";
import type { FileRunReport, WorkflowRunReport } from "../protocol/run-report";
import type { Checker } from "../rules/checker";
import type { Executor, RunHooks } from "./hooks";
import { failedRun, type RunOutcome } from "./outcome";
import { type FileRunRequest, planFileRun } from "./planning/plan-file-run";
import { planWorkflowRun, type WorkflowRunRequest } from "./planning/plan-workflow-run";
import type { PreparedRun } from "./planning/prepared-run";
import { fileRunReport, type ReportStyle, workflowRunReport } from "./report";

interface Runner<Json> extends ReportStyle<Json> {
  readonly project: Project;
  readonly checker: Checker;
  readonly execute: Executor;
}

/** From a request to its report. Rejects only with a `UsageProblem`. */
export async function runFile<Json>(
  runner: Runner<Json>,
  request: FileRunRequest,
  hooks: RunHooks = {},
): Promise<FileRunReport<Json>> {
  const run = planFileRun(runner.project, runner.checker, request);
  return fileRunReport(run, await outcomeOf(run, runner.execute, hooks), runner);
}

export async function runWorkflow<Json>(
  runner: Runner<Json>,
  request: WorkflowRunRequest,
  hooks: RunHooks = {},
): Promise<WorkflowRunReport<Json>> {
  const run = planWorkflowRun(runner.project, runner.checker, request);
  return workflowRunReport(run, await outcomeOf(run, runner.execute, hooks), runner);
}

async function outcomeOf(run: PreparedRun, execute: Executor, hooks: RunHooks): Promise<RunOutcome> {
  return run.plan ? execute(run.plan, hooks) : failedRun(run.refusal);
}

// The one way to plan and to run. The command line, the editor, the debugger, MCP and the library all come through here.
import type { FileId, Location } from "../language/location";
import { sourceText } from "../project/source-text";
import type { LocationJson } from "../protocol/diagnostics";
import type { FileRunReport, WorkflowRunReport } from "../protocol/run-report";
import { locationFromJson } from "../rules/diagnostics-json";
import type { LiveOptions } from "../run/live/live-effects";
import type { FilePlan, RunPlan, WorkflowPlan } from "../run/plan";
import { planWorkflow, type WorkflowRunRequest } from "../run/planning/plan-workflow";
import { type FileRunRequest, type PreparedRun, planFile } from "../run/planning/prepare-run";
import type { Verification } from "../run/records/verify-bundle";
import { readReportJson } from "../run/reporter";
import { executeRun, type RunOptions, recordsOf } from "./execute-run";
import { openedWorkflow, type Workspace } from "./workspace";

export type {
  Detail,
  LocalHooks,
  RunHooks,
  StepProgress,
  TriggerQuestion,
} from "../run/hooks";
export type { FilePlan, PlannedSourceStep, RunMode, RunPlan, WorkflowPlan } from "../run/plan";
export type { FileRunRequest, LiveOptions, PreparedRun, RunOptions, Verification, WorkflowRunRequest };

export interface StepRunRequest extends WorkflowRunRequest {
  readonly step: string;
}

type ReportOf<Plan, Json> = Plan extends FilePlan ? FileRunReport<Json> : WorkflowRunReport<Json>;

/**
 * A failed or refused run is a report. Only a request that cannot work throws, with a `UsageProblem`, and then nothing
 * has run. Plan and execute apart to show the findings first, or to look into the plan as a debugger does.
 */
export interface Runs {
  /** The `workflow.json` that the engine was opened on, by its folder or its name. */
  openedWorkflow(): FileId;
  planFile(request: FileRunRequest): PreparedRun<FilePlan>;
  planWorkflow(request: WorkflowRunRequest): PreparedRun<WorkflowPlan>;
  execute<Plan extends RunPlan, Json = unknown>(
    run: PreparedRun<Plan>,
    options?: RunOptions<Json>,
  ): Promise<ReportOf<Plan, Json>>;

  runFile<Json = unknown>(request: FileRunRequest, options?: RunOptions<Json>): Promise<FileRunReport<Json>>;
  runWorkflow<Json = unknown>(
    request: WorkflowRunRequest,
    options?: RunOptions<Json>,
  ): Promise<WorkflowRunReport<Json>>;
  /** Its report also has each `plain_result`, which is what `inputs` takes for a later step. */
  runStep<Json = unknown>(request: StepRunRequest, options?: RunOptions<Json>): Promise<WorkflowRunReport<Json>>;

  /** Turns a place in a run's report back into offsets, in the text that ran. */
  locationOf(run: PreparedRun, place: LocationJson): Location | undefined;
  verifyEvidence(folder: string, expectedHash?: string): Promise<Verification>;
}

export function createRuns(workspace: Workspace): Runs {
  const { host } = workspace;
  const runs: Runs = {
    openedWorkflow: () => openedWorkflow(workspace).file,
    planFile: (request) => planFile(workspace, request),
    planWorkflow: (request) => planWorkflow(workspace, request),
    async execute<Plan extends RunPlan, Json>(run: PreparedRun<Plan>, options: RunOptions<Json> = {}) {
      const report = await executeRun(workspace, run, options);
      return readReportJson(report, options.readJson ?? JSON.parse) as ReportOf<Plan, Json>;
    },
    runFile: async (request, options) => runs.execute(runs.planFile(request), options),
    runWorkflow: async (request, options) => runs.execute(runs.planWorkflow(request), options),
    runStep: (request, options) =>
      runs.runWorkflow(request, { ...options, detail: { hasPlainResult: true, ...options?.detail } }),
    locationOf,
    verifyEvidence: async (folder, hash) => (await recordsOf(host)).verifyBundle(folder, hash),
  };
  return runs;
}

function locationOf({ basis }: PreparedRun, place: LocationJson): Location | undefined {
  for (const [file, { name, text }] of basis.files) {
    if (name === place.file) return locationFromJson(file, sourceText(text), place);
  }
  return undefined;
}

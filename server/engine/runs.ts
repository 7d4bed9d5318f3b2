// The one way to plan and to run. The command line, the editor, the debugger, MCP and the library all come through here.
import type { FileId, Location } from "../language/location";
import { childOf, folderOf } from "../project/paths";
import { sourceText } from "../project/source-text";
import { UsageProblem } from "../project/usage-problem";
import type { LocationJson } from "../protocol/diagnostics";
import type { FileRunReport, RunReport, WorkflowRunReport } from "../protocol/run-report";
import { placeText } from "../protocol/run-text";
import { executePlan } from "../run/execute-plan";
import type { EngineHooks, LocalHooks } from "../run/hooks";
import type { LiveOptions } from "../run/live/live-effects";
import type { FilePlan, RunPlan, WorkflowPlan } from "../run/plan";
import { planWorkflow, type WorkflowRunRequest } from "../run/planning/plan-workflow";
import { type FileRunRequest, type PreparedRun, planFile } from "../run/planning/prepare-run";
import type { Records } from "../run/records/index";
import type { Verification } from "../run/records/verify-bundle";
import { failedReport, Reporter, readReportJson } from "../run/reporter";
import type { RunState } from "../run/state";
import type { Host } from "./host";
import { openedWorkflow, type Workspace } from "./workspace";

export type {
  Detail,
  GateAnswer,
  GateQuestion,
  LocalHooks,
  RunHooks,
  StepProgress,
  TriggerQuestion,
} from "../run/hooks";
export type { FilePlan, PlannedSourceStep, RunMode, RunPlan, WorkflowPlan } from "../run/plan";
export type { FileRunRequest, LiveOptions, PreparedRun, Verification, WorkflowRunRequest };

export interface RunOptions<Json = unknown> extends LocalHooks {
  /** Turns each tagged value of the report from text into what the caller wants. By default `JSON.parse`. */
  readJson?(text: string): Json;
  /** Told once nothing can refuse the run any more. */
  onStart?(): void;
  /** The handlers of a live run. */
  readonly live?: LiveOptions | undefined;
  /** For a file: the event log that a replay reads, and that any other run writes. */
  readonly eventLog?: string | undefined;
  /** For a workflow: the folder that gets its evidence bundle, or true for `evidence` beside the workflow. */
  readonly evidence?: string | boolean | undefined;
}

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
      const { plan, basis, refusal } = run;
      const report = refusal ? failedReport(basis, refusal) : await execute(workspace, plan, run, options);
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

/** Sets up the handlers of a live run, and takes them down however it ends. */
async function execute(
  workspace: Workspace,
  plan: RunPlan,
  { state, basis, unrooted }: PreparedRun,
  options: RunOptions,
): Promise<RunReport<string>> {
  const live = plan.mode === "live" ? workspace.host.liveEffects?.(plan, options.live ?? {}) : undefined;
  const effects = await live?.catch((error) => {
    if (!(error instanceof UsageProblem) || !error.location) throw error;
    const place = placeText(new Reporter(plan.basis).location(error.location));
    throw new UsageProblem(`${place}: ${error.message}`, error.location);
  });
  const hooks = { isResponsive: effects !== undefined || options.signal !== undefined, ...options, effects };
  const close = async (): Promise<string[]> =>
    (await effects?.close?.().catch((error) => [`The handlers did not close: ${error}`])) ?? [];
  const refusing = unrooted.filter(({ denied }) => denied & ~(effects?.own ?? 0));
  if (refusing[0]) {
    await close();
    const findings = refusing.map(({ rule, message, location }) => ({ rule, message, location }));
    return failedReport({ ...basis, summary: { ...basis.summary, findings } }, refusing[0].failure);
  }
  const report = await executeOnRecord(workspace, plan, state, hooks).catch(async (error) => {
    await close();
    throw error;
  });
  return { ...report, notes: [...report.notes, ...(await close())] };
}

async function executeOnRecord(
  { host, nameFile }: Workspace,
  plan: RunPlan,
  state: RunState,
  options: RunOptions & EngineHooks,
): Promise<RunReport<string>> {
  const { eventLog, evidence } = options;
  const run = (hooks: EngineHooks): Promise<RunReport<string>> => {
    options.onStart?.();
    return executePlan(host, plan, state, hooks);
  };
  if (plan.kind === "workflow" && evidence) {
    const folder = evidence === true ? childOf(folderOf(plan.file), "evidence") : host.resolve(evidence);
    const bundle = (await recordsOf(host)).openBundle(folder, evidence === true ? nameFile(folder) : evidence, plan);
    return bundle.seal((await run(bundle.watch(options))) as WorkflowRunReport<string>);
  }
  if (plan.kind === "file" && eventLog !== undefined) {
    const records = await recordsOf(host);
    if (plan.mode === "replay") {
      const { replay } = await import("../run/replay");
      return replay(eventLog, records.readLogFile, (effects) => run({ ...options, effects }));
    }
    const file = records.createLogFile(eventLog, plan.mode);
    const report = await run({ ...options, record: file.append }).finally(file.close);
    return { ...report, notes: [...report.notes, `The event log is in \`${eventLog}\`.`] };
  }
  if (!host.execute || plan.mode !== "demo" || options.executeProgram) return run(options);
  options.onStart?.();
  return host.execute(plan, state, options);
}

async function recordsOf({ records }: Host): Promise<Records> {
  if (!records) throw new UsageProblem("Runs cannot be recorded or read here.");
  return records();
}

function locationOf({ basis }: PreparedRun, place: LocationJson): Location | undefined {
  for (const [file, { name, text }] of basis.files) {
    if (name !== place.file) continue;
    const { offsetAt } = sourceText(text);
    const start = offsetAt({ line: place.line - 1, character: place.col - 1 });
    return { file, start, end: offsetAt({ line: place.end_line - 1, character: place.end_col - 1 }) };
  }
  return undefined;
}

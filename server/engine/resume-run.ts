import type { CapabilityName } from "../capabilities/capabilities";
import { describeFlowRule, splitEnd } from "../capabilities/flow-rules";
import type { FileId } from "../language/location";
import { showType } from "../language/show";
import { sourceOf } from "../project/analysis/needs";
import { childOf, isInside, resolvePath } from "../project/paths";
import { UsageProblem } from "../project/usage-problem";
import type { WorkflowRunReport } from "../protocol/run-report";
import { filesBehind } from "../rules/findings-behind";
import type { Resolution } from "../run/hooks";
import { Journal } from "../run/journal";
import type { PlannedStep, RunMode, WorkflowPlan } from "../run/plan";
import { planWorkflow } from "../run/planning/plan-workflow";
import type { PreparedRun } from "../run/planning/prepare-run";
import {
  changedSources,
  describeChange,
  keepSources,
  requireUnchanged,
  sourcesOfRun,
} from "../run/planning/run-sources";
import { failedReport } from "../run/reporter";
import { restoreType, toStoredJson } from "../run/stored-values";
import { firstInDoubt } from "../run/workflow/going-on";
import { readEnding } from "../run/workflow/stored-report";
import { decodeJson } from "../vm/convert/json";
import type { FunctionValueType } from "../vm/value-type";
import { encode } from "../vm/values/text";
import { ValueError } from "../vm/values/value";
import { beginSession, executeSession, type RunOptions, sealed, withEffects } from "./execute-run";
import {
  bundleFolderOf,
  isEnded,
  record,
  reopenBundle,
  reportOf,
  type Stored,
  storedWorkspace,
} from "./open-stored-run";
import { openWorkspace, type Workspace } from "./workspace";

export interface ResumeRequest {
  readonly mode: RunMode;
  /** What a policy file would hold. Any other policy is the one that the engine was opened with. */
  readonly policy?: object | undefined;
  readonly maxSteps?: number | undefined;
  /** Where the workflow is now, if it has moved. */
  readonly workflowDir?: string | undefined;
  /** A folder that must hold the workflow. */
  readonly within?: string | undefined;
  readonly acceptChanges?: boolean | undefined;
  /** For the first call in doubt: make it again, or go on as if it had given this plain value, as JSON text. */
  readonly repeatCall?: boolean | undefined;
  readonly assumeResult?: string | undefined;
}

export interface ResumeOptions<Json = unknown> extends RunOptions<Json> {
  /** Told of the plan and its findings before anything runs. */
  onPlanned?(prepared: PreparedRun<WorkflowPlan>): void;
}

/** The caller holds the run. */
export async function resume(
  outer: Workspace,
  stored: Stored,
  request: ResumeRequest,
  options: ResumeOptions,
): Promise<WorkflowRunReport<string>> {
  const { host, nameFile } = outer;
  const { start, open, records, data } = stored;
  const policy = request.policy ?? outer.project.options.policy;
  if (start.mode === "demo" && request.mode === "live")
    throw new UsageProblem(
      "This is a demo run, whose answers were made up, so it never becomes live. Start a new run.",
    );
  if (start.mode === "live" && (request.mode !== "live" || policy === undefined))
    throw new UsageProblem("This is a live run, so it goes on only with `--live` and an explicit `--policy`.");
  if (isEnded(stored.journal)) {
    // The process that ended it may have been killed before it had finished.
    if ((stored.journal.state.stop?.status ?? "paused") === "paused") record(outer, stored, []);
    const folder = bundleFolderOf(outer, stored);
    const bundle = folder && !records.isSealed(folder) ? reopenBundle(outer, stored, open.entries) : undefined;
    return sealed(reportOf(outer, stored, options.detail), bundle);
  }

  const folder = request.workflowDir === undefined ? stored.folder : host.resolve(request.workflowDir);
  const file = childOf(folder, start.file);
  if (host.files.kindOf(file) !== "file")
    throw new UsageProblem(
      `The run's workflow \`${nameFile(file)}\` is gone. If it has moved, name its folder with \`--workflow-dir\`.`,
    );
  if (request.within !== undefined && !isInside(file, host.resolve(request.within)))
    throw new UsageProblem(`The run's workflow \`${nameFile(file)}\` is not in the project \`${request.within}\`.`);
  const { state } = stored.journal;
  const workspace = openWorkspace(host, [file], {
    nameFile,
    folders: [resolvePath(folder, state.sources.at(-1)?.root ?? ".")],
  });
  const maxSteps = request.maxSteps ?? state.session?.maxSteps;
  const run = planWorkflow(workspace, {
    workflow: file,
    mode: start.mode,
    policy,
    maxSteps,
    step: start.only ?? undefined,
  });
  const { plan } = run;
  // Code that no longer checks has changed too, and that is the first thing to know.
  if (!request.acceptChanges && !plan) requireUnchanged(workspace, stored.journal, folder);
  const changed = plan && changedSources(stored.journal, sourcesOfRun(workspace, plan), request.acceptChanges === true);
  options.onPlanned?.(run);
  if (!plan) return { ...(failedReport(run.basis, run.refusal) as WorkflowRunReport<string>), run_id: start.id };

  requireCheckedFlows(workspace, { ...stored, folder }, plan, changed !== undefined);
  const resolution = resolutionOf(stored.journal, plan, request);
  // A step that has completed needs no handler, and so no key or database.
  const unfinished = {
    ...plan,
    steps: plan.steps.filter(({ id }) => state.steps.get(id)?.end?.status !== "completed"),
  };
  const report = await withEffects(workspace, run, unfinished, options, bundleFolderOf(outer, stored), (hooks) => {
    const earlierNotes = [...readEnding(stored.journal, state.ending).notes];
    if (changed) earlierNotes.push(describeChange(stored.journal, changed));
    const bundle = reopenBundle(outer, stored, open.entries);
    const journal = new Journal(state, [open.file, bundle ?? []].flat(), open.file);
    if (changed) keepSources(journal, changed);
    beginSession(workspace, plan, journal, options);
    const more = { approver: records.systemUser(), ...hooks, resolution, earlierNotes };
    return executeSession(workspace, plan, journal, more, { bundle, data });
  });
  return { ...report, run_id: start.id };
}

/**
 * `deny_flows` is checked on the code as it is now. A result that other code gave may hold what a rule forbids, where the
 * new code's would not.
 */
function requireCheckedFlows(workspace: Workspace, stored: Stored, plan: WorkflowPlan, hasChanged: boolean): void {
  const { steps, sources } = stored.journal.state;
  const isDone = ({ id }: PlannedStep): boolean => steps.get(id)?.end?.status === "completed";
  const done = plan.steps.filter(isDone);
  const hasTaken = (source: string): boolean =>
    done.some(({ id, kind }) =>
      source === "trigger" ? kind === "external_trigger" : steps.get(id)?.spent.has(source as CapabilityName),
    );
  const mayReach = (sink: string): boolean =>
    plan.steps.some((step) => step.kind === "source" && !isDone(step) && step.capabilities.includes(sink));
  const rule = plan.policy.denyFlows?.find(({ from, to }) => hasTaken(splitEnd(from)[0]) && mayReach(splitEnd(to)[0]));
  if (!rule) return;
  for (const version of [...sources.keys()].slice(0, hasChanged ? undefined : -1)) {
    const before = storedWorkspace(workspace, stored, version);
    const other = done.find(({ id, kind }) => {
      const ranOnIt = kind === "source" && steps.get(id)?.sources === version;
      return ranOnIt && codeOf(before, plan.file, id) !== codeOf(workspace, plan.file, id);
    });
    if (!other) continue;
    const fact = `The step \`${other.id}\` completed on code that has changed since`;
    const harm = `so its result cannot be checked against the policy's rule that denies ${describeFlowRule(rule)}`;
    throw new UsageProblem(`${fact}, ${harm}. Undo the change to that step's code, or start a new run.`);
  }
}

/** All that decides what a step makes of its inputs, as one text. */
function codeOf({ project }: Workspace, workflow: FileId, id: string): string {
  const step = project.workflow(workflow)?.stepNamed(id);
  const files = filesBehind(project, [(step && sourceOf(step)) || []].flat());
  const texts = files.flatMap((file) => (project.roleOf(file) === "source" ? project.text(file).text : []));
  return JSON.stringify([step?.inputs.map((input) => [input.name.text, input.step.text]), texts]);
}

function resolutionOf(journal: Journal, plan: WorkflowPlan, { repeatCall, assumeResult }: ResumeRequest): Resolution {
  if (assumeResult === undefined) return { repeatsCall: repeatCall };
  if (repeatCall) throw new UsageProblem("A call is either repeated or assumed. Pass only one of the two.");
  const { call } = firstInDoubt(journal, plan.steps) ?? {};
  const site = call && journal.state.steps.get(call.step)?.sites[call.site];
  if (!call || !site) throw new UsageProblem("No call is in doubt, so there is no result to assume.");
  const { result } = restoreType(site.type, true) as FunctionValueType;
  try {
    return { assumed: { step: call.step, json: toStoredJson(decodeJson(encode(assumeResult), result)) } };
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    throw new UsageProblem(
      `The result to assume is not the JSON of the \`${showType(result)}\` that \`${site.name}\` gives: ${error.message}.`,
    );
  }
}

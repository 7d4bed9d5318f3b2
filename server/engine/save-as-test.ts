import type { FileId } from "../language/location";
import { SCENARIO_ENDING, TESTS_FOLDER } from "../project/file-names";
import { childOf, folderOf, relativePath } from "../project/paths";
import { UsageProblem } from "../project/usage-problem";
import type { RunReport } from "../protocol/run-report";
import { stepsInOrder } from "../protocol/run-text";
import { valueAt } from "../run/json-text";
import type { Entry } from "../run/state";
import { type Decisions, type Recording, scenarioText } from "../run/testing/record-scenario";
import { createRuns, type PreparedRun } from "./runs";
import type { Workspace } from "./workspace";

/** A scenario for a file that does not exist yet. */
export interface NewScenario {
  readonly file: FileId;
  readonly text: string;
}

/** The plan is as it was, and demo runs repeat exactly, so running it once more tells all that the first run was given. */
export async function scenarioOfRun(workspace: Workspace, run: PreparedRun, report: RunReport): Promise<NewScenario> {
  const { plan, policy } = run;
  if (plan?.kind !== "workflow" || !("step_results" in report) || report.step !== null) {
    throw new UsageProblem("A test is saved from a run of a whole workflow. Run one first.");
  }
  const folder = childOf(folderOf(plan.file), TESTS_FOLDER);
  const steps = stepsInOrder(report);
  const triggers = new Set(plan.steps.flatMap(({ id, kind }) => (kind === "external_trigger" ? id : [])));
  const gates = (granted: boolean) =>
    steps.flatMap(({ step_id, approval }) => (approval?.granted === granted ? step_id : []));
  const payloads = steps.filter(({ step_id, status }) => triggers.has(step_id) && status === "completed");
  const decisions: Decisions = {
    policy: policy.chosenBy !== "option" ? undefined : policy.file ? relativePath(folder, policy.file) : policy.name,
    approve: gates(true),
    reject: gates(false),
    triggers: new Map(payloads.map(({ step_id, result }) => [step_id, String(valueAt(result, "String"))])),
  };
  const entries: Entry[] = [
    ...steps.flatMap(({ step_id: step, approval }): Entry | [] =>
      approval ? { kind: "decision", step, approval } : [],
    ),
    ...[...decisions.triggers].map(([step, payload]): Entry => ({ kind: "payload", step, payload })),
  ];
  const again: RunReport & { readonly recording?: Recording } = await createRuns(workspace).execute(
    { ...run, refusal: undefined, decisions: entries, plan: { ...plan, test: "record" } },
    { detail: { json: "none", maxCalls: 0 } },
  );
  if (
    !again.recording ||
    again.status !== report.status ||
    [report, again].some(({ error }) => error?.kind === "Interrupted")
  ) {
    throw new UsageProblem("That run was stopped before its end, so it cannot be saved as a test.");
  }
  if (!again.recording.isWhole) throw new UsageProblem("That run made too many different calls to save as a test.");

  const name = again.error ? again.error.kind.replace(/\B[A-Z]/g, "-$&").toLowerCase() : again.status;
  const fileAt = (count: number) => childOf(folder, `${name}${count > 1 ? `-${count}` : ""}${SCENARIO_ENDING}`);
  let count = 1;
  while (workspace.project.files.kindOf(fileAt(count))) count += 1;
  return { file: fileAt(count), text: scenarioText(decisions, again, again.recording) };
}

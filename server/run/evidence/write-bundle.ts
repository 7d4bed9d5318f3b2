import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { arch, hostname, platform } from "node:os";
import { dirname, join } from "node:path";
import { version } from "../../../package.json";
import { policyToJson } from "../../capabilities/policy";
import { errorCode, systemReason } from "../../host/system-error";
import { compareUtf8 } from "../../language/lists";
import { UsageProblem } from "../../project/usage-problem";
import type { LocalHooks } from "../hooks";
import { jsonText } from "../json-text";
import type { RunOutcome } from "../outcome";
import type { WorkflowPlan } from "../plan";
import type { PreparedWorkflowRun } from "../planning/plan-workflow-run";
import { sha256 } from "../sha256";
import { runId } from "../workflow/run-id";
import { AuditLog } from "./audit-log";
import { Auditor } from "./auditor";
import { calibrationName, RESERVE_NAME } from "./bundle-files";

const RESERVE_BYTES = 1024 * 1024;
const PRODUCER = `boruna-ax ${version}`;

export interface OpenBundle {
  readonly runId: string;
  readonly folder: string;
  /** The hooks under which the run is put on record. */
  watch(hooks: LocalHooks): LocalHooks;
  /** Seals the bundle, and answers with its hash. */
  finish(outcome: RunOutcome): string;
}

/** Starts a bundle in a new folder before the run, so that nothing runs that could not be recorded. */
export function openBundle(evidenceFolder: string, run: PreparedWorkflowRun, plan: WorkflowPlan): OpenBundle {
  let claimed: string | undefined;
  try {
    const id = claimFolder(evidenceFolder, run.hash);
    claimed = join(evidenceFolder, id);
    return startBundle(id, claimed, run, plan);
  } catch (error) {
    if (claimed) rmSync(claimed, { recursive: true, force: true });
    throw new UsageProblem(`Cannot write evidence to \`${evidenceFolder}\`: ${systemReason(error)}.`);
  }
}

/** Makes the folder of the first free run id, and answers with that id. Of two runs at once, only one gets it. */
function claimFolder(evidenceFolder: string, workflowHash: string): string {
  mkdirSync(evidenceFolder, { recursive: true });
  for (let earlierRuns = 0; ; earlierRuns += 1) {
    const id = runId(workflowHash, earlierRuns);
    try {
      mkdirSync(join(evidenceFolder, id));
      return id;
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    }
  }
}

function startBundle(id: string, folder: string, run: PreparedWorkflowRun, plan: WorkflowPlan): OpenBundle {
  const checksums = new Map<string, string>();
  const write = (name: string, text: string): void => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  const include = (name: string, text: string): void => {
    write(name, text);
    checksums.set(name, sha256(text));
  };
  // The reference's log has no place for these, and demo answers must not pass for real effects.
  const includeRun = (notes: readonly string[]): void =>
    include("run.json", jsonText({ mode: plan.mode, step: run.step ?? null, notes }));
  const freeReserve = (): void => rmSync(join(folder, RESERVE_NAME), { force: true });

  const startedAt = new Date().toISOString();
  const policy = jsonText(policyToJson(plan.policy));
  const hashes = { workflow_hash: sha256(run.text), policy_hash: sha256(policy) };
  const heading = { schema_version: 1, run_id: id, workflow_name: run.name, ...hashes };
  const machine = {
    boruna_version: PRODUCER,
    rust_version: "none",
    os: platform(),
    arch: arch(),
    hostname: hostname(),
  };

  // Some file systems give no room to zeros.
  writeFileSync(join(folder, RESERVE_NAME), randomBytes(RESERVE_BYTES));
  const log = new AuditLog(join(folder, "audit_log.json"));
  log.add({ WorkflowStarted: hashes });
  write("manifest.json", jsonText({ ...heading, started_at: startedAt }));
  include("workflow.json", run.text);
  include("policy.json", policy);
  include("env_fingerprint.json", jsonText(machine));
  includeRun([]);
  for (const step of plan.steps) {
    if (step.kind === "approval_gate" && step.confidence)
      include(calibrationName(step.id), step.confidence.calibrationText);
  }
  const auditor = new Auditor(log, plan, freeReserve);

  const finish = (outcome: RunOutcome): string => {
    freeReserve();
    auditor.finish(outcome);
    checksums.set("audit_log.json", log.close());
    includeRun(outcome.notes);
    const decisions = outcome.steps.flatMap((step) => step.confidence ?? []);
    if (decisions.length > 0) include("confidence_gates.json", jsonText(decisions));

    const completedAt = new Date().toISOString();
    const manifest = {
      ...heading,
      audit_log_hash: log.lastHash,
      file_checksums: new Map([...checksums].sort(([left], [right]) => compareUtf8(left, right))),
      env_fingerprint: machine,
      started_at: startedAt,
      completed_at: completedAt,
      bundle_hash: "",
    };
    const hash = sha256(jsonText(manifest));
    write("manifest.json", jsonText({ ...manifest, bundle_hash: hash }));
    // It comes last: a bundle without it is unfinished.
    const header = { format_version: "1.1", boruna_version: PRODUCER, created_at: completedAt, run_id: id };
    const components = [...checksums.keys(), "manifest.json"].sort(compareUtf8);
    write("bundle.json", jsonText({ ...header, workflow_hash: hashes.workflow_hash, components }));
    return hash;
  };
  return { runId: id, folder, watch: (hooks) => auditor.watch(hooks), finish };
}

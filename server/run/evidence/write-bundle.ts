import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { arch, hostname, platform } from "node:os";
import { dirname, join } from "node:path";
import { version } from "../../../package.json";
import { policyToJson } from "../../capabilities/policy";
import { errorCode, systemReason } from "../../host/system-error";
import { compareUtf8 } from "../../project/order";
import { jsonText } from "../json-text";
import type { RunOutcome } from "../outcome";
import type { WorkflowPlan } from "../plan";
import type { PreparedWorkflowRun } from "../planning/plan-workflow-run";
import { sha256 } from "../sha256";
import { UsageProblem } from "../usage-problem";
import { runId } from "../workflow/run-id";
import { auditLog, FIRST_HASH } from "./audit-log";
import { calibrationName } from "./bundle-files";

/** Held during the run and freed for the bundle, so that a run that fills the disk is still put on record. */
const RESERVE = { name: "reserved-space", bytes: 1024 * 1024 };

export interface OpenBundle {
  readonly runId: string;
  readonly folder: string;
  /** Writes the bundle, and answers with its hash. The outcome must have all its calls. */
  finish(outcome: RunOutcome): string;
}

/** Takes a new folder before the run, so that nothing runs that could not be recorded. */
export function openBundle(evidenceFolder: string, run: PreparedWorkflowRun, plan: WorkflowPlan): OpenBundle {
  const startedAt = new Date().toISOString();
  const { id, folder } = claimFolder(evidenceFolder, run.hash);
  return {
    runId: id,
    folder,
    finish(outcome) {
      const { files, hash } = bundleFiles(id, startedAt, run, plan, outcome);
      rmSync(join(folder, RESERVE.name), { force: true });
      for (const [name, text] of files) {
        mkdirSync(dirname(join(folder, name)), { recursive: true });
        writeFileSync(join(folder, name), text, { flag: "wx" });
      }
      return hash;
    },
  };
}

function claimFolder(evidenceFolder: string, workflowHash: string): { readonly id: string; readonly folder: string } {
  let claimed: string | undefined;
  try {
    mkdirSync(evidenceFolder, { recursive: true });
    for (let earlierRuns = 0; ; earlierRuns += 1) {
      const id = runId(workflowHash, earlierRuns);
      const folder = join(evidenceFolder, id);
      if (!makeNewFolder(folder)) continue;
      claimed = folder;
      writeFileSync(join(folder, RESERVE.name), Buffer.alloc(RESERVE.bytes));
      return { id, folder };
    }
  } catch (error) {
    if (claimed) rmSync(claimed, { recursive: true, force: true });
    throw new UsageProblem(`Cannot write evidence to \`${evidenceFolder}\`: ${systemReason(error)}.`);
  }
}

/** Of two runs at once, only one gets the folder. */
function makeNewFolder(folder: string): boolean {
  try {
    mkdirSync(folder);
    return true;
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  }
}

/** `bundle.json` comes last: a bundle without it is unfinished. */
function bundleFiles(
  id: string,
  startedAt: string,
  run: PreparedWorkflowRun,
  plan: WorkflowPlan,
  outcome: RunOutcome,
): { readonly files: ReadonlyMap<string, string>; readonly hash: string } {
  const policy = jsonText(policyToJson(plan.policy));
  const hashes = { workflow_hash: sha256(run.text), policy_hash: sha256(policy) };
  const log = auditLog(plan, outcome, hashes);
  const producer = `boruna-ax ${version}`;
  const fingerprint = {
    boruna_version: producer,
    rust_version: "none",
    os: platform(),
    arch: arch(),
    hostname: hostname(),
  };
  const files = new Map([
    ["workflow.json", run.text],
    ["policy.json", policy],
    ["audit_log.json", jsonText(log)],
    ["env_fingerprint.json", jsonText(fingerprint)],
    // The reference's log has no place for these, and demo answers must not pass for real effects.
    ["run.json", jsonText({ mode: plan.mode, step: run.step ?? null, notes: outcome.notes })],
    ...confidenceFiles(plan, outcome),
  ]);
  const names = [...files.keys()].sort(compareUtf8);
  const completedAt = new Date().toISOString();
  const manifest = {
    schema_version: 1,
    run_id: id,
    workflow_name: run.name,
    ...hashes,
    audit_log_hash: log.at(-1)?.entry_hash ?? FIRST_HASH,
    file_checksums: new Map(names.map((name) => [name, sha256(files.get(name) ?? "")])),
    env_fingerprint: fingerprint,
    started_at: startedAt,
    completed_at: completedAt,
    bundle_hash: "",
  };
  const hash = sha256(jsonText(manifest));
  files.set("manifest.json", jsonText({ ...manifest, bundle_hash: hash }));
  const components = [...files.keys()].sort(compareUtf8);
  const header = { format_version: "1.1", boruna_version: producer, created_at: completedAt, run_id: id };
  files.set("bundle.json", jsonText({ ...header, workflow_hash: hashes.workflow_hash, components }));
  return { files, hash };
}

function confidenceFiles(plan: WorkflowPlan, { steps }: RunOutcome): [string, string][] {
  const calibrations = plan.steps.flatMap((step, index): [string, string][] =>
    step.kind === "approval_gate" && step.confidence && steps[index]
      ? [[calibrationName(step.id), step.confidence.calibrationText]]
      : [],
  );
  if (calibrations.length === 0) return [];
  return [["confidence_gates.json", jsonText(steps.flatMap((step) => step.confidence ?? []))], ...calibrations];
}

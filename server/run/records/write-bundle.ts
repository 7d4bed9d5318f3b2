import { randomBytes } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { arch, hostname, platform } from "node:os";
import { dirname, join } from "node:path";
import { version } from "../../../package.json";
import { policyToJson } from "../../capabilities/policy";
import { toNativePath } from "../../host/disk";
import { systemReason } from "../../host/system-error";
import { compareUtf8 } from "../../language/lists";
import type { FileId } from "../../language/location";
import { UsageProblem } from "../../project/usage-problem";
import type { WorkflowRunReport } from "../../protocol/run-report";
import type { EngineHooks } from "../hooks";
import { jsonText } from "../json-text";
import type { WorkflowPlan } from "../plan";
import { runError } from "../reporter";
import { AuditLog } from "./audit-log";
import { Auditor } from "./auditor";
import { calibrationName, RESERVE_NAME } from "./bundle-files";
import { sha256 } from "./sha256";

const RESERVE_BYTES = 1024 * 1024;
const PRODUCER = `boruna-ax ${version}`;

interface OpenBundle {
  /** The hooks under which the run is put on record. */
  watch(hooks: EngineHooks): EngineHooks;
  /** Finishes the bundle, and adds to the report where it is or why it could not be finished. */
  seal(report: WorkflowRunReport<string>): WorkflowRunReport<string>;
}

/** Starts a bundle in a new folder before the run, so that nothing runs that could not be recorded. */
export function openBundle(parent: FileId, shownParent: string, plan: WorkflowPlan): OpenBundle {
  const evidenceFolder = toNativePath(parent);
  let claimed: string | undefined;
  try {
    const id = randomBytes(8).toString("hex");
    mkdirSync(evidenceFolder, { recursive: true });
    mkdirSync(join(evidenceFolder, id));
    claimed = join(evidenceFolder, id);
    return startBundle(id, claimed, join(shownParent, id), plan);
  } catch (error) {
    if (claimed) rmSync(claimed, { recursive: true, force: true });
    throw new UsageProblem(`Cannot write evidence to \`${shownParent}\`: ${systemReason(error)}.`);
  }
}

function startBundle(id: string, folder: string, shownFolder: string, plan: WorkflowPlan): OpenBundle {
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
    include("run.json", jsonText({ mode: plan.mode, step: plan.basis.workflow?.step ?? null, notes }));
  const freeReserve = (): void => rmSync(join(folder, RESERVE_NAME), { force: true });

  const startedAt = new Date().toISOString();
  const policy = jsonText(policyToJson(plan.policy));
  const hashes = { workflow_hash: sha256(plan.text), policy_hash: sha256(policy) };
  const heading = { schema_version: 1, run_id: id, workflow_name: plan.basis.workflow?.workflow_name, ...hashes };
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
  // Git would otherwise change line ends on some machines, and the checksums with them.
  include(".gitattributes", "* -text\n");
  include("workflow.json", plan.text);
  include("policy.json", policy);
  include("env_fingerprint.json", jsonText(machine));
  includeRun([]);
  for (const step of plan.steps) {
    if (step.kind === "approval_gate" && step.confidence)
      include(calibrationName(step.id), step.confidence.calibrationText);
  }
  const auditor = new Auditor(log, plan, freeReserve);

  const finish = (report: WorkflowRunReport): string => {
    freeReserve();
    auditor.finish(report);
    checksums.set("audit_log.json", log.close());
    includeRun(report.notes);
    if (report.confidence_gates) include("confidence_gates.json", jsonText(report.confidence_gates));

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
  const seal: OpenBundle["seal"] = (report) => {
    try {
      return { ...report, run_id: id, evidence: { folder: shownFolder, bundle_hash: finish(report) } };
    } catch (failure) {
      const message = `the evidence in \`${shownFolder}\` could not be finished: ${systemReason(failure)}`;
      if (report.error) return { ...report, run_id: id, notes: [...report.notes, `Also, ${message}.`] };
      const error = runError("RecordFailed", message);
      return { ...report, run_id: id, status: "failed", error };
    }
  };
  return { watch: (hooks) => auditor.watch(hooks), seal };
}

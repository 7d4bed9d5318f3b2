// An evidence bundle is made from a run's journal and from nothing else. So a run that goes on after a pause or a kill
// writes it anew from the stored entries, and the audit log of before is the start of the new one.
import { randomBytes } from "node:crypto";
import { existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { arch, hostname, platform } from "node:os";
import { dirname, join } from "node:path";
import { version } from "../../../package.json";
import { toNativePath } from "../../host/disk";
import { systemReason } from "../../host/system-error";
import { compareUtf8 } from "../../language/lists";
import type { FileId } from "../../language/location";
import { UsageProblem } from "../../project/usage-problem";
import type { JournalSink } from "../journal";
import { jsonText } from "../json-text";
import type { Entry, Kept, SessionEntry, SourcesEntry, StartEntry, StopEntry } from "../state";
import { AuditLog } from "./audit-log";
import { Auditor } from "./auditor";
import { calibrationName, RESERVE_NAME } from "./bundle-files";
import { sha256 } from "./bytes";

const RESERVE_BYTES = 1024 * 1024;
const PRODUCER = `boruna-ax ${version}`;

export function isSealed(folder: FileId): boolean {
  return existsSync(join(toNativePath(folder), "bundle.json"));
}

export class Bundle implements JournalSink {
  private readonly folder: string;
  private readonly log: AuditLog;
  private readonly auditor: Auditor;
  private readonly checksums = new Map<string, string>();
  private readonly sources: SourcesEntry[] = [];
  private readonly sessions: SessionEntry[] = [];
  private start!: StartEntry;
  private stop: StopEntry | undefined;
  private readonly machine = {
    boruna_version: PRODUCER,
    rust_version: "none",
    os: platform(),
    arch: arch(),
    hostname: hostname(),
  };

  /** It is opened before the run, so that nothing runs that could not be recorded. `name` is the folder as users know it. */
  constructor(
    folder: FileId,
    readonly name: string,
    private readonly fetch: (kept: Kept) => string,
  ) {
    this.folder = toNativePath(folder);
    try {
      mkdirSync(this.folder, { recursive: true });
      if (lstatSync(this.folder).isSymbolicLink()) throw new Error("it is a link");
      // Some file systems give no room to zeros.
      this.write(RESERVE_NAME, randomBytes(RESERVE_BYTES));
      for (const old of ["bundle.json", "audit_log.json", "confidence"]) this.remove(old);
      this.log = new AuditLog(join(this.folder, "audit_log.json"));
    } catch (error) {
      if (existsSync(this.folder)) this.remove(RESERVE_NAME);
      throw new UsageProblem(`Cannot write evidence to \`${name}\`: ${systemReason(error)}.`);
    }
    this.auditor = new Auditor(this.log, () => this.remove(RESERVE_NAME));
  }

  append(entry: Entry): void {
    try {
      if (entry.kind === "start") this.start = entry;
      else if (entry.kind === "sources") this.includeSources(entry);
      else if (entry.kind === "session") this.includeSession(entry);
      else if (entry.kind === "stop") this.stop = entry;
      this.auditor.add(entry);
    } catch (error) {
      throw new Error(`cannot write the evidence: ${systemReason(error)}`);
    }
  }

  /** For a run that never started. */
  discard(): void {
    this.log.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Answers with the bundle's hash. Throws if any of it could not be written. */
  seal(): string {
    try {
      this.remove(RESERVE_NAME);
      this.checksums.set("audit_log.json", this.log.close());
      if (this.auditor.loss) throw this.auditor.loss;
      return this.writeSeal();
    } catch (error) {
      throw new Error(`the evidence in \`${this.name}\` could not be finished: ${systemReason(error)}`);
    }
  }

  private includeSources(entry: SourcesEntry): void {
    const texts = new Map<string, string>(Object.entries(JSON.parse(this.fetch(entry.texts))));
    const count = this.sources.push(entry);
    this.include(count === 1 ? "workflow.json" : `workflow-${count}.json`, texts.get(this.start.file) ?? "");
    for (const [gate, file] of entry.calibrations) {
      // The verifier holds a gate's decision against the calibration under which it was made.
      if (!this.auditor.confidence.has(gate) || entry.voided.includes(gate))
        this.include(calibrationName(gate), texts.get(file) ?? "");
    }
    for (const gate of entry.voided) this.auditor.confidence.delete(gate);
  }

  private includeSession(entry: SessionEntry): void {
    const isNew = !this.sessions.some(({ policyHash }) => policyHash === entry.policyHash);
    const count = this.sessions.push(entry);
    if (isNew) this.include(count === 1 ? "policy.json" : `policy-${count}.json`, entry.policy);
    if (count > 1) return;
    // Git would otherwise change line ends on some machines, and the checksums with them.
    this.include(".gitattributes", "* -text\n");
    this.include("env_fingerprint.json", jsonText(this.machine));
    this.write("manifest.json", jsonText({ ...this.heading(), started_at: this.start.at }));
    const { workflow_hash, policy_hash } = this.heading();
    this.auditor.addEvent({ WorkflowStarted: { workflow_hash, policy_hash } });
  }

  private heading() {
    const [workflow_hash = "", policy_hash = ""] = ["workflow.json", "policy.json"].map((name) =>
      this.checksums.get(name),
    );
    return { schema_version: 1, run_id: this.start.id, workflow_name: this.start.name, workflow_hash, policy_hash };
  }

  private writeSeal(): string {
    const { start, stop, auditor } = this;
    // The reference's log has no place for these, and demo answers must not pass for real effects.
    const run = {
      mode: start.mode,
      step: start.only,
      status: stop?.status,
      notes: stop ? JSON.parse(this.fetch(stop.ending)).notes : [],
      workflow_hash: this.sources.at(-1)?.workflowHash,
      sources: this.sources.map(({ workflowHash, hashes }) => ({ workflow_hash: workflowHash, files: hashes })),
      sessions: this.sessions.map(({ at, policyHash, handlers }) => ({ at, policy_hash: policyHash, handlers })),
      destinations: [...auditor.destinations.values()],
      approvals: auditor.approvals,
    };
    this.include("run.json", jsonText(run));
    if (auditor.confidence.size > 0) this.include("confidence_gates.json", jsonText([...auditor.confidence.values()]));
    else this.remove("confidence_gates.json");

    const completedAt = stop?.at ?? new Date().toISOString();
    const manifest = {
      ...this.heading(),
      audit_log_hash: this.log.lastHash,
      file_checksums: new Map([...this.checksums].sort(([left], [right]) => compareUtf8(left, right))),
      env_fingerprint: this.machine,
      started_at: start.at,
      completed_at: completedAt,
      bundle_hash: "",
    };
    const hash = sha256(jsonText(manifest));
    this.write("manifest.json", jsonText({ ...manifest, bundle_hash: hash }));
    // It comes last: a bundle without it is unfinished.
    const header = { format_version: "1.1", boruna_version: PRODUCER, created_at: completedAt, run_id: start.id };
    const components = [...this.checksums.keys(), "manifest.json"].sort(compareUtf8);
    this.write("bundle.json", jsonText({ ...header, workflow_hash: manifest.workflow_hash, components }));
    return hash;
  }

  private include(name: string, text: string): void {
    this.write(name, text);
    this.checksums.set(name, sha256(text));
  }

  /** It never writes through a link, which a bundle that was downloaded might hold. */
  private write(name: string, content: string | Uint8Array): void {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    this.remove(name);
    writeFileSync(join(this.folder, name), content, { flag: "wx" });
  }

  private remove(name: string): void {
    rmSync(join(this.folder, name), { force: true, recursive: name === "confidence" });
  }
}

import { isDeepStrictEqual } from "node:util";
import { systemReason } from "../../host/system-error";
import { type Calibration, thresholdOf } from "../../project/workflows/calibration";
import type { Evidence } from "../../protocol/run-report";
import { jsonText, valueAt } from "../json-text";
import { entryHash, FIRST_HASH } from "./audit-log";
import { type BundleFiles, calibrationName, jsonIn, RESERVE_NAME, readBundleFiles } from "./bundle-files";
import { sha256 } from "./bytes";
import { inspectBundle } from "./inspect-bundle";

const CHECKSUMMED = ["workflow.json", "policy.json", "audit_log.json", "env_fingerprint.json"];
const REQUIRED = ["bundle.json", "manifest.json", ...CHECKSUMMED];

export interface Verification {
  /** Each names what was altered. Empty for a valid bundle. */
  readonly problems: readonly string[];
  /** What the user should know of a valid bundle too. */
  readonly notes: readonly string[];
  readonly bundleHash: string | undefined;
  /** Then nothing was checked. */
  readonly isEncrypted: boolean;
  readonly evidence: Evidence;
}

/** Checks that a bundle agrees with itself. Only `expectedHash`, kept elsewhere, shows that it was not made anew. */
export function verifyBundle(folder: string, expectedHash?: string): Verification {
  const files = readBundleFiles(folder);
  const isEncrypted = Boolean(valueAt(jsonIn(files, "manifest.json"), "encryption"));
  const unchecked = {
    problems: ["the bundle is encrypted, so it cannot be verified here"],
    notes: [],
    bundleHash: undefined,
  };
  return { ...(isEncrypted ? unchecked : check(files, expectedHash)), isEncrypted, evidence: inspectBundle(files) };
}

function check(files: BundleFiles, expectedHash: string | undefined): Omit<Verification, "isEncrypted" | "evidence"> {
  const problems = REQUIRED.filter((name) => !files.names.has(name)).map((name) => `\`${name}\` is missing`);
  const notes: string[] = [];
  if (problems.length === REQUIRED.length) {
    return { problems: ["the folder is no bundle; name the folder of one run"], notes, bundleHash: undefined };
  }
  if (problems.length > 0) {
    if (files.names.has(RESERVE_NAME))
      notes.push("The run is still going, or was killed. `audit_log.json` shows how far it came.");
    return { problems, notes, bundleHash: undefined };
  }

  let bundleHash: string | undefined;
  try {
    const manifest = readManifest(files);
    bundleHash = sha256(jsonText({ ...manifest, bundle_hash: "", signature: undefined }));
    if (bundleHash !== manifest.bundle_hash)
      problems.push("`manifest.json` was altered: it does not match its `bundle_hash`");
    if (expectedHash !== undefined && expectedHash.toLowerCase() !== bundleHash) {
      problems.push(`the bundle's hash is ${bundleHash}, and ${expectedHash} was expected`);
    }
    if (manifest.signature) notes.push("The manifest has a signature, which is not checked.");
    for (const problemsIn of [fileProblems, chainProblems, confidenceProblems]) {
      for (const problem of problemsIn(files, manifest, notes)) problems.push(problem);
    }
  } catch (error) {
    problems.push(systemReason(error));
  }
  return { problems, notes, bundleHash };
}

type Manifest = Readonly<Record<string, unknown>>;

function readManifest(files: BundleFiles): Manifest {
  const format = valueAt(files.json("bundle.json"), "format_version");
  if (typeof format !== "string" || !/^[12](\.|$)/.test(format)) {
    throw new Error(`\`bundle.json\` has the format version ${jsonText(format)}, and only 1.x and 2.x can be verified`);
  }
  const manifest = files.json("manifest.json");
  if (!(valueAt(manifest, "file_checksums") instanceof Object))
    throw new Error("`manifest.json` has no `file_checksums`");
  return manifest as Manifest;
}

function* fileProblems(files: BundleFiles, manifest: Manifest, notes: string[]): Generator<string> {
  const checksums = new Map(Object.entries(manifest.file_checksums as Manifest));
  for (const name of CHECKSUMMED) if (!checksums.has(name)) yield `\`manifest.json\` has no checksum for \`${name}\``;
  for (const [name, checksum] of checksums) {
    if (!files.names.has(name)) yield `\`${name}\` is missing`;
    else if (sha256(files.bytes(name)) !== checksum) yield `\`${name}\` was altered: it does not match its checksum`;
  }
  for (const name of files.names) {
    if (!checksums.has(name) && !REQUIRED.includes(name))
      notes.push(`\`${name}\` is not part of the bundle, and is not checked.`);
  }
  // No checksum covers this file. In format 1.0 it may have been added later, from guesses.
  const header = files.json("bundle.json");
  if (valueAt(header, "format_version") === "1.0") return;
  for (const [key, manifestKey] of [
    ["run_id", "run_id"],
    ["workflow_hash", "workflow_hash"],
    ["created_at", "completed_at"],
  ] as const) {
    if (!isDeepStrictEqual(valueAt(header, key), manifest[manifestKey]))
      yield `\`bundle.json\` and \`manifest.json\` disagree on \`${key}\``;
  }
}

function* chainProblems(files: BundleFiles, manifest: Manifest, notes: string[]): Generator<string> {
  const entries = files.json("audit_log.json");
  if (!Array.isArray(entries)) throw new Error("`audit_log.json` is not a list of entries");
  let previous = FIRST_HASH;
  for (const [sequence, entry] of entries.entries()) {
    const event = JSON.stringify(valueAt(entry, "event") ?? null);
    // Format 1.0 hashes the event itself into the chain.
    const committed = valueAt(entry, "content_sha256");
    const hash = entryHash(sequence, previous, String(committed ?? event));
    const redacted = valueAt(entry, "redacted", "content_sha256");
    const isLinked = isDeepStrictEqual(
      ["sequence", "prev_hash", "entry_hash"].map((key) => valueAt(entry, key)),
      [sequence, previous, hash],
    );
    if (!isLinked) {
      yield `the chain in \`audit_log.json\` breaks at entry ${sequence}: an entry was altered, added or removed there`;
      return;
    }
    if (committed !== undefined && committed !== (redacted ?? sha256(event)))
      yield `the event of entry ${sequence} in \`audit_log.json\` was altered`;
    else if (redacted !== undefined)
      notes.push(`Entry ${sequence} of the audit log is redacted, so its event is not checked.`);
    previous = hash;
  }
  if (previous !== manifest.audit_log_hash) yield "`audit_log.json` does not end with the manifest's `audit_log_hash`";
}

/** Works each confidence gate's decision out again, from the calibration in the bundle. */
function* confidenceProblems(files: BundleFiles): Generator<string> {
  if (!files.names.has("confidence_gates.json")) return;
  const records = files.json("confidence_gates.json");
  if (!Array.isArray(records)) throw new Error("`confidence_gates.json` is not a list of decisions");
  for (const record of records) {
    const gate = String(valueAt(record, "step_id"));
    const name = calibrationName(gate);
    const examples = valueAt(files.json(name), "examples");
    if (!Array.isArray(examples) || sha256(files.bytes(name)) !== valueAt(record, "calibration_sha256")) {
      yield `\`${name}\` is not the calibration that the gate \`${gate}\` used`;
      continue;
    }
    const threshold = thresholdOf(examples as Calibration["examples"], Number(valueAt(record, "alpha_permille")));
    const score = valueAt(record, "score_permille");
    const decision = typeof score === "number" && score >= threshold ? "auto_approved" : "escalated";
    if (threshold !== valueAt(record, "threshold_permille") || decision !== valueAt(record, "decision")) {
      yield `the decision at the gate \`${gate}\` does not follow from its calibration`;
    }
  }
}

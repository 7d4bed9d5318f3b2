// `evidence verify` and `evidence inspect`.
import type { Verification } from "../../engine/index";
import type { Evidence, EvidenceApproval } from "../../protocol/run-report";
import { counted } from "../../protocol/text";
import { EXIT, printable, printJson, printLines } from "../terminal";
import type { VerifyFlags } from "./commands";
import { openEngine } from "./session";

export async function verifyEvidence(folder: string, flags: VerifyFlags): Promise<void> {
  const verification = await verify(folder, flags);
  const { mode, status, workflow_hash } = verification.evidence;
  if (flags.json) printJson({ ...verdictOf(verification), mode, status, workflow_hash });
  else printLines(describeVerdict(verification).map(printable));
}

/** It verifies too, so that nobody takes what an altered bundle says for the truth. */
export async function inspectEvidence(folder: string, flags: VerifyFlags): Promise<void> {
  const verification = await verify(folder, flags);
  if (flags.json) printJson({ ...verdictOf(verification), ...verification.evidence });
  else printLines([...describeVerdict(verification), ...describeEvidence(verification.evidence)].map(printable));
}

async function verify(folder: string, { expectedBundleHash }: VerifyFlags): Promise<Verification> {
  const verification = await (await openEngine([]).runs()).verifyEvidence(folder, expectedBundleHash);
  process.exitCode = verification.isEncrypted ? EXIT.usage : verification.problems.length > 0 ? EXIT.failed : EXIT.fine;
  return verification;
}

function verdictOf({ problems, notes, bundleHash, isEncrypted }: Verification): object {
  return { valid: isEncrypted ? null : problems.length === 0, bundle_hash: bundleHash ?? null, problems, notes };
}

function describeVerdict({ problems, notes, bundleHash, isEncrypted, evidence }: Verification): string[] {
  if (isEncrypted) return ["evidence bundle is encrypted, so it cannot be verified here"];
  const { mode, status, workflow_hash } = evidence;
  const facts = [
    `run: ${mode === "demo" ? "a demo, with made-up answers" : (mode ?? "live or demo, it does not say")}, ${status ?? "with no known end"}`,
    ...(workflow_hash ? [`workflow hash: ${workflow_hash}`] : []),
    `bundle hash: ${bundleHash}`,
  ];
  return [
    `evidence bundle is ${problems.length === 0 ? "VALID" : "INVALID"}`,
    ...(problems.length === 0 ? facts : problems.map((problem) => `  ${problem}`)),
    ...notes.map((note) => `note: ${note}`),
  ];
}

function describeEvidence(evidence: Evidence): string[] {
  const { run_id, workflow_name, started_at, completed_at, sources, sessions, destinations, approvals } = evidence;
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? ["", title, ...new Set(lines.map((line) => `  ${line}`))] : [];
  return [
    ...(run_id
      ? ["", `run ${run_id} of ${workflow_name}, from ${started_at}${completed_at && ` to ${completed_at}`}`]
      : []),
    ...sources.flatMap(({ files }, index) =>
      section(
        index === 0 ? "code" : "code after a change was accepted",
        Object.entries(files).map(([file, hash]) => `${hash}  ${file}`),
      ),
    ),
    ...section(
      "handlers",
      sessions.flatMap(({ handlers }) => (handlers ? `${handlers.hash}  ${handlers.file}` : [])),
    ),
    ...section(
      "policies",
      sessions.map(({ policy_hash }) => policy_hash),
    ),
    ...section(
      "calls",
      destinations.map(
        (each) => `${each.step}: ${each.capability} ${each.destination} (${counted(each.calls, "call")})`,
      ),
    ),
    ...section("approvals", approvals.map(describeApproval)),
  ];
}

export function describeApproval({ step, granted, approver, at, reason, hash, voided }: EvidenceApproval): string {
  return [
    `${step}: ${granted ? "approved" : "rejected"}`,
    approver && ` by ${approver}`,
    at && ` at ${at}`,
    reason && ` (${reason})`,
    hash && `, results ${hash}`,
    voided && ", void since the code changed",
  ]
    .filter(Boolean)
    .join("");
}

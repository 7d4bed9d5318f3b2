import type { RunOutcome, StepOutcome } from "../outcome";
import type { PlannedStep, WorkflowPlan } from "../plan";
import { littleEndian, sha256 } from "../sha256";

export const FIRST_HASH: string = "0".repeat(64);

/** An event's name, and its fields in the reference's order, which the hash covers. */
type AuditEvent = Readonly<Record<string, Readonly<Record<string, string | number | boolean>>>>;

interface AuditEntry {
  readonly sequence: number;
  readonly prev_hash: string;
  readonly content_sha256: string;
  readonly event: AuditEvent;
  readonly entry_hash: string;
}

export function auditLog(
  plan: WorkflowPlan,
  outcome: RunOutcome,
  hashes: { readonly workflow_hash: string; readonly policy_hash: string },
): AuditEntry[] {
  const status = { completed: "Completed", failed: "Failed", paused: "Paused" }[outcome.status];
  const events: AuditEvent[] = [
    { WorkflowStarted: hashes },
    ...outcome.steps.flatMap((step, index) => eventsOf(step, plan.steps[index])),
    { WorkflowCompleted: { result_hash: status, total_duration_ms: Math.round(outcome.durationMs) } },
  ];
  let previous = FIRST_HASH;
  return events.map((event, sequence) => {
    const content = sha256(JSON.stringify(event));
    const entry = {
      sequence,
      prev_hash: previous,
      content_sha256: content,
      event,
      entry_hash: entryHash(sequence, previous, content),
    };
    previous = entry.entry_hash;
    return entry;
  });
}

export function entryHash(sequence: number, previous: string, content: string): string {
  return sha256([littleEndian(sequence), previous, content]);
}

function eventsOf(step: StepOutcome, planned: PlannedStep | undefined): AuditEvent[] {
  const { id: step_id, inputHash, outputHash, confidence, approval, error } = step;
  const events: AuditEvent[] = [];
  if (inputHash) events.push({ StepStarted: { step_id, input_hash: inputHash } });
  for (const { capability, allowed } of step.calls)
    events.push({ CapabilityInvoked: { step_id, capability, allowed } });
  if (confidence)
    events.push({ PolicyEvaluated: { step_id, rule: "confidence_gate", decision: JSON.stringify(confidence) } });
  // Nobody's identity is checked, so the log says how the decision arrived.
  if (approval?.isGranted)
    events.push({ ApprovalGranted: { step_id, approver: approval.through === "option" ? "--approve" : "prompt" } });
  if (approval?.isGranted === false) events.push({ ApprovalDenied: { step_id, reason: "rejected at the prompt" } });
  if (planned?.kind === "external_trigger" && planned.payload !== undefined) {
    events.push({ ExternalTriggerReceived: { step_id, payload_hash: outputHash ?? "" } });
  }
  if (outputHash)
    events.push({ StepCompleted: { step_id, output_hash: outputHash, duration_ms: Math.round(step.durationMs) } });
  // The reference's JSON reader refuses half a surrogate pair, which a server's message can hold.
  if (error) events.push({ StepFailed: { step_id, error: Buffer.from(error.message).toString() } });
  return events;
}

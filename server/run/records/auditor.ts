import { addTo } from "../../language/lists";
import type { Approval, ConfidenceRecord, EvidenceApproval, EvidenceDestination } from "../../protocol/run-report";
import type { CallEntry, Entry, StepEndEntry } from "../state";
import type { AuditEvent, AuditLog } from "./audit-log";

const STATUS_WORDS = { completed: "Completed", failed: "Failed", paused: "Paused" };

/** Turns a journal's entries into the events of the reference's audit log, and gathers what those have no place for. */
export class Auditor {
  readonly destinations = new Map<string, EvidenceDestination>();
  readonly approvals: EvidenceApproval[] = [];
  readonly confidence = new Map<string, ConfidenceRecord>();
  /** Why the log has a gap. Nothing is added after one. */
  loss: unknown;
  private hasMadeRoom = false;
  private readonly capabilities = new Map<string, string[]>();
  private readonly lastCalls = new Map<string, CallEntry>();
  private lastEntry: Entry | undefined;
  private readonly decisions = new Map<string, Approval>();
  private readonly triggered = new Set<string>();
  private readonly started = new Set<string>();

  constructor(
    private readonly log: AuditLog,
    private readonly makeRoom: () => void,
  ) {}

  add(entry: Entry): void {
    const events = this.eventsOf(entry);
    this.lastEntry = entry;
    let trouble: unknown;
    for (const event of events) {
      try {
        this.addEvent(event);
      } catch (error) {
        trouble = error;
      }
    }
    if (trouble) throw trouble;
  }

  /** On a full disk it still throws, so that the run stops. But the event is written, into the room that was set aside. */
  addEvent(event: AuditEvent): void {
    if (this.loss) return;
    try {
      this.log.add(event);
    } catch (error) {
      if (this.hasMadeRoom) this.loss = error;
      this.hasMadeRoom = true;
      this.makeRoom();
      this.addEvent(event);
      throw error;
    }
  }

  private eventsOf(entry: Entry): AuditEvent[] {
    switch (entry.kind) {
      case "session":
        this.started.clear();
        return [];
      case "sources":
        for (const [index, each] of this.approvals.entries())
          if (entry.voided.includes(each.step)) this.approvals[index] = { ...each, voided: true };
        for (const gate of entry.voided) this.decisions.delete(gate);
        return [];
      case "attempt":
        if (this.started.has(entry.step)) return [];
        this.started.add(entry.step);
        return [{ StepStarted: { step_id: entry.step, input_hash: entry.inputHash } }];
      case "site":
        addTo(this.capabilities, entry.step, entry.capability);
        return [];
      // The call is on record before it has any effect, as the process may not live to see its end.
      case "call":
        this.lastCalls.set(entry.step, entry);
        this.count(entry, 1);
        return [this.invoked(entry, !entry.isDenied)];
      case "answer": {
        const call = this.lastCalls.get(entry.step);
        if (!call) return [];
        for (const destination of entry.origins ?? [])
          if (destination !== call.destination) this.count({ ...call, destination }, 1);
        // A handler can still refuse a call, for where its path or its address leads. One that got a reply was made.
        if (!entry.fault?.denial || call.isDenied || entry.origins) return [];
        if (this.lastEntry === call && !this.loss) this.log.retract();
        this.count(call, -1);
        return [this.invoked(call, false)];
      }
      case "decision":
        this.decisions.set(entry.step, entry.approval);
        this.approvals.push({ step: entry.step, ...entry.approval });
        return [];
      case "payload":
        this.triggered.add(entry.step);
        return [];
      case "step-end":
        return this.endOfStep(entry);
      case "stop":
        if (entry.isRestated) return [];
        return [
          {
            WorkflowCompleted: {
              result_hash: STATUS_WORDS[entry.status],
              total_duration_ms: Math.round(entry.durationMs),
            },
          },
        ];
      default:
        return [];
    }
  }

  private invoked({ step, site }: CallEntry, allowed: boolean): AuditEvent {
    return { CapabilityInvoked: { step_id: step, capability: this.capabilities.get(step)?.[site] ?? "", allowed } };
  }

  private count({ step, site, destination }: CallEntry, change: number): void {
    if (destination === undefined) return;
    const capability = this.capabilities.get(step)?.[site] ?? "";
    const key = JSON.stringify([step, capability, destination]);
    const calls = (this.destinations.get(key)?.calls ?? 0) + change;
    if (calls > 0) this.destinations.set(key, { step, capability, destination, calls });
    else this.destinations.delete(key);
  }

  private endOfStep({ step: step_id, result, error, confidence, program }: StepEndEntry): AuditEvent[] {
    const events: AuditEvent[] = [];
    const { granted, approver = "", reason = "" } = this.decisions.get(step_id) ?? {};
    if (confidence) {
      this.confidence.set(step_id, confidence);
      events.push({ PolicyEvaluated: { step_id, rule: "confidence_gate", decision: JSON.stringify(confidence) } });
    }
    // The reference's JSON reader refuses half a surrogate pair, which a name or a message can hold.
    if (granted) events.push({ ApprovalGranted: { step_id, approver: approver.toWellFormed() } });
    if (granted === false) events.push({ ApprovalDenied: { step_id, reason: reason.toWellFormed() } });
    if (result && this.triggered.has(step_id))
      events.push({ ExternalTriggerReceived: { step_id, payload_hash: result.hash } });
    const duration_ms = Math.round(program?.durationMs ?? 0);
    if (result) events.push({ StepCompleted: { step_id, output_hash: result.hash, duration_ms } });
    if (error) events.push({ StepFailed: { step_id, error: error.summary.toWellFormed() } });
    return events;
  }
}

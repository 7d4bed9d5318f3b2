import { systemReason } from "../../host/system-error";
import type { RunError, StepReport, WorkflowRunReport } from "../../protocol/run-report";
import type { EngineHooks } from "../hooks";
import type { PlannedStep, WorkflowPlan } from "../plan";
import type { AuditEvent, AuditLog } from "./audit-log";

const STATUS_WORDS = { completed: "Completed", failed: "Failed", paused: "Paused" };

/** Writes what a workflow run does to its audit log as it happens, and stops the run once that fails. */
export class Auditor {
  private step = "";
  private isCallOnRecord = false;
  /** Why the run must stop. */
  private trouble: string | undefined;
  /** Why the log has a gap. Nothing is added after one. */
  private loss: unknown;

  constructor(
    private readonly log: AuditLog,
    private readonly plan: WorkflowPlan,
    private readonly makeRoom: () => void,
  ) {}

  watch(hooks: EngineHooks): EngineHooks {
    const planned = new Map(this.plan.steps.map((step) => [step.id, step]));
    return {
      ...hooks,
      onProgramStart: (step, inputHash) => {
        this.step = step;
        this.add({ StepStarted: { step_id: step, input_hash: inputHash } });
      },
      // The call is on record before it has any effect, as the process may not live to see its end.
      beforeCall: ({ capability }) => {
        this.addCall(capability, true);
        this.isCallOnRecord = true;
        if (this.trouble) throw new Error(this.trouble);
      },
      onCall: ({ capability, allowed }) => {
        // A handler can still refuse a call, for where its path or its address leads.
        if (this.isCallOnRecord && !allowed && !this.loss) this.log.retract();
        if (!this.isCallOnRecord || !allowed) this.addCall(capability, allowed);
        this.isCallOnRecord = false;
      },
      onStepEnd: (step, error) => {
        for (const event of endOfStep(step, error, planned.get(step.step_id))) this.add(event);
        hooks.onStepEnd?.(step, error);
      },
      interruption: () => (this.trouble ? `the run was stopped: ${this.trouble}` : hooks.interruption?.()),
    };
  }

  /** Throws if any event could not be written. */
  finish({ status, total_duration_ms }: WorkflowRunReport): void {
    this.add({ WorkflowCompleted: { result_hash: STATUS_WORDS[status], total_duration_ms } });
    if (this.loss) throw this.loss;
  }

  private addCall(capability: string, allowed: boolean): void {
    this.add({ CapabilityInvoked: { step_id: this.step, capability, allowed } });
  }

  private add(event: AuditEvent): void {
    if (this.loss) return;
    try {
      this.log.add(event);
    } catch (error) {
      if (this.trouble) {
        this.loss = error;
        return;
      }
      this.trouble = `cannot write the evidence: ${systemReason(error)}`;
      this.makeRoom();
      this.add(event);
    }
  }
}

function endOfStep(step: StepReport, error: RunError | undefined, planned: PlannedStep | undefined): AuditEvent[] {
  const { step_id, output_hash: outputHash, duration_ms, confidence, approval } = step;
  const events: AuditEvent[] = [];
  if (confidence)
    events.push({ PolicyEvaluated: { step_id, rule: "confidence_gate", decision: JSON.stringify(confidence) } });
  // Nobody's identity is checked, so the log says how the decision arrived.
  if (approval?.granted) events.push({ ApprovalGranted: { step_id, approver: approval.approver } });
  if (approval?.granted === false) events.push({ ApprovalDenied: { step_id, reason: "rejected at the prompt" } });
  if (planned?.kind === "external_trigger" && outputHash && !planned.isPassed) {
    events.push({ ExternalTriggerReceived: { step_id, payload_hash: outputHash ?? "" } });
  }
  if (outputHash) events.push({ StepCompleted: { step_id, output_hash: outputHash, duration_ms } });
  // The reference's JSON reader refuses half a surrogate pair, which a server's message can hold.
  if (error) events.push({ StepFailed: { step_id, error: Buffer.from(error.summary).toString() } });
  return events;
}

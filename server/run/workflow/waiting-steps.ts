import type { ConfidenceRecord } from "../../protocol/run-report";
import { fromPlain } from "../../vm/convert/plain";
import { STRING, type ValueType } from "../../vm/value-type";
import { taggedString } from "../json-text";
import { NOTHING_RAN, type StepOutcome } from "../outcome";
import type { PlannedGate, PlannedStep, PlannedTrigger } from "../plan";
import type { RunContext } from "../program-run";
import { sha256 } from "../sha256";
import { judgeConfidence } from "./confidence";
import type { StepValues } from "./step-values";

export async function executeGate(context: RunContext, gate: PlannedGate, values: StepValues): Promise<StepOutcome> {
  const { hooks, journal } = context;
  const confidence =
    gate.confidence && judgeConfidence(gate.id, gate.confidence, values.get(gate.confidence.sourceStep) ?? "");
  const waiting: StepOutcome = { ...unfinished(gate, "awaiting_approval"), confidence };
  const pass = (): StepOutcome => {
    values.set(gate, '{"Map":{}}');
    return completed(context, waiting, values, {}, { kind: "map", value: STRING });
  };
  if (confidence) journal.notes.add(describeConfidence(confidence));
  if (confidence?.decision === "auto_approved") return pass();
  if (gate.decision === "approved") return { ...pass(), approval: { isGranted: true, through: "option" } };
  if (gate.decision === "passed") {
    journal.notes.add(`The gate \`${gate.id}\` was passed without approval, as this is a demo run of one step.`);
    return pass();
  }

  const answer = (await hooks.askGate?.({ step: gate.id, role: gate.role, condition: gate.condition })) ?? "pause";
  if (answer === "pause") return waiting;
  const approval = { isGranted: answer === "approve", through: "prompt" } as const;
  if (approval.isGranted) return { ...pass(), approval };
  const error = { kind: "GateRejected", message: `the gate \`${gate.id}\` was rejected`, location: gate.location };
  return { ...waiting, status: "failed", error, approval };
}

export function executeTrigger(context: RunContext, trigger: PlannedTrigger, values: StepValues): StepOutcome {
  const waiting = unfinished(trigger, "awaiting_external_event");
  if (trigger.payload === undefined) {
    if (!trigger.isPassed) return waiting;
    context.journal.notes.add(
      `The trigger \`${trigger.id}\` was passed with the payload \`{}\`, as this is a demo run of one step.`,
    );
  }
  const payload = trigger.payload ?? "{}";
  values.set(trigger, taggedString(payload));
  return completed(context, waiting, values, payload, STRING);
}

function unfinished({ id }: PlannedStep, status: StepOutcome["status"]): StepOutcome {
  return { ...NOTHING_RAN, id, status, attempts: 1, capabilities: [] };
}

function completed(
  { journal }: RunContext,
  step: StepOutcome,
  values: StepValues,
  plain: unknown,
  type: ValueType,
): StepOutcome {
  const value = fromPlain(plain, type);
  const outputHash = sha256(values.get(step.id) ?? "");
  return { ...step, status: "completed", shown: journal.show(value), json: journal.json(value), outputHash };
}

function describeConfidence(record: ConfidenceRecord): string {
  const { step_id: gate, source_step: source, score_permille: score, threshold_permille: threshold } = record;
  if (record.decision === "auto_approved") {
    return `The gate \`${gate}\` passed on confidence: \`${source}\` scored ${score}, and the threshold is ${threshold}.`;
  }
  const reason =
    score === null
      ? `the result of \`${source}\` is not an Int from 0 to 1000`
      : threshold > 1000
        ? "its calibration allows no score to pass"
        : `\`${source}\` scored ${score}, below the threshold of ${threshold}`;
  return `The gate \`${gate}\` did not pass on confidence: ${reason}.`;
}

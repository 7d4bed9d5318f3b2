// Gates and triggers: the steps that wait for a person or an event.

import { TOP_SCORE } from "../../project/workflows/calibration";
import type { ConfidenceRecord } from "../../protocol/run-report";
import { fromPlain, toPlain } from "../../vm/convert/plain";
import { showValue } from "../../vm/convert/show";
import { STRING } from "../../vm/value-type";
import type { TypedValue } from "../../vm/values/value";
import { timestamp } from "../hooks";
import type { PlannedConfidence, PlannedGate, PlannedStep, PlannedTrigger } from "../plan";
import type { RunContext } from "../program-run";
import type { Failure } from "../reporter";
import { type StepEndEntry, stepState } from "../state";
import { payloadProblem } from "../step-arguments";
import type { StepEnding, StepResults } from "./step-results";
import { waitingStepReport } from "./stored-report";

export async function executeGate(context: RunContext, gate: PlannedGate, results: StepResults): Promise<StepEnding> {
  const { id, location, role, condition } = gate;
  const { journal, hooks, machine, reporter } = context;
  const state = stepState(journal.state, id);
  const confidence = gate.confidence && judgeConfidence(context, id, gate.confidence, results);
  const pass = (): StepEnding =>
    ended(context, gate, results, { status: "completed", confidence }, fromPlain({}, { kind: "map", value: STRING }));
  if (confidence) reporter.notes.add(describeConfidence(confidence));
  if (confidence?.decision === "auto_approved") return pass();
  if (!state.decision && gate.isPassed) {
    reporter.notes.add(`The gate \`${id}\` was passed without approval, as this is a demo run of one step.`);
    return pass();
  }
  if (!state.decision) {
    const before = results.stepsBefore(gate).filter(({ kind }) => kind !== "approval_gate");
    const hash = machine.sha256(JSON.stringify(before.map((step) => [step.id, results.hashOf(step.id)])));
    const question = {
      role,
      condition,
      before: before.map((step) => step.id),
      hash,
      also_read: results.alsoReadBehind(gate, before),
    };
    const show = (step: string) => ({ step, value: showValue(results.valueOf(step) as TypedValue) });
    const answer = await hooks.askGate?.({
      step: id,
      role,
      condition,
      results: question.before.map(show),
      hash,
      alsoRead: question.also_read,
    });
    if (answer !== "approve" && answer !== "reject")
      return ended(context, gate, results, { status: "awaiting_approval", confidence, question });
    const at = timestamp(machine);
    journal.add({
      kind: "decision",
      step: id,
      approval: { granted: answer === "approve", approver: hooks.approver ?? "prompt", at, hash },
    });
  }
  if (state.decision?.granted) return pass();
  const failure = { ...rejectionOf(id), location };
  const error = context.storedReporter.error(failure, id);
  return { ...ended(context, gate, results, { status: "failed", confidence, error }), failure };
}

export function rejectionOf(gate: string): Failure {
  return { kind: "GateRejected", message: `the gate \`${gate}\` was rejected` };
}

export async function executeTrigger(
  context: RunContext,
  trigger: PlannedTrigger,
  results: StepResults,
): Promise<StepEnding> {
  const { id, description, isPassed } = trigger;
  const { journal, hooks, plan, reporter } = context;
  const state = stepState(journal.state, id);
  for (let problem: string | undefined; state.payload === undefined; ) {
    const payload = await hooks.askTrigger?.({ step: id, description, problem });
    if (payload === undefined) break;
    problem = payloadProblem(plan.kind === "workflow" ? plan.steps : [], id, payload);
    if (!problem) journal.add({ kind: "payload", step: id, payload });
  }
  if (state.payload === undefined) {
    if (!isPassed) return ended(context, trigger, results, { status: "awaiting_external_event" });
    reporter.notes.add(`The trigger \`${id}\` was passed with the payload \`{}\`, as this is a demo run of one step.`);
  }
  return ended(context, trigger, results, { status: "completed" }, fromPlain(state.payload ?? "{}", STRING));
}

function ended(
  context: RunContext,
  step: PlannedStep,
  results: StepResults,
  end: Omit<StepEndEntry, "kind" | "step">,
  value?: TypedValue,
): StepEnding {
  context.journal.add({ kind: "step-end", step: step.id, ...end, result: value && results.complete(step, value) });
  return { report: waitingStepReport(context, step.id, value) };
}

/** Only an Int from 0 to 1000 is a score. */
function judgeConfidence(
  { machine }: RunContext,
  gate: string,
  confidence: PlannedConfidence,
  results: StepResults,
): ConfidenceRecord {
  const result = results.valueOf(confidence.sourceStep);
  const number = result?.type.kind === "int" ? Number(toPlain(result)) : -1;
  const score = number >= 0 && number <= TOP_SCORE ? number : null;
  return {
    step_id: gate,
    source_step: confidence.sourceStep,
    alpha_permille: confidence.alphaPermille,
    calibration_sha256: machine.sha256(confidence.calibrationText),
    calibration_examples: confidence.exampleCount,
    threshold_permille: confidence.thresholdPermille,
    score_permille: score,
    decision: score !== null && score >= confidence.thresholdPermille ? "auto_approved" : "escalated",
  };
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

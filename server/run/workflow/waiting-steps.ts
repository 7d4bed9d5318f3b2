// Gates and triggers: the steps that wait for a person or an event.
import type { Calibration } from "../../project/workflows/calibration";
import type { Approval, ConfidenceRecord, StepReport } from "../../protocol/run-report";
import { fromPlain, toPlain } from "../../vm/convert/plain";
import { showValue } from "../../vm/convert/show";
import { STRING } from "../../vm/value-type";
import type { TypedValue } from "../../vm/values/value";
import type { GateQuestion } from "../hooks";
import type { PlannedConfidence, PlannedGate, PlannedStep, PlannedTrigger } from "../plan";
import type { RunContext } from "../program-run";
import { stepState } from "../state";
import { payloadProblem } from "../step-arguments";
import { type StepEnding, type StepResults, stepReport } from "./step-results";

const TOP_SCORE = 1000;

export async function executeGate(context: RunContext, gate: PlannedGate, results: StepResults): Promise<StepEnding> {
  const { id, location } = gate;
  const { notes } = context.reporter;
  const confidence = gate.confidence && judgeConfidence(context, id, gate.confidence, results);
  const pass = (approval?: Approval): StepEnding =>
    completed(context, gate, results, fromPlain({}, { kind: "map", value: STRING }), { confidence, approval });
  if (confidence) notes.add(describeConfidence(confidence));
  if (confidence?.decision === "auto_approved") return pass();

  const state = stepState(context.state, id);
  if (!state.decision && gate.isPassed) {
    notes.add(`The gate \`${id}\` was passed without approval, as this is a demo run of one step.`);
    return pass();
  }
  if (!state.decision) {
    const answer = (await context.hooks.askGate?.(gateQuestion(context, gate, results))) ?? "pause";
    if (answer === "pause") return { report: stepReport(id, "awaiting_approval", { confidence }) };
    state.decision = { granted: answer === "approve", approver: "prompt" };
  }
  const approval = state.decision;
  if (approval.granted) return pass(approval);
  const failure = { kind: "GateRejected", message: `the gate \`${id}\` was rejected`, location };
  return { report: stepReport(id, "failed", { error: failure.message, confidence, approval }), failure };
}

function gateQuestion({ machine, reporter }: RunContext, gate: PlannedGate, results: StepResults): GateQuestion {
  const { id: step, role, condition } = gate;
  const before = results.stepsBefore(gate).filter(({ kind }) => kind !== "approval_gate");
  const show = (id: string): string => showValue(results.valueOf(id) as TypedValue, reporter.detail.maxCharacters);
  return {
    step,
    role,
    condition,
    results: before.map(({ id }) => ({ step: id, value: show(id) })),
    hash: machine.sha256(JSON.stringify(before.map(({ id }) => [id, results.hashOf(id)]))),
  };
}

export async function executeTrigger(
  context: RunContext,
  trigger: PlannedTrigger,
  results: StepResults,
): Promise<StepEnding> {
  const { id, description, isPassed } = trigger;
  const state = stepState(context.state, id);
  for (let problem: string | undefined; state.payload === undefined; ) {
    const payload = await context.hooks.askTrigger?.({ step: id, description, problem });
    if (payload === undefined) break;
    problem = payloadProblem(context.plan.kind === "workflow" ? context.plan.steps : [], id, payload);
    if (!problem) state.payload = payload;
  }
  if (state.payload === undefined) {
    if (!isPassed) return { report: stepReport(id, "awaiting_external_event") };
    const note = `The trigger \`${id}\` was passed with the payload \`{}\`, as this is a demo run of one step.`;
    context.reporter.notes.add(note);
  }
  return completed(context, trigger, results, fromPlain(state.payload ?? "{}", STRING));
}

function completed(
  { reporter }: RunContext,
  step: PlannedStep,
  results: StepResults,
  value: TypedValue,
  more?: Partial<StepReport<string>>,
): StepEnding {
  results.set(step, value);
  const result = { output_hash: results.hashOf(step.id), ...reporter.result(value) };
  return { report: stepReport(step.id, "completed", { ...result, ...more }) };
}

/** The least score at which wrong answers are rare enough for `alphaPermille`, or 1001 if there is none. */
export function thresholdOf(examples: Calibration["examples"], alphaPermille: number): number {
  const wrong = examples.filter(({ correct }) => !correct).map(({ score }) => score);
  const candidates = [...new Set([0, ...examples.map(({ score }) => score)])].sort((left, right) => left - right);
  const isSafe = (threshold: number): boolean => {
    const passing = wrong.reduce((count, score) => (score >= threshold ? count + 1 : count), 0);
    return (passing + 1) * 1000 <= alphaPermille * (wrong.length + 1);
  };
  return candidates.find(isSafe) ?? TOP_SCORE + 1;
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

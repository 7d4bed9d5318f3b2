import type { Calibration } from "../../project/workflows/calibration";
import type { ConfidenceRecord } from "../../protocol/run-report";
import type { PlannedConfidence } from "../plan";
import { sha256 } from "../sha256";

const TOP_SCORE = 1000;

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

/** `result` is the source step's, as tagged JSON. Only an Int from 0 to 1000 is a score. */
export function judgeConfidence(gate: string, confidence: PlannedConfidence, result: string): ConfidenceRecord {
  const number = Number(/^\{"Int":(\d+)\}$/.exec(result)?.[1]);
  const score = number <= TOP_SCORE ? number : null;
  return {
    step_id: gate,
    source_step: confidence.sourceStep,
    alpha_permille: confidence.alphaPermille,
    calibration_sha256: sha256(confidence.calibrationText),
    calibration_examples: confidence.exampleCount,
    threshold_permille: confidence.thresholdPermille,
    score_permille: score,
    decision: score !== null && score >= confidence.thresholdPermille ? "auto_approved" : "escalated",
  };
}

import type { FileProblem, JsonDocument } from "../json/document";
import { booleanOf, itemsOf, numberOf, valueAt } from "../json/nodes";
import { BOOLEAN, COUNT, type Format, recordOf } from "../json/shape";

/** Past scores of a confidence gate's source step, each with whether the answer proved right. */
export interface Calibration {
  readonly json: JsonDocument;
  readonly examples: readonly { readonly score: number; readonly correct: boolean }[];
  readonly problems: readonly FileProblem[];
}

export const TOP_SCORE = 1000;
const MAX_CALIBRATION_BYTES = 4 * 1024 * 1024;

export function readCalibration(json: JsonDocument): Calibration {
  const examples = itemsOf(valueAt(json.root, "examples")).map((example) => ({
    score: numberOf(valueAt(example, "score")) ?? 0,
    correct: booleanOf(valueAt(example, "correct")) ?? false,
  }));
  if (new TextEncoder().encode(json.text).length <= MAX_CALIBRATION_BYTES)
    return { json, examples, problems: json.problems };
  const location = { file: json.file, start: 0, end: 1 };
  return {
    json,
    examples,
    problems: [
      {
        kind: "bad-value",
        severity: "error",
        location,
        fact: "A calibration file may have 4 MiB at most.",
        wayOut: "Keep fewer examples.",
      },
    ],
  };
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

export const CALIBRATION_FORMAT: Format = {
  title: "calibration file",
  isStrict: false,
  version: { key: "version", known: [1] },
  shape: recordOf({
    version: { shape: COUNT, required: "always", usualValue: 1, doc: "The version of this format: 1." },
    examples: {
      required: "always",
      doc: "Past answers, from which the gate works out the score that is safe to pass.",
      shape: {
        type: "array",
        isNonEmpty: true,
        items: recordOf({
          score: {
            shape: { type: "integer", least: 0, most: 1000 },
            required: "always",
            doc: "The confidence that the step gave, from 0 to 1000.",
          },
          correct: { shape: BOOLEAN, required: "always", doc: "Whether that answer proved right." },
        }),
      },
    },
  }),
};

import type { Calibration } from "../../project/workflows/calibration";
import { valueAt } from "../json-text";
import { thresholdOf } from "../workflow/waiting-steps";
import { type BundleFiles, calibrationName } from "./bundle-files";
import { sha256 } from "./sha256";

/** Works each confidence gate's decision out again, from the calibration in the bundle. */
export function* confidenceProblems(files: BundleFiles): Generator<string> {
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

import { explanationOf, joinSentences } from "../../../grammar/explanation";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { Finding } from "../finding";
import { type Rule, toFinding } from "../rule";
import { plainReport, reportFileProblems } from "./file-problems";
import { withMixUpAdvice } from "./mix-up";

const MIX_UP =
  "If this is another product's policy, add it to `exclude` in `boruna.json`, or name yours under `policy` there.";

export const invalidPolicy: Rule = {
  name: "invalid-policy",
  summary: "A policy or a `policy.ax.json` that cannot be read, and so allows and denies nothing.",
  isFatal: true,

  file(file, project) {
    const reports = reportFileProblems(file, project, ["policy", "package-policy"]);
    const mayBeForeign =
      reports.length > 0 && project.policyFor(file).chosenBy === "nearest" && project.roleOf(file) === "policy";
    return mayBeForeign ? withMixUpAdvice(reports, project.json(file), MIX_UP) : reports;
  },

  /** A chosen policy that is missing, or a file of another kind, has no findings of its own. */
  workflow({ file, stepsKey }, project) {
    const inForce = project.policyFor(file);
    if (inForce.kind === "valid" || !inForce.file) return [];
    const exists = project.files.kindOf(inForce.file) === "file";
    const isToldElsewhere = inForce.chosenBy === "settings" || (exists && project.roleOf(inForce.file) === "policy");
    return isToldElsewhere
      ? []
      : [
          {
            severity: "error",
            location: stepsKey,
            ...explanationOf(inForce),
            wayOut: joinSentences(inForce.wayOut, "Choose another policy."),
          },
        ];
  },
};

/** For a policy that is in force for a run alone. It is not one of the project's files, so no rule has seen it. */
export function problemsOfRunPolicy(inForce: PolicyInForce): Finding[] {
  if (inForce.kind !== "invalid") return [];
  const { json, problems } = inForce.source;
  const reports = problems.map(plainReport);
  const told = inForce.chosenBy === "nearest" ? withMixUpAdvice(reports, json, MIX_UP) : reports;
  return told.map((report) => toFinding(invalidPolicy, report));
}

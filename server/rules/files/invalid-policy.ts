import type { Rule } from "../rule";
import { reportFileProblems } from "./file-problems";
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
    return mayBeForeign ? withMixUpAdvice(reports, file, project, MIX_UP) : reports;
  },

  /** A chosen policy that is missing, or a file of another kind, has no findings of its own. */
  workflow({ file, stepsKey }, project) {
    const inForce = project.policyFor(file);
    if (inForce.kind === "valid" || !inForce.file) return [];
    const exists = project.files.kindOf(inForce.file) === "file";
    const isToldElsewhere = inForce.chosenBy === "settings" || (exists && project.roleOf(inForce.file) === "policy");
    return isToldElsewhere
      ? []
      : [{ severity: "error", location: stepsKey, message: `${inForce.reason} Choose another policy.` }];
  },
};

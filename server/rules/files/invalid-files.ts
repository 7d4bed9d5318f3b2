import { didYouMean, explanationOf, joinSentences } from "../../../grammar/explanation";
import { BUILT_IN_POLICIES } from "../../capabilities/policy";
import { type FileId, isTestFile } from "../../language/location";
import { closestName } from "../../language/suggest";
import { changeName } from "../../project/json/edits";
import { relativePath } from "../../project/paths";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { Project } from "../../project/project";
import type { Settings } from "../../project/settings";
import type { Finding } from "../finding";
import { type Report, type Rule, toFinding } from "../rule";
import { plainReport, reportFileProblems, reportTestFile, withMixUpAdvice } from "./file-problems";
import { reportBackslash, reportMissingFile } from "./missing-file";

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
    if (isToldElsewhere) return [];
    const wayOut = joinSentences(inForce.wayOut, "Choose another policy.");
    return [{ severity: "error", location: stepsKey, ...explanationOf(inForce), wayOut }];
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

export const invalidSettings: Rule = {
  name: "invalid-settings",
  summary: "A `boruna.json` with bad JSON, an unknown key or rule, or a policy that does not exist.",
  isFatal: true,

  *file(file, project) {
    if (project.roleOf(file) !== "settings") return;
    yield* reportFileProblems(file, project, ["settings"]);
    const { policy, libs } = project.settingsFor(file);
    if (policy && !BUILT_IN_POLICIES.has(policy.choice)) yield* checkPolicy(project, policy);
    for (const { folder, text, location } of libs) {
      if (project.files.kindOf(folder) === "folder") continue;
      const missing = { fact: `There is no folder \`${text}\`.`, wayOut: "Create it, or correct the path." };
      yield { ...(reportBackslash("The folder", { text, location }) ?? missing), severity: "warning", location };
    }
  },
};

export function checkPolicy(project: Project, policy: NonNullable<Settings["policy"]>): Report[] {
  const { text, location } = policy;
  const file = policy.choice as FileId;
  if (project.files.kindOf(file) === "file") {
    const isPolicy = project.roleOf(file) === "policy" || project.policyFile(file)?.policy;
    return isPolicy
      ? []
      : [{ severity: "error", location, fact: `\`${text}\` is not a valid policy.`, wayOut: "Name a policy file." }];
  }
  const meant = closestName(text, BUILT_IN_POLICIES.keys());
  if (!meant) return reportMissingFile(project, { subject: "The policy", written: policy, file });
  return [
    {
      severity: "error",
      location,
      fact: `\`${text}\` is neither a built-in policy nor a file.`,
      wayOut: didYouMean(meant),
      fixes: () => [{ ...changeName(policy, meant), kind: "widening" }],
    },
  ];
}

export const invalidManifest: Rule = {
  name: "invalid-manifest",
  summary: "A `package.ax.json` with bad JSON, a wrong value, or an exposed module that does not exist.",
  isFatal: true,
  file: (file, project) => reportFileProblems(file, project, ["manifest"]),
  *manifest(manifest, project) {
    for (const module of manifest.exposedModules ?? []) {
      const subject = "In `src/`, the module";
      yield* reportMissingFile(project, { subject, written: module, file: module.file, template: "" });
      if (isTestFile(module.file)) yield reportTestFile(module, "be an exposed module");
    }
    for (const { folder, reason } of project.closedSourceFoldersOf(manifest)) {
      const fact = `The folder \`${relativePath(manifest.folder, folder)}\` cannot be listed: ${reason}.`;
      yield {
        severity: "error",
        location: manifest.nameLocation,
        fact,
        cause: "What the package needs is therefore unknown.",
        wayOut: "Make the folder readable.",
      };
    }
  },
};

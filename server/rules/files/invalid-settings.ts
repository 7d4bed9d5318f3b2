import { BUILT_IN_POLICIES } from "../../capabilities/policy";
import type { FileId } from "../../language/location";
import { closestName } from "../../language/suggest";
import { replaceName } from "../../project/json/edits";
import type { Project } from "../../project/project";
import type { Settings } from "../../project/settings";
import type { Report, Rule } from "../rule";
import { reportFileProblems } from "./file-problems";
import { reportMissingFile } from "./missing-file";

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
      yield {
        severity: "warning",
        location,
        fact: `There is no folder \`${text}\`.`,
        wayOut: "Create it, or correct the path.",
      };
    }
  },
};

function checkPolicy(project: Project, policy: NonNullable<Settings["policy"]>): Report[] {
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
      wayOut: `Did you mean \`${meant}\`?`,
      fixes: () => [{ title: `Change to \`${meant}\``, kind: "widening", edits: [replaceName(policy, meant)] }],
    },
  ];
}

import { NO_CAPABILITIES, namesIn } from "../../capabilities/capability-set";
import { leastPolicyText } from "../../project/analysis/least-policy";
import { needsOfStep } from "../../project/analysis/needs";
import { listingOf } from "../../project/analysis/why";
import { POLICY_FILE } from "../../project/file-names";
import { childOf } from "../../project/paths";
import type { Project } from "../../project/project";
import type { Workflow } from "../../project/workflows/workflow";
import type { Fix } from "../finding";
import type { Report, Rule } from "../rule";
import { showSet } from "./wording";

export const WAYS_TO_CHOOSE_A_POLICY =
  "Put a `policy.json` beside the workflow, set `policy` in `boruna.json`, or choose one with `--policy` or in the editor.";

export const noPolicy: Rule = {
  name: "no-policy",
  summary: "A workflow lists or needs capabilities, and no policy is chosen to hold them against.",
  workflow(workflow: Workflow, project: Project): Report[] {
    if (project.policyFor(workflow.file).chosenBy !== "nothing") return [];
    const wanted = workflow.steps.reduce(
      (set, step) => set | step.listed | needsOfStep(project, step),
      NO_CAPABILITIES,
    );
    if (!wanted) return [];
    const related = namesIn(wanted).flatMap((name) => {
      const step = workflow.steps.find(({ listed }) => namesIn(listed).includes(name));
      return step ? { location: listingOf(step, name), message: `step \`${step.id}\` lists \`${name}\`` } : [];
    });
    return [
      {
        severity: "info",
        location: workflow.stepsKey,
        fact: `No policy is chosen, so a run would be denied ${showSet(wanted)}.`,
        wayOut: WAYS_TO_CHOOSE_A_POLICY,
        related,
        fixes: () => createPolicyFixes(project, workflow),
      },
    ];
  },
};

export function createPolicyFixes(project: Project, workflow: Workflow): Fix[] {
  const file = childOf(workflow.folder, POLICY_FILE);
  if (project.files.kindOf(file)) return [];
  const newFiles = [{ file, text: leastPolicyText(project, workflow) }];
  return [{ title: "Create least-privilege policy", kind: "widening", edits: [], newFiles }];
}

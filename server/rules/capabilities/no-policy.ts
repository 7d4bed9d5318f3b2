import { type CapabilitySet, hasCapability, NO_CAPABILITIES, namesIn } from "../../capabilities/capability-set";
import type { FileId } from "../../language/location";
import { type LeastPolicy, leastPolicy } from "../../project/analysis/least-policy";
import { needsOfStep, sourceOf } from "../../project/analysis/needs";
import { programOfMain } from "../../project/analysis/programs";
import { listingOf } from "../../project/analysis/why";
import { POLICY_FILE } from "../../project/file-names";
import { replaceNode } from "../../project/json/edits";
import { valueAt } from "../../project/json/nodes";
import { childOf } from "../../project/paths";
import type { Project } from "../../project/project";
import type { TextEdit } from "../../project/text-edit";
import type { Workflow } from "../../project/workflows/workflow";
import type { Fix } from "../finding";
import type { Report, Rule } from "../rule";
import { undeclare } from "./annotation-edits";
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
  const least = leastPolicy(project, workflow);
  const edits = unreachedRemovals(project, workflow, least);
  const fix: Fix = {
    title: "Create least-privilege policy",
    kind: "widening",
    edits: [],
    newFiles: [{ file, text: least.text }],
  };
  return edits.length > 0 ? [{ ...fix, title: `${fix.title}, and remove unused capabilities`, edits }, fix] : [fix];
}

/** Takes what the least policy denies out of the steps' lists, and out of the annotations in their own files. */
export function unreachedRemovals(project: Project, { json }: Workflow, { unreached }: LeastPolicy): TextEdit[] {
  const bySource = new Map<FileId, CapabilitySet>();
  const listEdits = unreached.flatMap(({ step, set }) => {
    const source = sourceOf(step);
    if (source) bySource.set(source, set | (bySource.get(source) ?? NO_CAPABILITIES));
    const list = valueAt(step.node, "capabilities");
    const kept = step.capabilities.filter(({ capability }) => !capability || !hasCapability(set, capability));
    return list
      ? replaceNode(
          json,
          list,
          kept.map(({ text }) => text),
        )
      : [];
  });
  const annotationEdits = [...bySource].flatMap(([source, set]) =>
    programOfMain(project, source).functions.flatMap(({ module, checked }) =>
      checked.signature.declared & set ? (undeclare(module, checked, set) ?? []) : [],
    ),
  );
  return [...listEdits, ...annotationEdits];
}

import type { FileRole } from "../../project/project";
import type { Rule } from "../rule";
import { manifestDifferences } from "./portable-manifest";
import { workflowDifferences } from "./portable-workflow";

const READ_BY_THE_REFERENCE: readonly (FileRole | undefined)[] = [
  "workflow",
  "policy",
  "manifest",
  "package-policy",
  "calibration",
];

/** The part of `reference-rejects` that concerns JSON files. */
export const referenceRejectsJson: Required<Pick<Rule, "workflow" | "manifest" | "file">> = {
  workflow: workflowDifferences,
  manifest: manifestDifferences,
  file(file, project) {
    const content = project.content(file);
    if (content.kind !== "text" || !content.hasBom || !READ_BY_THE_REFERENCE.includes(project.roleOf(file))) return [];
    return [
      {
        severity: "hint",
        location: { file, start: 0, end: 0 },
        fact: "The reference rejects JSON that starts with a byte order mark.",
        wayOut: "Save the file as UTF-8 without one.",
      },
    ];
  },
};

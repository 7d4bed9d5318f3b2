import { referenceRejectsJson } from "../files/reference-rejects-json";
import type { Rule } from "../rule";
import { portabilityOf, toReport } from "./portability";
import { workflowSteps } from "./steps";

export const PORTABILITY_RULES: readonly Rule[] = [
  {
    name: "reference-differs",
    summary: "Boruna's Rust implementation runs this code to another result.",
    source: (module, project) => portabilityOf(project, module.file).differs,
  },
  {
    name: "reference-rejects",
    summary: "Boruna's Rust implementation does not accept this.",
    givesOnlyHints: true,
    source: (module, project, users) => [
      ...portabilityOf(project, module.file).rejects,
      ...workflowSteps(module, users).map((found) => toReport(project, module, found)),
    ],
    ...referenceRejectsJson,
  },
];

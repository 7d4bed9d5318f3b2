import { createChecker } from "../rules/checker";
import { diagnosticsJson } from "../rules/diagnostics-json";
import type { Answer } from "./answer";
import { GIVEN_SOURCE, givenProject } from "./given-project";

export function checkSource(source: string, name: string): Answer {
  const project = givenProject(new Map([[GIVEN_SOURCE, source]]));
  const findings = createChecker(project).findingsIn(GIVEN_SOURCE);
  const diagnostics = diagnosticsJson(project, findings, () => name).map(({ suggested_patches, ...diagnostic }) => ({
    ...diagnostic,
    ...(suggested_patches.length > 0 && { patches: suggested_patches }),
  }));
  return { success: true, file: name, diagnostics_count: diagnostics.length, diagnostics };
}

import type { RuleName } from "../project/rule-names";
import { CAPABILITY_RULES } from "./capabilities/rules";
import { invalidDemo } from "./files/invalid-demo";
import { invalidManifest, invalidPolicy, invalidSettings } from "./files/invalid-files";
import { invalidScenario } from "./files/invalid-scenario";
import { invalidWorkflow } from "./files/invalid-workflow";
import { unresolvedDependency } from "./files/unresolved-dependency";
import { referenceDiffers, referenceRejects } from "./portability/portability";
import type { Rule } from "./rule";
import { SOURCE_RULES } from "./source/rules";

export const RULES: readonly Rule[] = [
  ...SOURCE_RULES,
  invalidWorkflow,
  invalidPolicy,
  invalidManifest,
  invalidSettings,
  invalidDemo,
  invalidScenario,
  unresolvedDependency,
  ...CAPABILITY_RULES,
  referenceDiffers,
  referenceRejects,
];

/** Whether the rule is about capabilities or policies. A demo run of one file or step goes ahead despite these. */
export function isCapabilityRule(name: RuleName): boolean {
  return CAPABILITY_RULES.some((rule) => rule.name === name);
}

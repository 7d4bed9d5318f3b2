import type { RuleName } from "../project/rule-names";
import { CAPABILITY_RULES } from "./capabilities/rules";
import { FILE_RULES } from "./files/rules";
import { PORTABILITY_RULES } from "./portability/rules";
import type { Rule } from "./rule";
import { SOURCE_RULES } from "./source/rules";

export const RULES: readonly Rule[] = [...SOURCE_RULES, ...FILE_RULES, ...CAPABILITY_RULES, ...PORTABILITY_RULES];

/** Whether the rule is about capabilities or policies. A demo run of one file or step goes ahead despite these. */
export function isCapabilityRule(name: RuleName): boolean {
  return CAPABILITY_RULES.some((rule) => rule.name === name);
}

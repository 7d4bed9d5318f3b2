import type { RuleName } from "../project/rule-names";
import { CAPABILITY_RULES } from "./capabilities/rules";
import type { Finding } from "./finding";
import type { Rule } from "./rule";
import { SOURCE_RULES } from "./source/rules";

export const RULES: readonly Rule[] = [...SOURCE_RULES, ...CAPABILITY_RULES];

/** Whether the rule is about capabilities or policies. A demo run of one file or step goes ahead despite these. */
export function isCapabilityRule(name: RuleName): boolean {
  return CAPABILITY_RULES.some((rule) => rule.name === name);
}

/** Whether the finding leaves its file without a meaning, so that no analysis of that file can be trusted. */
export function isFatal({ rule, severity }: Finding): boolean {
  return severity === "error" && RULES.some((each) => each.name === rule && each.isFatal);
}

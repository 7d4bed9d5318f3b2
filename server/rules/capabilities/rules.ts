import type { Rule } from "../rule";
import { budgetExceeded } from "./budget-exceeded";
import { effectNotPermitted } from "./effect-not-permitted";
import { flowDenied } from "./flow-denied";
import { frameworkPurity } from "./framework-purity";
import { manifestCapabilityMissing } from "./manifest-capability-missing";
import { noPolicy } from "./no-policy";
import { packagePolicyDenies } from "./package-policy-denies";
import { policyDenies } from "./policy-denies";
import { stepCapabilityMissing } from "./step-capability-missing";
import { stepInput } from "./step-input";
import { undeclaredCapability } from "./undeclared-capability";
import { unknownCapability } from "./unknown-capability";
import { untrustedText } from "./untrusted-text";
import { unusedCapability } from "./unused-capability";

export const CAPABILITY_RULES: readonly Rule[] = [
  undeclaredCapability,
  frameworkPurity,
  unknownCapability,
  unusedCapability,
  stepCapabilityMissing,
  policyDenies,
  budgetExceeded,
  flowDenied,
  untrustedText,
  noPolicy,
  stepInput,
  manifestCapabilityMissing,
  packagePolicyDenies,
  effectNotPermitted,
];

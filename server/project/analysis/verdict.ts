import type { CapabilityName } from "../../capabilities/capabilities";
import { ruleFor } from "../../capabilities/policy";
import type { Location } from "../../language/location";
import type { PolicyInForce } from "../policies/policy-file";

export interface Verdict {
  /** `unknown` while no policy is chosen, or the chosen one cannot be read. */
  readonly kind: "allowed" | "denied" | "unknown";
  /** A sentence, with names in backticks. */
  readonly reason: string;
  /** The rule or the `default_allow` that decides it, in a policy file. */
  readonly location?: Location | undefined;
}

export function judge(inForce: PolicyInForce, name: CapabilityName): Verdict {
  if (inForce.kind !== "valid") return { kind: "unknown", reason: inForce.reason };
  if (inForce.chosenBy === "nothing") {
    return { kind: "unknown", reason: "No policy is chosen, so a run uses `default`, which denies everything." };
  }
  const { policy, source } = inForce;
  const { allow, budget } = ruleFor(policy, name);
  const calls = budget > 0 ? `, for ${budget} ${budget === 1 ? "call" : "calls"} in a run` : "";
  const byDefault =
    source && !policy.rules.has(name) ? `: it has no rule for it, and \`default_allow\` is ${allow}` : "";
  return {
    kind: allow ? "allowed" : "denied",
    reason: `The policy \`${inForce.name}\` ${allow ? `allows \`${name}\`${calls}` : `denies \`${name}\``}${byDefault}.`,
    location:
      source &&
      (source.ruleLocations.get(name) ?? source.defaultAllowLocation ?? { file: source.file, start: 0, end: 1 }),
  };
}

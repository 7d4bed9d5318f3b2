import { findCapability } from "../../capabilities/capabilities";
import { type CapabilitySet, NO_CAPABILITIES, setOf } from "../../capabilities/capability-set";
import { likelyCapabilities } from "./wording";

/** What the unknown names in a list seem to stand for. Their `unknown-capability` is the one finding for that cause. */
export function misspeltIn(names: readonly { readonly text: string }[] | undefined): CapabilitySet {
  let set = NO_CAPABILITIES;
  for (const { text } of names ?? []) if (!findCapability(text)) set |= setOf(...likelyCapabilities(text));
  return set;
}

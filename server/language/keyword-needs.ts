import { CAPABILITIES } from "../capabilities/capabilities";
import { type CapabilitySet, NO_CAPABILITIES, setOf } from "../capabilities/capability-set";

const NEEDS = new Map<string, CapabilitySet>(
  CAPABILITIES.flatMap(({ name, keyword }) => (keyword ? [[keyword, setOf(name)] as const] : [])),
);

export function needsOfKeyword(word: string): CapabilitySet {
  return NEEDS.get(word) ?? NO_CAPABILITIES;
}

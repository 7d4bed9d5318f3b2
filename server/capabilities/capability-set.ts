import { CAPABILITIES, type CapabilityName, capability } from "./capabilities";

/** One bit per capability id: `a | b` is the union, `a & b` the intersection and `a & ~b` the difference. */
export type CapabilitySet = number;

export const NO_CAPABILITIES: CapabilitySet = 0;
export const ALL_CAPABILITIES: CapabilitySet = (1 << CAPABILITIES.length) - 1;

export function setOf(...names: readonly CapabilityName[]): CapabilitySet {
  let set = NO_CAPABILITIES;
  for (const name of names) set |= 1 << capability(name).id;
  return set;
}

export function hasCapability(set: CapabilitySet, name: CapabilityName): boolean {
  return (set & (1 << capability(name).id)) !== 0;
}

/** In order of id. */
export function namesIn(set: CapabilitySet): CapabilityName[] {
  return CAPABILITIES.filter(({ id }) => set & (1 << id)).map(({ name }) => name);
}

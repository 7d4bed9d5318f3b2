import type { Explanation } from "../../../grammar/explanation";
import { CAPABILITIES, type CapabilityName, findCapability } from "../../capabilities/capabilities";
import { type CapabilitySet, NO_CAPABILITIES, namesIn, setOf } from "../../capabilities/capability-set";
import { closestName } from "../../language/suggest";
import { quotedList } from "../../protocol/text";

export function showSet(set: CapabilitySet): string {
  return quotedList(namesIn(set), "and");
}

export function itOrThem(set: CapabilitySet): string {
  return (set & (set - 1)) === 0 ? "it" : "them";
}

const SPELLINGS = CAPABILITIES.flatMap(({ name, alias }) => (alias ? [name, alias] : [name]));

/** What an unknown name may have been meant as: a near miss, else all of its family, as for `fs` or `fs.*`. */
export function likelyCapabilities(written: string): CapabilityName[] {
  const near = findCapability(closestName(written, SPELLINGS) ?? "");
  if (near) return [near.name];
  const family = written.toLowerCase().split(/[._]/)[0];
  return CAPABILITIES.map(({ name }) => name).filter((name) => name.split(".")[0] === family);
}

export function notACapability(written: string): Explanation {
  const likely = likelyCapabilities(written);
  const all = quotedList(
    CAPABILITIES.map(({ name }) => name),
    "and",
  );
  const wayOut = likely.length > 0 ? `Did you mean ${quotedList(likely, "or")}?` : `The capabilities are ${all}.`;
  return { fact: `\`${written}\` is not a capability.`, wayOut };
}

/** What the unknown names in a list seem to stand for. Their `unknown-capability` is the one finding for that cause. */
export function misspeltIn(names: readonly { readonly text: string }[] | undefined): CapabilitySet {
  let set = NO_CAPABILITIES;
  for (const { text } of names ?? []) if (!findCapability(text)) set |= setOf(...likelyCapabilities(text));
  return set;
}

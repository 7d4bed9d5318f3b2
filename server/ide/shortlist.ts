import { bestMatches } from "./matching";

const MOST_ITEMS = 400;

/** Cuts long lists of completions down to what best matches the typed text, before an item is made of each. */
export interface Shortlist {
  of<Candidate>(candidates: readonly Candidate[], nameOf: (candidate: Candidate) => string): readonly Candidate[];
  wasCut(): boolean;
}

export function createShortlist(typed: string): Shortlist {
  let wasCut = false;
  return {
    of(candidates, nameOf) {
      if (!wasCut && candidates.length <= MOST_ITEMS) return candidates;
      wasCut = true;
      return bestMatches(candidates, nameOf, typed).slice(0, MOST_ITEMS);
    },
    wasCut: () => wasCut,
  };
}

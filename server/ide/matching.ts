/**
 * The candidates that hold the typed letters in order, whatever their case, as editors match them: first the whole name,
 * then its start, then a part of it, then the rest. Each of these groups keeps its order.
 */
export function bestMatches<Candidate>(
  candidates: readonly Candidate[],
  nameOf: (candidate: Candidate) => string,
  typed: string,
): Candidate[] {
  const wanted = typed.toLowerCase();
  const groups: [Candidate[], Candidate[], Candidate[], Candidate[]] = [[], [], [], []];
  for (const candidate of candidates) {
    const name = nameOf(candidate).toLowerCase();
    if (!holdsInOrder(name, wanted)) continue;
    groups[name === wanted ? 0 : name.startsWith(wanted) ? 1 : name.includes(wanted) ? 2 : 3].push(candidate);
  }
  return groups[0].concat(groups[1], groups[2], groups[3]);
}

function holdsInOrder(name: string, letters: string): boolean {
  let from = 0;
  for (let index = 0; index < letters.length; index++) {
    from = name.indexOf(letters.charAt(index), from) + 1;
    if (from === 0) return false;
  }
  return true;
}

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

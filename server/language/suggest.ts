import { distance } from "fastest-levenshtein";
import { BUILTIN_PREFIX } from "./builtins";

/** Edit distance is quadratic in the length, and nobody mistypes a name this long by hand. */
const LONGEST_COMPARED = 100;

/** The candidate that `name` most likely misspells, if any is near enough. The first of equally near ones wins. */
export function closestName(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > LONGEST_COMPARED) return undefined;
  const wanted = essenceOf(name);
  let closest: string | undefined;
  let mostEdits = Math.min(3, Math.floor(wanted.length / 3));
  for (const candidate of candidates) {
    if (candidate === name) continue;
    const offered = essenceOf(candidate);
    if (Math.abs(offered.length - wanted.length) > mostEdits) continue;
    const edits = editsBetween(wanted, offered);
    if (edits > mostEdits) continue;
    if (edits === 0) return candidate;
    closest = candidate;
    mostEdits = edits - 1;
  }
  return closest;
}

/** Wrong case and a missing or surplus prefix cost nothing. */
function essenceOf(name: string): string {
  return (name.startsWith(BUILTIN_PREFIX) ? name.slice(BUILTIN_PREFIX.length) : name).toLowerCase();
}

/** Two swapped neighbours are one slip, though Levenshtein counts two. */
function editsBetween(left: string, right: string): number {
  const edits = distance(left, right);
  if (edits !== 2 || left.length !== right.length) return edits;
  let at = 0;
  while (left[at] === right[at]) at++;
  return left[at] === right[at + 1] && left[at + 1] === right[at] ? 1 : edits;
}

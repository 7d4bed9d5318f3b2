import { showType } from "../../language/show";
import type { Type } from "../../language/types";
import { listOf } from "../../project/wording";

const MOST_LISTED = 8;

/** "`a`, `b` and `c`". A long list is cut short. */
export function listed(names: Iterable<string>): string {
  const shown: string[] = [];
  for (const name of names) {
    if (shown.length === MOST_LISTED) return `${shown.map((each) => `\`${each}\``).join(", ")} and more`;
    shown.push(name);
  }
  return listOf(shown, "and") || "none";
}

export function quoted(type: Type): string {
  return `\`${showType(type)}\``;
}

import type { Item } from "../../../grammar/ast";
import { tokenize } from "../../../grammar/tokens";
import { overlaps } from "../../language/location";
import type { Module } from "../../language/module";
import { namesWrittenIn } from "./names";

/** The file's offset of the first place where the item spells the name in text that the parser had to skip. */
export function skippedUseIn({ tree }: Module, item: Item, name: string): number | undefined {
  if (item.problems.length === 0 || item.kind === "import") return undefined;
  const base = tree.offsetOf(item);
  const next = tree.items[tree.items.indexOf(item) + 1];
  const parsed = new Set(namesWrittenIn(item).map((written) => written.name.start));
  const annotation = item.kind === "function" ? item.annotation : undefined;
  const skipped = tokenize(tree.text.slice(base, next && tree.offsetOf(next))).find(
    (token) => token.text === name && !parsed.has(token.start) && !(annotation && overlaps(annotation, token)),
  );
  return skipped && base + skipped.start;
}

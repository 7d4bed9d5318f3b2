import type { Item, SourceTree } from "./ast";
import type { Explanation } from "./explanation";
import { FilteredList, type Stretch, spliced, splicedOffsets, type Test } from "./filtered-list";
import { findItemText, type ItemText, indentationAfter } from "./item-text";
import { changeBetween, indentationFrom, indexAtOrBefore } from "./lines";
import { isTooLarge, MAX_BROKEN_ITEMS, MAX_FILE_BYTES } from "./notation";
import { parseItem } from "./parser/parse-item";

/** Any text gives a tree. Items of `previous` that the change of text did not touch are reused, as the same objects. */
export function parse(text: string, previous?: SourceTree): SourceTree {
  if (previous?.text === text) return previous;
  if (isTooLarge(text)) {
    return refused(text, {
      fact: `This file is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB.`,
      wayOut: "Split it into libraries.",
    });
  }
  const tree = parseItems(text, previous);
  return tree.itemsWhere(isBroken).length > MAX_BROKEN_ITEMS
    ? refused(text, {
        fact: "More than 10,000 declarations in this file have syntax errors.",
        wayOut: "Is it `.ax` source?",
      })
    : tree;
}

/** Stops early when too many items are broken. */
function parseItems(text: string, previous: SourceTree | undefined): SourceTree {
  const old = previous instanceof Tree && previous.entries.length > 0 ? previous : undefined;
  const { text: oldText = "", entries: oldEntries = [], items: oldItems = [], starts: oldStarts = [] } = old ?? {};
  const { changeStart, sharedTail } = changeBetween(oldText, text);
  const growth = text.length - oldText.length;

  const first = old?.firstReaching(changeStart) ?? 0;
  const last = indexAtOrBefore(oldStarts, oldText.length - sharedTail);
  const spares = new Map(oldEntries.slice(first, last + 1).map((entry) => [entry.itemText.text, entry]));
  const entries: Entry[] = [];
  const starts: number[] = [];
  let oldEnd = oldEntries.length;
  let lookAhead = old?.lookAhead ?? 0;

  let start = oldStarts[first] ?? 0;
  let indentation = (first > 0 ? oldEntries[first]?.itemText.indentation : undefined) ?? indentationFrom(text, 0);
  for (let broken = 0; start < text.length && broken <= MAX_BROKEN_ITEMS; ) {
    // Past the change, an old item that begins at the same place and in the same way is followed by the same ones.
    const index = start > text.length - sharedTail ? indexAtOrBefore(oldStarts, start - growth) : 0;
    if (index > 0 && oldStarts[index] === start - growth && oldEntries[index]?.itemText.indentation === indentation) {
      oldEnd = index;
      break;
    }
    const found = findItemText(text, start, indentation);
    const entry = readEntry(found, found.reach, spares);
    if (isBroken(entry.item)) broken++;
    entries.push(entry);
    starts.push(start);
    lookAhead = Math.max(lookAhead, entry.reach);
    indentation = indentationAfter(text, start, entry.itemText);
    start += entry.itemText.text.length;
  }
  const items = entries.map(({ item }) => item);
  return new Tree(
    text,
    spliced(oldEntries, first, oldEnd, entries),
    spliced(oldItems, first, oldEnd, items),
    splicedOffsets(oldStarts, first, oldEnd, starts, growth),
    lookAhead,
    old && { tree: old, changed: { start: first, end: first + items.length, oldEnd } },
  );
}

export function isBroken({ problems }: Item): boolean {
  return problems.length > 0;
}

interface Entry {
  readonly item: Item;
  readonly itemText: ItemText;
  readonly reach: number;
}

/** Searching through the items this many times costs about as much as one table of their places. */
const SEARCHES_PER_TABLE = 30;

/** Where more items than this are to be tested, one search of the whole text may spare all the rest. */
const TESTS_BEFORE_SEARCH = 50;

class Tree implements SourceTree {
  readonly #list: FilteredList<Item>;
  #indexes: Map<Item, number> | undefined;
  #lastFound = 0;
  #searches = 0;

  constructor(
    readonly text: string,
    readonly entries: readonly Entry[],
    readonly items: readonly Item[],
    readonly starts: readonly number[],
    /** No entry has a longer reach. */
    readonly lookAhead: number,
    previous?: { readonly tree: Tree; readonly changed: Stretch },
  ) {
    this.#list = new FilteredList(items, previous ? previous.tree.#list : undefined, previous?.changed);
  }

  /** The first entry that an edit at the offset may change. */
  firstReaching(offset: number): number {
    const { entries, starts } = this;
    for (let index = indexAtOrBefore(starts, offset - this.lookAhead - 1); index < entries.length; index++) {
      if ((starts[index] as number) + (entries[index] as Entry).reach >= offset) return index;
    }
    return 0;
  }

  itemsWhere(test: Test<Item>): readonly Item[] {
    return this.#list.where(test);
  }

  itemsMatching(pattern: RegExp): readonly Item[] {
    let tested = 0;
    let isNowhere = false;
    return this.#list.whereAt(pattern, (index) => {
      if (++tested === TESTS_BEFORE_SEARCH) isNowhere = !pattern.test(this.text);
      return !isNowhere && pattern.test(this.entries[index]?.itemText.text ?? "");
    });
  }

  textOf(item: Item): string {
    return this.entries[this.#indexOf(item)]?.itemText.text ?? "";
  }

  offsetOf(item: Item): number {
    const offset = this.starts[this.#indexOf(item)];
    if (offset === undefined) throw new Error("The item belongs to another tree.");
    return offset;
  }

  /** Items are mostly asked for in the order of the text, so a search goes on from the last one. */
  #indexOf(item: Item): number {
    if (this.#indexes) return this.#indexes.get(item) ?? -1;
    const ahead = this.items.indexOf(item, this.#lastFound);
    const index = ahead < 0 ? this.items.indexOf(item) : ahead;
    if (ahead < 0 && ++this.#searches > SEARCHES_PER_TABLE) {
      this.#indexes = new Map(this.items.map((each, at) => [each, at]));
    }
    this.#lastFound = Math.max(index, 0);
    return index;
  }

  itemAt(offset: number): Item | undefined {
    return this.items[indexAtOrBefore(this.starts, offset)];
  }
}

function readEntry(found: ItemText, reach: number, spares: Map<string, Entry>): Entry {
  const spare = spares.size > 0 ? spares.get(found.text) : undefined;
  if (spare && beginAlike(spare.itemText, found)) {
    spares.delete(found.text);
    return { ...spare, reach };
  }
  // A slice keeps the whole of its source alive, and an item outlives many versions of its file. This makes a copy.
  const { indentation, startsFile, cuts } = found;
  const itemText = { text: ` ${found.text}`.slice(1), indentation, startsFile, cuts };
  const { item, strayStart } = parseItem(itemText);
  if (strayStart === undefined) return { item, itemText, reach };
  const shorter = {
    ...itemText,
    text: itemText.text.slice(0, strayStart),
    cuts: cuts.filter((cut) => cut < strayStart),
  };
  return readEntry(shorter, reach, spares);
}

function beginAlike(one: ItemText, other: ItemText): boolean {
  return (
    one.indentation === other.indentation && one.startsFile === other.startsFile && `${one.cuts}` === `${other.cuts}`
  );
}

function refused(text: string, explanation: Explanation): SourceTree {
  const problems = [{ stage: "limit", ...explanation, start: 0, end: 1 }] as const;
  const item: Item = { kind: "stray", start: 0, end: 0, comments: [], problems, extensions: [], exported: false };
  // Without entries, nothing of it is reused.
  return new Tree(text, [], [item], [0], 0);
}

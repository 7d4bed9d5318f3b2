import { tokenize } from "../../../grammar/tokens";
import type { Module } from "../../language/module";
import { codePointName } from "../../protocol/text";
import type { Report, Rule } from "../rule";

export const misleadingText: Rule = {
  name: "misleading-text",
  summary: "A string or comment with an unclosed direction control, so that code may read otherwise than it runs.",
  source: reportUnclosedControls,
};

/** The characters that change the direction of what follows, by Unicode's bidirectional algorithm. */
const NAMES: ReadonlyMap<string, string> = new Map([
  ["\u202a", "left-to-right embedding"],
  ["\u202b", "right-to-left embedding"],
  ["\u202d", "left-to-right override"],
  ["\u202e", "right-to-left override"],
  ["\u2066", "left-to-right isolate"],
  ["\u2067", "right-to-left isolate"],
  ["\u2068", "first strong isolate"],
]);
const ENDS_EMBEDDING = "\u202c";
const ENDS_ISOLATE = "\u2069";
const OPENER = new RegExp(`[${[...NAMES.keys()].join("")}]`);
/** The algorithm starts afresh after each of these, so a control cannot be closed beyond one. */
const ENDS_PARAGRAPH = "\n\r\x1c\x1d\x1e\x85\u2029";

function reportUnclosedControls({ file, tree }: Module): Report[] {
  return tree.itemsMatching(OPENER).flatMap((item) => {
    const base = tree.offsetOf(item);
    return tokenize(tree.textOf(item)).flatMap((token): Report[] => {
      const offsets = token.kind === "string" || token.kind === "comment" ? unclosedIn(token.text) : [];
      const locations = offsets
        .map((offset) => base + token.start + offset)
        .map((start) => ({ file, start, end: start + 1 }));
      const [location] = locations;
      if (!location) return [];
      const control = tree.text.charAt(location.start);
      const closer = codePointName(isIsolate(control) ? ENDS_ISOLATE : ENDS_EMBEDDING);
      return [
        {
          severity: "error",
          location,
          fact: `This ${token.kind} has an invisible ${NAMES.get(control)} (${codePointName(control)}) that is never closed.`,
          cause: "It reorders the rest of the line on screen, so code may read otherwise than it runs.",
          wayOut: `Remove it, or close it with ${closer} on the same line.`,
          fixes: () => [
            {
              title: "Remove the unclosed direction controls",
              kind: "choice",
              edits: locations.map((each) => ({ ...each, text: "" })),
            },
          ],
        },
      ];
    });
  });
}

/** The offsets of the controls that are still open where their line or the text ends. */
function unclosedIn(text: string): number[] {
  const unclosed: number[] = [];
  const open: number[] = [];
  /** How many were open before each open isolate, whose end also closes all that it holds. */
  const isolates: number[] = [];
  for (let offset = 0; offset <= text.length; offset++) {
    const character = text[offset] ?? "\n";
    if (NAMES.has(character)) {
      if (isIsolate(character)) isolates.push(open.length);
      open.push(offset);
    } else if (character === ENDS_ISOLATE) {
      open.length = isolates.pop() ?? open.length;
    } else if (character === ENDS_EMBEDDING) {
      if (isolates.at(-1) !== open.length - 1) open.pop();
    } else if (ENDS_PARAGRAPH.includes(character)) {
      for (const each of open.splice(0)) unclosed.push(each);
      isolates.length = 0;
    }
  }
  return unclosed;
}

function isIsolate(control: string): boolean {
  return control >= "\u2066";
}

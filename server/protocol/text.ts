// Small ways to show a text, which the engine, its front ends and the extension all need.

/** As in "1 error" and "2 errors". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Cuts a text for display, never inside a character, and says so. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…`;
}

const PIECE_LENGTH = 65_536;

/** For a pattern of single characters, in a text of any length: V8 aborts on one replacement with tens of millions of hits. */
export function replaceEach(text: string, characters: RegExp, spell: (character: string) => string): string {
  let replaced = "";
  for (let start = 0; start < text.length; start += PIECE_LENGTH) {
    replaced += text.slice(start, start + PIECE_LENGTH).replace(characters, spell);
  }
  return replaced;
}

/** A name in backticks, for a sentence. One that holds a backtick gets more of them around it, as in Markdown. */
export function inBackticks(name: string): string {
  const longest = longestBackticks(name);
  const [fence, padding] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return fence + padding + name + padding + fence;
}

export function longestBackticks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

/** The sentence cut at its names, which are at the odd indexes, without their backticks. */
export function splitAtNames(sentence: string): string[] {
  const parts = sentence.split(/(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/s);
  return parts.flatMap((part, index) => {
    if (index % 3 === 1) return [];
    return index % 3 === 2 && parts[index - 1] !== "`" ? part.replace(/^ (.*) $/s, "$1") : part;
  });
}

/** As in `U+00A0`, for a character that cannot be seen. */
export function codePointName(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

/** JavaScript can throw any value, and a user's handler may. */
export function thrownMessage(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** VS Code makes a live link, also to a command, of `[text](target)` in a notification. A zero-width space keeps it text. */
export function forNotification(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** For the status bar, pick lists and lenses, which have one line and draw `$(name)` as an icon. */
export function forLabel(text: string): string {
  return text.replaceAll("$(", "$\u200b(").replace(/[\r\n\t]/g, " ");
}

/** As in "`a`, `b` and `c`". */
export function quotedList(names: readonly string[], conjunction: "and" | "or"): string {
  const quoted = names.map(inBackticks);
  return quoted.length > 1 ? `${quoted.slice(0, -1).join(", ")} ${conjunction} ${quoted.at(-1)}` : quoted.join("");
}

const MAX_NAMES_SHOWN = 12;

/** As in "`a` -> `b` -> `a`". The middle of a long path is left out. */
export function showPath(names: readonly string[]): string {
  const shown = names.map(inBackticks);
  const surplus = shown.length - MAX_NAMES_SHOWN;
  if (surplus > 1) shown.splice(MAX_NAMES_SHOWN / 2, surplus, `(${surplus} more)`);
  return shown.join(" -> ");
}

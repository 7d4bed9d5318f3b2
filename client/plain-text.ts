/** The status bar and pick lists draw `$(name)` as an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

/** One line of at most `length` characters. */
export function shorten(text: string, length: number): string {
  // A character takes two units at most, so the rest of a huge value need not be looked at.
  const characters = [...text.slice(0, length * 2 + 1).replace(/[\r\n\t]/g, " ")];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : characters.join("");
}

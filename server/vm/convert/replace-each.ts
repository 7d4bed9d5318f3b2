const PIECE_LENGTH = 65_536;

/** For a pattern of single characters, in a text of any length: V8 aborts on one replacement with tens of millions of hits. */
export function replaceEach(text: string, characters: RegExp, spell: (character: string) => string): string {
  let replaced = "";
  for (let start = 0; start < text.length; start += PIECE_LENGTH) {
    replaced += text.slice(start, start + PIECE_LENGTH).replace(characters, spell);
  }
  return replaced;
}

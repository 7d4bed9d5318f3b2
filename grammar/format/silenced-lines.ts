import { type Token, tokenize } from "../tokens";

const IGNORE_COMMENT = /^\/\/\s*boruna-ignore\s/;

/**
 * `// boruna-ignore` silences one line. So what stood on that line in the source is put on one line of the laid-out text
 * again, however long it is.
 */
export function joinSilencedLines(source: string, laidOut: string): string {
  if (!source.includes("boruna-ignore")) return laidOut;
  const tokens = tokenize(laidOut);
  const places = tokens.flatMap((token, index) => (isLasting(token) ? index : []));
  let result = "";
  let copied = 0;
  for (const [from, to] of silencedLines(source)) {
    const first = places[from] ?? 0;
    let end = (places[to] ?? 0) + 1;
    const start = tokens[first]?.start ?? 0;
    if (!laidOut.slice(start, tokens[end - 1]?.start).includes("\n")) continue;
    while (continuesLine(tokens[end - 1], tokens[end], laidOut)) end++;
    result += laidOut.slice(copied, start) + onOneLine(tokens.slice(first, end), laidOut);
    copied = tokens[end - 1]?.end ?? start;
  }
  return result + laidOut.slice(copied);
}

/** Formatting adds and removes only these others, so the lasting tokens of a text and of its layout correspond. */
function isLasting({ text }: Token): boolean {
  return text !== "," && text !== "(" && text !== ")";
}

/** The first and the last token of each, counted in lasting tokens. */
function* silencedLines(source: string): Iterable<readonly [number, number]> {
  const tokens = tokenize(source).filter(isLasting);
  let isSilenced = false;
  for (const [first, { kind, text, start }] of tokens.entries()) {
    if (kind === "comment") isSilenced ||= IGNORE_COMMENT.test(text);
    else if (isSilenced) {
      isSilenced = false;
      const lineBreak = source.indexOf("\n", start);
      const lineEnd = lineBreak < 0 ? source.length : lineBreak;
      let last = first;
      while ((tokens[last + 1]?.start ?? lineEnd) < lineEnd && tokens[last + 1]?.kind !== "comment") last++;
      yield [first, last];
    }
  }
}

/** A `)` counts, or it would be left alone below the joined line. */
function continuesLine(last: Token | undefined, next: Token | undefined, text: string): boolean {
  if (!last || !next || next.kind === "comment") return false;
  return next.text === ")" || !text.slice(last.end, next.start).includes("\n");
}

function onOneLine(tokens: readonly Token[], text: string): string {
  const parts = tokens.map((token, index) => {
    const next = tokens[index + 1];
    const gap = next ? text.slice(token.end, next.start) : "";
    if (!next || !gap.includes("\n")) return token.text + gap;
    const isTight = /^[([]$/.test(token.text) || /^[)\]]$/.test(next.text) || token.text + next.text === "{}";
    const isLastComma = token.text === "," && /^[\]}]$/.test(next.text);
    return (isLastComma ? "" : token.text) + (isTight ? "" : " ");
  });
  return parts.join("");
}

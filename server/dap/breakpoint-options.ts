/** A logpoint's message: text as it is written, and the expressions that stand in braces. */
export type LogPart = string | { readonly expression: string };

const HIT_TESTS: ReadonlyMap<string, (hits: number, wanted: number) => boolean> = new Map([
  ["", (hits, wanted) => hits === wanted],
  ["=", (hits, wanted) => hits === wanted],
  ["==", (hits, wanted) => hits === wanted],
  [">", (hits, wanted) => hits > wanted],
  [">=", (hits, wanted) => hits >= wanted],
  ["<", (hits, wanted) => hits < wanted],
  ["<=", (hits, wanted) => hits <= wanted],
  ["%", (hits, wanted) => hits % wanted === 0],
]);

export const HIT_COUNT_FORMS = "A hit count is a number from 1, alone or after one of ==, >, >=, <, <= and %.";

/** Says at which hits a breakpoint acts. Undefined if the text is not a hit count. */
export function readHitCount(text: string): ((hits: number) => boolean) | undefined {
  if (text.trim() === "") return () => true;
  const [, operator = "?", digits] = /^\s*([=<>%]*)\s*(\d+)\s*$/.exec(text) ?? [];
  const test = HIT_TESTS.get(operator);
  const wanted = Number(digits);
  return test && (wanted > 0 || operator.startsWith(">")) ? (hits) => test(hits, wanted) : undefined;
}

/** An expression may hold braces and strings of its own. A brace that is never closed is text. */
export function readLogMessage(message: string): LogPart[] {
  const parts: LogPart[] = [];
  const tokens = { inText: /\{/g, inExpression: /"(?:[^"\\]|\\.)*"|[{}]/g };
  let [depth, partStart, position] = [0, 0, 0];
  for (;;) {
    const pattern = depth === 0 ? tokens.inText : tokens.inExpression;
    pattern.lastIndex = position;
    const token = pattern.exec(message);
    if (!token) return [...parts, message.slice(partStart)];
    position = pattern.lastIndex;
    if (token[0] === "{" && depth++ === 0) {
      parts.push(message.slice(partStart, token.index));
      partStart = token.index;
    } else if (token[0] === "}" && --depth === 0) {
      const expression = message.slice(partStart + 1, token.index);
      parts.push(expression.trim() === "" ? `{${expression}}` : { expression });
      partStart = position;
    }
  }
}

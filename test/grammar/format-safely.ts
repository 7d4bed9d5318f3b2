import { expect } from "vitest";
import { format } from "../../grammar/format/format";
import { parse } from "../../grammar/parse";
import { tokenize } from "../../grammar/tokens";
import { meaningOf } from "./programs";

export const formatted = (text) => format(parse(text));

/** Formats the text, and checks all that formatting promises. */
export function formatSafely(text) {
  const result = formatted(text);
  const wordsOf = (source) =>
    tokenize(source).flatMap(({ kind, text }) =>
      [",", "(", ")"].includes(text) ? [] : kind === "number" ? Number(text) : text.trimEnd(),
    );
  const unportable = (source) => parse(source).items.flatMap((item) => item.extensions.map(({ kind }) => kind));
  const without = (kinds, ...others) => kinds.filter((kind) => !others.includes(kind));
  const [before, after] = [unportable(text), unportable(result)];
  expect(wordsOf(result)).toEqual(wordsOf(text));
  expect(meaningOf(parse(result))).toBe(meaningOf(parse(text)));
  expect(without(after, "line-starts-statement")).toEqual(without(before, "line-starts-statement", "trailing-comma"));
  expect(after.length).toBeLessThanOrEqual(without(before, "trailing-comma").length);
  expect(formatted(result)).toBe(result);
  return result;
}

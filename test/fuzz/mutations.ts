import fc from "fast-check";

/** `BORUNA_FUZZ_RUNS` and `BORUNA_FUZZ_SEED` make a longer run, or another one. */
export const runs = (numRuns) => ({
  seed: Number(process.env.BORUNA_FUZZ_SEED ?? 1),
  numRuns: Number(process.env.BORUNA_FUZZ_RUNS ?? numRuns),
});

/** Near enough to the tokens of both `.ax` and JSON. Each takes the space after it. */
const TOKEN = /(?:"(?:\\.|[^"\\])*"|\/\/.*|\d+\.\d+|\w+|[-=]>|::|\.\.|\+\+|[=!<>]=|&&|\|\||\S)\s*/gu;

const KINDS = [/^[A-Z]/, /^[a-z_]/, /^\d/, /^"/, /^(?:[-+*/%<>&|!]|==)/];
const kindOf = (token) => KINDS.findIndex((kind) => kind.test(token));

const TOKEN_CHANGES = {
  remove: (tokens, at, { length }) => tokens.toSpliced(at, length),
  insert: (tokens, at, { word }) => tokens.toSpliced(at, 0, `${word} `),
  replace: (tokens, at, { word }) => tokens.toSpliced(at, 1, `${word} `),
  copy: (tokens, at, { from, length }) =>
    tokens.toSpliced(at, 0, ...tokens.slice(from % tokens.length).slice(0, length)),
  /** Often leaves the text valid, and so reaches what lies past the parser. */
  exchange(tokens, at, { from, word }) {
    const alike = [`${word} `, ...tokens].filter((token) => kindOf(token) === kindOf(tokens[at] ?? ""));
    return tokens.toSpliced(at, 1, alike[from % 2 === 0 ? 0 : from % alike.length] ?? "");
  },
};

/** One of the texts after a few changes to its tokens or its bytes. `words` are what may be put in. */
export function mutationsOf(texts, words) {
  const change = fc.record({
    action: fc.constantFrom(...Object.keys(TOKEN_CHANGES), "exchange", "exchange", "insert", "byte"),
    at: fc.nat(999_999),
    from: fc.nat(999_999),
    length: fc.constantFrom(1, 1, 2, 3, 8),
    word: fc.constantFrom(...words),
  });
  const chosen = fc.tuple(fc.constantFrom(...texts), fc.array(change, { minLength: 1, maxLength: 3 }));
  return fc.noBias(chosen).map(([text, changes]) => changes.reduce(mutate, text));
}

function mutate(text, change) {
  if (change.action === "byte") {
    const bytes = Buffer.from(text);
    bytes[change.at % bytes.length] = change.from % 256;
    return bytes.toString();
  }
  const tokens = text.match(TOKEN) ?? [];
  return TOKEN_CHANGES[change.action](tokens, change.at % (tokens.length + 1), change).join("");
}

import { refusal } from "../failures";

/** A `read` or a `change` can be undone and stopped. A `control` statement cannot stand in a transaction of ours. */
type StatementKind = "read" | "change" | "control";

const KINDS: ReadonlyMap<string, StatementKind> = new Map([
  ...["SELECT", "VALUES"].map((word) => [word, "read"] as const),
  ..."WITH INSERT UPDATE DELETE REPLACE CREATE ALTER DROP ANALYZE REINDEX"
    .split(" ")
    .map((word) => [word, "change"] as const),
  ..."BEGIN COMMIT END ROLLBACK SAVEPOINT RELEASE VACUUM PRAGMA".split(" ").map((word) => [word, "control"] as const),
]);

/** Others name folders, or change the locking and the journal that keep the file whole. */
const PRAGMAS = [
  ..."application_id user_version foreign_keys defer_foreign_keys integrity_check quick_check".split(" "),
  ..."table_info table_xinfo table_list index_info index_list foreign_key_list foreign_key_check".split(" "),
];

/** SQLite's tokens: comments, quoted text and names, parameters and words, then any other character. */
const TOKEN =
  /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?|\?\d*|[:@#]?[\w$\u0080-\uffff]+|[^ \t\n\f\r]/g;

/**
 * Admits one statement of a known kind, which leaves out `ATTACH` and `VACUUM INTO`, the two that open another file.
 * SQLite itself would drop a second statement and take a missing parameter for NULL, both in silence.
 */
export function admitStatement(sql: string, parameters: readonly string[]): StatementKind {
  if ([sql, ...parameters].some((text) => text.includes("\0"))) {
    throw new Error("a query and its parameters may not hold a NUL character");
  }
  const tokens = (sql.match(TOKEN) ?? []).filter((token) => !token.startsWith("--") && !token.startsWith("/*"));
  while (tokens.at(-1) === ";") tokens.pop();
  const words = tokens.map((token) => token.toUpperCase());
  const [first, second] = words;
  if (first === undefined) throw new Error("the query is empty");

  const kind = KINDS.get(first);
  if (first === "ATTACH" || (first === "VACUUM" && words.includes("INTO"))) {
    throw refusal("a query cannot reach any file but the one named by `--db`");
  }
  if (kind === undefined) {
    throw new Error(`a query cannot start with \`${tokens[0]}\`; it starts with ${[...KINDS.keys()].join(", ")}`);
  }
  if (first === "PRAGMA" && (!PRAGMAS.includes(second?.toLowerCase() ?? "") || words[2] === ".")) {
    throw refusal(`a query can use only these pragmas: ${PRAGMAS.join(", ")}`);
  }
  if (hasSecondStatement(words)) throw new Error("a query holds one statement; make a call for each");
  const expected = countParameters(tokens);
  if (expected !== parameters.length) {
    throw new Error(`the query has ${expected} parameter(s), and the call gives ${parameters.length}`);
  }
  return kind;
}

/** A trigger's body has statements of its own, and ends at `; END`. */
function hasSecondStatement(words: readonly string[]): boolean {
  if (!/^CREATE (TEMP |TEMPORARY )?TRIGGER /.test(words.slice(0, 4).join(" "))) return words.includes(";");
  return words.some((word, index) => word === ";" && words[index + 1] === "END" && index + 2 < words.length);
}

function countParameters(tokens: readonly string[]): number {
  const names = new Set<string>();
  let count = 0;
  for (const token of tokens) {
    if (token === "?") count += 1;
    else if (token.startsWith("?")) count = Math.max(count, Number(token.slice(1)));
    else if (/^[:@#$]./.test(token) && !names.has(token)) {
      names.add(token);
      count += 1;
    }
  }
  return count;
}

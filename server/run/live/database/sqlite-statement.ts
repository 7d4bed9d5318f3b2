import { onlyReads, piecesOf, tokensOf, wordsOf } from "../../../capabilities/sql";
import type { CallFacts } from "../../call-facts";
import { failure, refusal } from "../../failures";
import type { SqlValue } from "./database";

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

const PARAMETER = /^(?:\?|[:@#$].)/;

interface Statement {
  readonly kind: StatementKind;
  /** Every parameter is a bare `?`, the one form that the library binds by position. */
  readonly sql: string;
  readonly values: readonly SqlValue[];
}

/** A statement is a write unless it is sure to be none. A `COMMIT` is one, as it is what makes the changes last. */
export function describeStatement(sql: string): Omit<CallFacts, "destination"> {
  const [first = "", pragma = "", setting] = tokensOf(sql.toUpperCase());
  if (first !== "PRAGMA") return { isWrite: kindOf(first, sql) !== "read" };
  return {
    isWrite: setting !== undefined && ["USER_VERSION", "APPLICATION_ID"].includes(pragma),
    isConnectionSetting: setting !== undefined && pragma === "FOREIGN_KEYS",
  };
}

/** What a statement has to do with the id of the last row inserted, which only its connection remembers. */
export function rowIdUseOf(sql: string): { readonly inserts: boolean; readonly readsLastRowId: boolean } {
  const words = /insert|replace/i.test(sql) ? wordsOf(sql) : [];
  // The body of a trigger or a view does not run yet.
  const runs = (word: string): boolean => words[0] !== "create" && words.includes(word);
  return { inserts: runs("into"), readsLastRowId: runs("last_insert_rowid") };
}

/** Admits one statement of a known kind, which leaves out `ATTACH` and `VACUUM INTO`, the two that open another file. */
export function admitStatement(sql: string, values: readonly SqlValue[]): Statement {
  if (sql.includes("\0")) throw failure("a query may not hold a NUL character; bind such text as a value");
  const tokens = tokensOf(sql);
  const words = tokens.map((token) => token.toUpperCase());
  const [first, second] = words;
  if (first === undefined) throw failure("the query is empty");

  const kind = kindOf(first, sql);
  if (first === "ATTACH" || (first === "VACUUM" && words.includes("INTO"))) {
    throw refusal("a query cannot reach any file but the one named by `--db`");
  }
  if (kind === undefined) {
    throw failure(`a query cannot start with a word other than ${[...KINDS.keys()].join(", ")}`, { detail: tokens[0] });
  }
  if (first === "PRAGMA" && (!PRAGMAS.includes(second?.toLowerCase() ?? "") || words[2] === ".")) {
    throw refusal(`a query can use only these pragmas: ${PRAGMAS.join(", ")}`);
  }
  if (hasSecondStatement(words)) throw failure("a query holds one statement; make a call for each");
  return {
    kind,
    sql: piecesOf(sql)
      .map((piece) => (PARAMETER.test(piece) ? "?" : piece))
      .join(""),
    values: valuesInOrder(tokens, values),
  };
}

function kindOf(firstWord: string, sql: string): StatementKind | undefined {
  return firstWord === "WITH" && onlyReads(sql, true) ? "read" : KINDS.get(firstWord);
}

/** A trigger's body has statements of its own, and ends at `; END`. */
function hasSecondStatement(words: readonly string[]): boolean {
  if (!/^CREATE (TEMP |TEMPORARY )?TRIGGER /.test(words.slice(0, 4).join(" "))) return words.includes(";");
  return words.some((word, index) => word === ";" && words[index + 1] === "END" && index + 2 < words.length);
}

/** The value of each parameter where it stands. `?3` is the third, and a name is numbered where it first occurs. */
function valuesInOrder(tokens: readonly string[], values: readonly SqlValue[]): SqlValue[] {
  const named = new Map<string, number>();
  const numbers: number[] = [];
  let count = 0;
  for (const token of tokens.filter((each) => PARAMETER.test(each))) {
    const number = /^\?\d/.test(token) ? Number(token.slice(1)) : (named.get(token) ?? count + 1);
    if (number === 0) throw failure("parameters are numbered from `?1`");
    if (token !== "?") named.set(token, number);
    count = Math.max(count, number);
    numbers.push(number);
  }
  if (count !== values.length) {
    throw failure(`the query has ${count} parameter(s), and the call gives ${values.length}`);
  }
  return numbers.map((number) => values[number - 1] ?? null);
}

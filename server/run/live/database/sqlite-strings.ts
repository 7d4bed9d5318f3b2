// By default SQLite reads `"open"` as a string where no column has that name, and many statements, views and triggers
// rely on it. The library is built without that, so they are given to it with `'open'` in those places.
import type Sqlite from "better-sqlite3";
import { piecesOf } from "../../../capabilities/sql";

const UNKNOWN_NAME = /^no such column: "(.*)" - should this be a string literal/s;

/** A view or a trigger, as the database stores it. */
interface Definition {
  readonly type: string;
  readonly name: string;
  readonly sql: string;
}

/** Prepares the statement and gives it to `use`. One that writes must stand in a transaction. */
export function withStatement<Result>(
  database: Sqlite.Database,
  sql: string,
  isWrite: boolean,
  use: (statement: Sqlite.Statement) => Result,
): Result {
  const plain = attempt(database, sql);
  if (!(plain instanceof Error)) return use(plain);
  if (unknownNameOf(plain) === undefined) throw plain;

  const stored = database
    .prepare<[], Definition>("SELECT type, name, sql FROM main.sqlite_schema WHERE type IN ('view', 'trigger')")
    .all()
    .filter(({ type }) => isWrite || type === "view");
  const texts = [sql, ...stored.map((each) => each.sql)].map(piecesOf);
  let inForce: readonly Definition[] = stored;
  const prepare = (): Sqlite.Statement | Error => {
    const [statement = "", ...rest] = texts.map((pieces) => pieces.join(""));
    const mended = stored.map((each, index) => ({ ...each, sql: rest[index] as string }));
    if (mended.some((each, index) => each.sql !== inForce[index]?.sql)) {
      inForce = mended;
      (isWrite ? loadInPlaceOfStored : createStandIns)(database, mended);
    }
    return attempt(database, statement);
  };
  try {
    return use(requote(texts, prepare));
  } finally {
    if (!isWrite && inForce !== stored) dropStandIns(database, stored);
  }
}

/** Changes quotes in `texts` until `prepare` succeeds. SQLite names the word that it does not know, but not its place. */
function requote(texts: readonly string[][], prepare: () => Sqlite.Statement | Error): Sqlite.Statement {
  for (let outcome = prepare(); ; outcome = prepare()) {
    if (!(outcome instanceof Error)) return outcome;
    const word = unknownNameOf(outcome);
    if (word === undefined) throw outcome;
    const [asName, asString] = [quote(word, '"'), quote(word, "'")];
    const places = texts.flatMap((pieces) =>
      pieces.flatMap((piece, index) => (piece === asName ? [{ pieces, index }] : [])),
    );
    for (const { pieces, index } of places) pieces[index] = asString;
    // The same word may be a column in one place and a string in another.
    let isMended = false;
    for (const { pieces, index } of places) {
      pieces[index] = asName;
      if (unknownNameOf(prepare()) !== word) continue;
      pieces[index] = asString;
      isMended = true;
    }
    if (!isMended) throw outcome;
  }
}

/** A temporary view hides the stored one of its name, and needs no right to write. */
function createStandIns(database: Sqlite.Database, views: readonly Definition[]): void {
  dropStandIns(database, views);
  for (const { sql } of views) database.prepare(sql.replace(/^CREATE VIEW/i, "CREATE TEMP VIEW")).run();
}

function dropStandIns(database: Sqlite.Database, views: readonly Definition[]): void {
  for (const { name } of views) database.exec(`DROP VIEW IF EXISTS temp.${quote(name, '"')}`);
}

/**
 * Nothing can hide a trigger. So the stored texts are changed, read by this connection, and changed back by a rollback.
 * The connection keeps what it has read, and the file is as it was.
 */
function loadInPlaceOfStored(database: Sqlite.Database, definitions: readonly Definition[]): void {
  database.unsafeMode(true).exec("SAVEPOINT requote; PRAGMA writable_schema = ON");
  try {
    const update = database.prepare("UPDATE main.sqlite_schema SET sql = :sql WHERE type = :type AND name = :name");
    for (const definition of definitions) update.run(definition);
    database.exec("PRAGMA writable_schema = RESET; SELECT count(*) FROM main.sqlite_schema");
  } finally {
    database.unsafeMode(false).exec("PRAGMA writable_schema = OFF");
    // Some failures make SQLite end the whole transaction itself.
    if (database.inTransaction) database.exec("ROLLBACK TO requote; RELEASE requote");
  }
}

function attempt(database: Sqlite.Database, sql: string): Sqlite.Statement | Error {
  try {
    return database.prepare(sql);
  } catch (error) {
    return error as Error;
  }
}

function unknownNameOf(outcome: Sqlite.Statement | Error): string | undefined {
  return outcome instanceof Error ? UNKNOWN_NAME.exec(outcome.message)?.[1] : undefined;
}

function quote(text: string, mark: string): string {
  return mark + text.replaceAll(mark, mark + mark) + mark;
}

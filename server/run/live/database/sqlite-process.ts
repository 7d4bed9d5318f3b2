// The entry of the `sqlite` bundle: a process that holds one connection at a time, and answers each request in turn.

import { Worker } from "node:worker_threads";
import type Sqlite from "better-sqlite3";
import { errorCode, systemReason } from "../../../host/system-error";
import { MAX_ROWS, NO_ANSWER, NOT_A_CHANGE, type Query, type QueryAnswer, SAVEPOINT, TOO_MANY_ROWS } from "./database";
import { withStatement } from "./sqlite-strings";

interface RunRequest extends Pick<Query<unknown>, "sql" | "values" | "wants"> {
  readonly kind: "run";
  /** For a statement that may change something. One that is held waits for `keep` or `undo`. */
  readonly change: "keep" | "hold" | undefined;
}

export type SqliteRequest =
  | { readonly kind: "open"; readonly file: string; readonly isReadOnly: boolean }
  | RunRequest
  | { readonly kind: "keep" | "undo" | "close" };

export type SqliteAnswer = QueryAnswer & { readonly inTransaction: boolean };
export type SqliteFailure = { readonly error: string; readonly code: string | undefined };
export type SqliteReply = SqliteAnswer | (SqliteFailure & { readonly inTransaction: boolean });

const BUSY_TIMEOUT_MS = 30_000;

/** In mid-statement this thread hears nothing, and would hold its locks long after a run that was killed. */
const ORPHAN_WATCH = `
  const { workerData: parent } = require("node:worker_threads");
  setInterval(() => process.ppid === parent || process.kill(process.pid, "SIGKILL"), 250);`;

let database: Sqlite.Database;
let keep = "";
let undo = "";

new Worker(ORPHAN_WATCH, { eval: true, workerData: process.ppid }).unref();
// Ctrl-C reaches every process of the terminal, and the run decides what it ends.
process.on("SIGINT", () => undefined);
process.on("message", (request: SqliteRequest) => {
  let reply: QueryAnswer | SqliteFailure;
  try {
    reply = serve(request) ?? NO_ANSWER;
  } catch (error) {
    reply = { error: systemReason(error), code: errorCode(error) };
  }
  process.send?.({ ...reply, inTransaction: database?.inTransaction ?? false });
});

function serve(request: SqliteRequest): QueryAnswer | undefined {
  if (request.kind === "run" && !request.change) return run(request);
  if (request.kind === "run") {
    const isNested = database.inTransaction;
    keep = isNested ? `RELEASE ${SAVEPOINT}` : "COMMIT";
    undo = isNested ? `ROLLBACK TO ${SAVEPOINT}; RELEASE ${SAVEPOINT}` : "ROLLBACK";
    // SQLite does not wait for the write lock once a transaction has read, as one on a full-text table does first.
    database.exec(isNested ? `SAVEPOINT ${SAVEPOINT}` : "BEGIN IMMEDIATE");
    const answer = undoOnFailure(() => run(request));
    if (request.change === "keep") serve({ kind: "keep" });
    return answer;
  }
  if (request.kind === "open") open(request.file, request.isReadOnly);
  else if (request.kind === "keep") undoOnFailure(() => database.exec(keep));
  else if (request.kind === "undo") database.exec(undo);
  else database.close();
  return undefined;
}

function open(file: string, readonly: boolean): void {
  database = new (loadSqlite())(file, { readonly, timeout: BUSY_TIMEOUT_MS }).defaultSafeIntegers();
  // These are SQLite's own defaults, which the library changes. The read shows whether the file is a database.
  database.exec("PRAGMA foreign_keys = OFF; PRAGMA synchronous = FULL; SELECT count(*) FROM sqlite_schema");
}

function loadSqlite(): typeof Sqlite {
  try {
    const library: typeof Sqlite = require("better-sqlite3");
    // The native part loads only with the first connection.
    library(":memory:").close();
    return library;
  } catch (error) {
    const [state, command] =
      errorCode(error) === "MODULE_NOT_FOUND"
        ? ["installed", "npm install better-sqlite3@12"]
        : ["built for this version of Node", "npm rebuild better-sqlite3"];
    throw new Error(
      `SQLite needs the package better-sqlite3, which is not ${state}. Run \`${command}\` where boruna-ax is installed`,
    );
  }
}

function undoOnFailure<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    // Some failures make SQLite end the whole transaction itself.
    if (database.inTransaction) database.exec(undo);
    throw error;
  }
}

function run({ sql, values, wants, change }: RunRequest): QueryAnswer {
  const bound = values.map((value) => (typeof value === "boolean" ? BigInt(value) : value));
  return withStatement(database, sql, change !== undefined, (statement) => {
    if (!statement.reader) return { ...NO_ANSWER, changes: statement.run(bound).changes };
    if (statement.readonly && wants === "changes") throw new Error(NOT_A_CHANGE);
    const rows: unknown[][] = [];
    for (const row of statement.raw().iterate(bound)) {
      if (rows.push(row as unknown[]) > MAX_ROWS) throw new Error(TOO_MANY_ROWS);
    }
    // `RETURNING` gives one row for each that was changed.
    const changes = statement.readonly ? 0 : rows.length;
    return { columns: statement.columns().map(({ name }) => name), rows, changes };
  });
}

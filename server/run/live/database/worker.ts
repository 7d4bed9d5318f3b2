// The entry of the `sqlite` bundle. SQLite cannot be interrupted, so it has a thread that can be ended.
import { parentPort, workerData } from "node:worker_threads";
import { Database, type QueryResult, type Statement } from "node-sqlite3-wasm";
import { systemReason } from "../../../host/system-error";

const MAX_ROWS = 1_000_000;

export type DatabaseRequest = { readonly sql: string; readonly parameters: readonly string[] } | "close";

export interface QueryAnswer {
  /** With repeats, which a row cannot show. */
  readonly columns: readonly string[];
  readonly rows: readonly QueryResult[];
  readonly changes: number;
  readonly inTransaction: boolean;
}

export type DatabaseReply = QueryAnswer | { readonly error: string; readonly inTransaction: boolean };

let database: Database | undefined;

parentPort?.on("message", (request: DatabaseRequest) => {
  if (request === "close") {
    database?.close();
    parentPort?.close();
    return;
  }
  try {
    if (!database) {
      database = new Database(workerData);
      // A write-ahead log opens only in this mode. Without spilling, nothing reaches the file before a commit,
      // which makes it safe to end this thread in mid-statement.
      database.exec("PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_spill = OFF");
    }
    parentPort?.postMessage(answer(database, request.sql, request.parameters));
  } catch (error) {
    const reply: DatabaseReply = { error: systemReason(error), inTransaction: database?.inTransaction ?? false };
    parentPort?.postMessage(reply);
  }
});

function answer(open: Database, sql: string, parameters: readonly string[]): QueryAnswer {
  const counts = "SELECT total_changes() AS total, changes() AS last";
  const before = open.get(counts);
  const rows: QueryResult[] = [];
  const statement = open.prepare(sql);
  // The library has this method, but leaves it out of its types.
  const columns = (statement as Statement & { _getColumnNames(): string[] })._getColumnNames();
  try {
    for (const row of statement.iterate([...parameters])) {
      if (rows.push(row) > MAX_ROWS) throw new Error(`the query gives more than ${MAX_ROWS} rows`);
    }
  } finally {
    statement.finalize();
  }
  // `changes()` keeps an earlier statement's count after one that changes no row.
  const after = open.get(counts);
  return {
    columns,
    rows,
    changes: after?.total === before?.total ? 0 : Number(after?.last),
    inTransaction: open.inTransaction,
  };
}

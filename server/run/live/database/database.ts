import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { systemReason } from "../../../host/system-error";
import type { Connection } from "./connection";
import { admitStatement } from "./sql-statement";
import type { QueryAnswer } from "./worker";

interface Query<Result> {
  readonly sql: string;
  readonly parameters: readonly string[];
  readonly wants: "rows" | "changes";
  readonly signal: AbortSignal;
  /** If this throws, the statement is undone. */
  convert(answer: QueryAnswer): Result;
}

export interface SqliteDatabase {
  /** Takes a file that exists, so that one that cannot be used is known before the run has any effect. */
  prepare(): Promise<void>;
  query<Result>(query: Query<Result>): Promise<Result>;
  /** Waits for a query that was stopped, and undoes a transaction that was left open. Answers whether one was. */
  settle(): Promise<boolean>;
  close(): Promise<void>;
}

const SAVEPOINT = '"boruna call"';

/** A file that does not exist is made by the first query. */
export function sqliteDatabase(path: string, workerBundle: string): SqliteDatabase {
  let connection: Connection | undefined;
  let last: Promise<unknown> = Promise.resolve();

  async function connected(): Promise<Connection> {
    try {
      const { connect } = await import("./connection");
      // SQLite's own programs keep the journal beside a link's target.
      connection ??= await connect(existsSync(path) ? realpathSync(path) : resolve(path), workerBundle);
      return connection;
    } catch (error) {
      throw new Error(`the database \`${path}\` cannot be used: ${systemReason(error)}`);
    }
  }

  async function perform<Result>({ sql, parameters, wants, signal, convert }: Query<Result>): Promise<Result> {
    const kind = admitStatement(sql, parameters);
    if (kind === "read" && wants === "changes") {
      throw new Error("an Int result is the number of rows changed; read a query into a List of records");
    }
    const open = await connected();
    // The run may have ended while the call waited, and a `COMMIT` cannot be stopped.
    signal.throwIfAborted();
    if (kind === "control") return convert(await open.execute(sql, parameters));

    const undo = open.inTransaction ? [`ROLLBACK TO ${SAVEPOINT}`, `RELEASE ${SAVEPOINT}`] : ["ROLLBACK"];
    await open.execute(`SAVEPOINT ${SAVEPOINT}`);
    try {
      const result = convert(await open.execute(sql, parameters, signal));
      await open.execute(`RELEASE ${SAVEPOINT}`);
      return result;
    } catch (error) {
      if (signal.aborted) {
        connection = undefined;
        await open.abandon();
      } else if (open.inTransaction) {
        for (const statement of undo) await open.execute(statement);
      }
      throw error;
    }
  }

  return {
    async prepare() {
      if (existsSync(path)) await connected();
    },
    query(query) {
      const result = last.then(() => perform(query));
      // The caller gets the failure; the queue only needs to know that the query is over.
      last = Promise.allSettled([result]);
      return result;
    },
    async settle() {
      await last;
      if (!connection?.inTransaction) return false;
      await connection.execute("ROLLBACK");
      return true;
    },
    async close() {
      await last;
      await connection?.close();
    },
  };
}

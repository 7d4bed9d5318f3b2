import { once } from "node:events";
import { existsSync, rmSync, statSync } from "node:fs";
import { Worker } from "node:worker_threads";
import type { DatabaseReply, DatabaseRequest, QueryAnswer } from "./worker";

export interface Connection {
  /** As of the last answer. */
  readonly inTransaction: boolean;
  /** When the signal aborts, the statement is still running: call `abandon`. */
  execute(sql: string, parameters?: readonly string[], signal?: AbortSignal): Promise<QueryAnswer>;
  close(): Promise<void>;
  /** Ends a statement that has not reached its commit, and closes. The file is as it was before the transaction. */
  abandon(): Promise<void>;
}

/**
 * The library locks with a `.lock` folder, which other SQLite programs neither see nor make, and it cannot share a
 * write-ahead log or roll back a journal. So the file is taken whole, and only when no other program shows signs of it.
 */
export async function connect(file: string, workerBundle: string): Promise<Connection> {
  const sign = [".lock", "-shm", "-wal", "-journal"].map((suffix) => file + suffix).find(isSignOfUse);
  if (sign === undefined) return open(file, workerBundle);
  const advice = sign.endsWith(".lock") ? "remove that folder" : "open and close the database once with `sqlite3`";
  throw new Error(`the database is in use: \`${sign}\` exists. If no program has it open, ${advice}`);
}

/** Some journal modes leave an empty journal behind. */
function isSignOfUse(path: string): boolean {
  return existsSync(path) && !(path.endsWith("-journal") && statSync(path).size === 0);
}

async function open(file: string, workerBundle: string): Promise<Connection> {
  const worker = new Worker(workerBundle, { workerData: file });
  const send = (request: DatabaseRequest): void => worker.postMessage(request);
  const connection = {
    inTransaction: false,
    async execute(sql: string, parameters: readonly string[] = [], signal?: AbortSignal): Promise<QueryAnswer> {
      send({ sql, parameters });
      const [reply] = (await once(worker, "message", { signal })) as [DatabaseReply];
      connection.inTransaction = reply.inTransaction;
      if ("error" in reply) throw new Error(reply.error);
      return reply;
    },
    async close(): Promise<void> {
      if (worker.threadId < 0) return;
      send("close");
      await once(worker, "exit");
    },
    async abandon(): Promise<void> {
      await worker.terminate();
      for (const suffix of ["-journal", ".lock"]) rmSync(file + suffix, { recursive: true, force: true });
      // Closing folds a write-ahead log's committed part into the file.
      await (await open(file, workerBundle)).close();
    },
  };
  try {
    // The first read takes the lock.
    await connection.execute("SELECT count(*) FROM sqlite_schema");
  } catch (error) {
    await connection.close();
    throw error;
  }
  return connection;
}

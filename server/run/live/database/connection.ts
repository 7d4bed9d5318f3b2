import { once } from "node:events";
import { rmSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { requireUnused, signLock } from "./claim";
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

/** Takes the whole database until `close`. */
export async function connect(file: string, workerBundle: string): Promise<Connection> {
  requireUnused(file);
  return open(file, workerBundle);
}

async function open(file: string, workerBundle: string): Promise<Connection> {
  const worker = new Worker(workerBundle, { workerData: file });
  const send = (request: DatabaseRequest): void => worker.postMessage(request);
  let unsign: (() => void) | undefined;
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
      unsign?.();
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
    unsign = signLock(file);
  } catch (error) {
    await connection.close();
    throw error;
  }
  return connection;
}

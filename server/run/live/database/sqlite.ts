import { type ChildProcess, fork } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { systemReason } from "../../../host/system-error";
import { type Connection, type Database, NOT_A_CHANGE, type Query } from "./database";
import type { SqliteAnswer, SqliteReply, SqliteRequest } from "./sqlite-process";
import { admitStatement } from "./sqlite-statement";

/** A file that does not exist is made by the first query. `bundle` is the program of SQLite's process. */
export function sqliteDatabase(path: string, bundle: string): Database {
  // Starting a process costs more than most steps do, so one serves connection after connection.
  const idle: SqliteProcess[] = [];

  async function open(file: string): Promise<Connection> {
    const spare = idle.pop();
    const sqlite = spare?.isRunning ? spare : new SqliteProcess(bundle);
    try {
      await sqlite.ask({ kind: "open", file });
    } catch (error) {
      await sqlite.kill();
      throw new Error(`the database \`${path}\` cannot be used: ${systemReason(error)}`);
    }
    return {
      get inTransaction() {
        return sqlite.inTransaction;
      },
      get isOpen() {
        return sqlite.isRunning;
      },
      query: (query) => perform(sqlite, query),
      async close() {
        if (!sqlite.isRunning) return;
        await sqlite.ask({ kind: "close" });
        idle.push(sqlite);
      },
    };
  }

  const file = resolve(path);
  return {
    // A database in memory shows that SQLite is installed, and makes no file.
    prepare: async () => (await open(existsSync(file) ? file : ":memory:")).close(),
    connect: () => open(file),
    async close() {
      await Promise.all(idle.splice(0).map((sqlite) => sqlite.kill()));
    },
  };
}

async function perform<Result>(sqlite: SqliteProcess, query: Query<Result>): Promise<Result> {
  const { kind, sql, values } = admitStatement(query.sql, query.values);
  if (kind === "read" && query.wants === "changes") throw new Error(NOT_A_CHANGE);
  const isChange = kind === "change";
  const answer = await sqlite.ask({ kind: "run", sql, values, isTentative: isChange }, query.signal);
  if (!isChange) return query.convert(answer);
  let result: Result;
  try {
    result = query.convert(answer);
  } catch (error) {
    await sqlite.ask({ kind: "undo" });
    throw error;
  }
  await sqlite.ask({ kind: "keep" }, query.signal);
  return result;
}

/**
 * The library cannot interrupt a statement, and a thread inside it cannot be ended. A process can, and SQLite then
 * undoes whatever was not committed. It also keeps the file's locks, which POSIX takes from a process as soon as any
 * part of it, such as `fs_read`, closes that file.
 */
class SqliteProcess {
  isRunning = true;
  inTransaction = false;
  private readonly child: ChildProcess;
  private readonly ended: Promise<void>;
  private receive: ((reply: SqliteReply) => void) | undefined;

  constructor(bundle: string) {
    this.child = fork(bundle, {
      serialization: "advanced",
      execArgv: [],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    this.child.on("message", (reply: SqliteReply) => this.receive?.(reply));
    this.ended = new Promise((done) => {
      const end = (): void => {
        this.isRunning = false;
        this.receive?.({ error: "SQLite's process ended unexpectedly", inTransaction: false });
        done();
      };
      this.child.on("exit", end).on("error", end);
    });
  }

  /** When the signal aborts, the process is ended. */
  async ask(request: SqliteRequest, signal?: AbortSignal): Promise<SqliteAnswer> {
    const stop = (): void => void this.kill();
    signal?.addEventListener("abort", stop);
    const reply = await new Promise<SqliteReply>((receive) => {
      this.receive = receive;
      this.child.send(request);
    });
    signal?.removeEventListener("abort", stop);
    this.inTransaction = reply.inTransaction;
    if (signal?.aborted) await this.kill();
    if ("error" in reply) throw signal?.aborted ? signal.reason : new Error(reply.error);
    return reply;
  }

  kill(): Promise<void> {
    this.child.kill("SIGKILL");
    return this.ended;
  }
}

import { type ChildProcess, fork } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { systemReason } from "../../../host/system-error";
import { failure, refusal } from "../../failures";
import { type Connection, type Database, type Query, READ_ONLY } from "./database";
import type { SqliteAnswer, SqliteFailure, SqliteReply, SqliteRequest } from "./sqlite-process";
import { admitStatement, describeStatement, rowIdUseOf } from "./sqlite-statement";

const ENDED = "ended";
/** A step that goes on after a retry or a resume has a new connection, on which SQLite would answer 0. */
const NO_LAST_ROW_ID =
  "`last_insert_rowid()` has no answer, as this connection has inserted nothing; `insert … returning` also works in a step that is retried or resumed";
const STATEMENT_FAILED = /^the statement failed \(\w+\): /;

/** A file that does not exist is made by the first query. `bundle` is the program of SQLite's process. */
export function sqliteDatabase(path: string, bundle: string, isReadOnly: boolean): Database {
  // Starting a process costs more than most steps do, so one serves connection after connection.
  const idle: SqliteProcess[] = [];

  async function open(file: string): Promise<Connection> {
    const spare = idle.pop();
    const sqlite = spare?.isRunning ? spare : new SqliteProcess(bundle, isReadOnly);
    try {
      await sqlite.ask({ kind: "open", file, isReadOnly });
    } catch (error) {
      await sqlite.kill();
      throw failure(`the database \`${path}\` cannot be used: ${systemReason(error).replace(STATEMENT_FAILED, "")}`);
    }
    let hasInserted = false;
    return {
      get inTransaction() {
        return sqlite.inTransaction;
      },
      get isOpen() {
        return sqlite.isRunning;
      },
      async query(query) {
        const { inserts, readsLastRowId } = rowIdUseOf(query.sql);
        if (readsLastRowId && !hasInserted) throw failure(NO_LAST_ROW_ID);
        const result = await perform(sqlite, query);
        hasInserted ||= inserts;
        return result;
      },
      async close() {
        if (!sqlite.isRunning) return;
        await sqlite.ask({ kind: "close" });
        idle.push(sqlite);
      },
    };
  }

  const file = resolve(path);
  return {
    destination: path,
    describe: describeStatement,
    // A database in memory shows that SQLite is installed, and makes no file.
    prepare: async () => (await open(existsSync(file) || isReadOnly ? file : ":memory:")).close(),
    connect: () => open(file),
    async close() {
      await Promise.all(idle.splice(0).map((sqlite) => sqlite.kill()));
    },
  };
}

async function perform<Result>(sqlite: SqliteProcess, query: Query<Result>): Promise<Result> {
  const { kind, sql, values } = admitStatement(query.sql, query.values);
  // A count of changes always fits, and in a transaction nothing is final yet, so there is no need to ask twice.
  const isSure = query.wants === "changes" && sqlite.inTransaction;
  const change = kind !== "change" ? undefined : isSure ? "keep" : "hold";
  const answer = await sqlite.ask({ kind: "run", sql, values, wants: query.wants, change }, query.signal);
  if (change !== "hold") return query.convert(answer);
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

/** SQLite's messages may quote the statement, and so are details. Those of our own have no code. */
function failureOf({ error, code }: SqliteFailure, isReadOnly: boolean): Error {
  if (isReadOnly && code === "SQLITE_READONLY") return refusal(READ_ONLY);
  if (code === undefined || code === ENDED) return failure(error, { isInDoubt: code === ENDED });
  if (code.startsWith("SQLITE_BUSY")) return failure("the database is locked by another program or step");
  const kind = /^no such \w+|syntax error$/.exec(error)?.[0];
  return failure(`the statement failed (${kind ?? code})`, { detail: error });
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

  constructor(
    bundle: string,
    private readonly isReadOnly: boolean,
  ) {
    this.child = fork(bundle, {
      serialization: "advanced",
      execArgv: [],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    this.child.on("message", (reply: SqliteReply) => this.receive?.(reply));
    this.ended = new Promise((done) => {
      const end = (): void => {
        this.isRunning = false;
        this.receive?.({ error: "SQLite's process ended unexpectedly", code: ENDED, inTransaction: false });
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
    if ("error" in reply) throw signal?.aborted ? signal.reason : failureOf(reply, this.isReadOnly);
    return reply;
  }

  kill(): Promise<void> {
    this.child.kill("SIGKILL");
    return this.ended;
  }
}

import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Location } from "../../../language/location";
import { UsageProblem } from "../../../project/usage-problem";
import { failure } from "../../failures";
import { type Connection, type Database, firstWordOf, NO_ANSWER, type Query } from "./database";

/** Another kind of URL, or settings as in `host=db password=…`. Taken for a path, its password would be shown. */
const CONNECTION_STRING = /^[a-z][\w+.:-]+:\/\/|^postgres(ql)?:|(^|[\s;?&])(host|dbname|password|pwd)\s*=/i;

/** `db` is the value of `--db`. Nothing is opened until `prepare`. */
export async function openDatabase(db: string, bundles: string, isReadOnly: boolean): Promise<Database> {
  if (/^postgres(ql)?:\/\//i.test(db)) return (await import("./postgres")).postgresDatabase(db, isReadOnly);
  if (db === "" || CONNECTION_STRING.test(db)) {
    throw new UsageProblem("`--db` takes the path of a SQLite file, or a `postgres://` URL.");
  }
  if (!existsSync(dirname(db))) throw new UsageProblem(`The folder of the database \`${db}\` does not exist.`);
  return (await import("./sqlite")).sqliteDatabase(db, join(bundles, "sqlite.cjs"), isReadOnly);
}

/** The statements of one step, which run in turn on a connection that the first of them opens. */
export class DatabaseSession {
  private connection: Connection | undefined;
  private last: Promise<unknown> = Promise.resolve();
  /** Where the program began the transaction that it believes to be in. */
  private begin: Location | undefined;

  constructor(private readonly database: Database) {}

  get inTransaction(): boolean {
    return this.begin !== undefined;
  }

  query<Result>(query: Query<Result>): Promise<Result> {
    const result = this.last.then(() => this.perform(query));
    // The caller gets the failure; the queue only needs to know that the query is over.
    this.last = Promise.allSettled([result]);
    return result;
  }

  /** Waits for a query that was stopped, and closes. If that undid a transaction, answers where it began. */
  async end(): Promise<Location | undefined> {
    await this.last;
    const { connection, begin } = this;
    this.connection = undefined;
    this.begin = undefined;
    await connection?.close();
    return begin;
  }

  private async perform<Result>(query: Query<Result>): Promise<Result> {
    // Some failures end the whole transaction. A program that goes on must not make the rest of it permanent.
    if (this.begin && !(this.connection?.isOpen && this.connection.inTransaction)) {
      if (firstWordOf(query.sql) !== "ROLLBACK" || /\bto\b/i.test(query.sql)) {
        throw failure("an earlier failure has undone the transaction; run `rollback` before any other statement");
      }
      this.begin = undefined;
      return query.convert(NO_ANSWER);
    }
    if (!this.connection?.isOpen) this.connection = await this.database.connect();
    // The run may have ended while the call waited, and a `COMMIT` cannot be taken back.
    query.signal.throwIfAborted();
    const result = await this.connection.query(query);
    this.begin = this.connection.inTransaction ? (this.begin ?? query.location) : undefined;
    return result;
  }
}

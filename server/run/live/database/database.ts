/** What `db.query` needs of a database, whichever kind it is. */
export interface Database {
  /** Finds out, before the run has any effect, whether the database can be used. */
  prepare(): Promise<void>;
  connect(): Promise<Connection>;
  close(): Promise<void>;
}

export interface Connection {
  /** Whether the program has begun a transaction and not ended it, as of the last answer. */
  readonly inTransaction: boolean;
  /** False once a stopped statement or a failure has ended the connection. */
  readonly isOpen: boolean;
  /** Runs one statement. One that fails or is stopped changes nothing. */
  query<Result>(query: Query<Result>): Promise<Result>;
  /** Undoes a transaction that is still open. */
  close(): Promise<void>;
}

export type SqlValue = null | boolean | number | bigint | string;

export interface Query<Result> {
  readonly sql: string;
  /** An Int is a bigint and a Float a number, so that each is bound as its own type. */
  readonly values: readonly SqlValue[];
  readonly wants: "rows" | "changes";
  readonly signal: AbortSignal;
  /** If this throws, the statement is undone. */
  convert(answer: QueryAnswer): Result;
}

export interface QueryAnswer {
  readonly columns: readonly string[];
  readonly rows: readonly (readonly unknown[])[];
  readonly changes: number;
}

export const MAX_ROWS = 1_000_000;
export const TOO_MANY_ROWS = `the query gives more than ${MAX_ROWS} rows`;
export const NOT_A_CHANGE = "an Int result is the number of rows changed; read a query into a List of records";

/** The statements of one step, which run in turn on a connection that the first of them opens. */
export class Session {
  private connection: Connection | undefined;
  private last: Promise<unknown> = Promise.resolve();

  constructor(private readonly database: Database) {}

  get inTransaction(): boolean {
    return this.connection?.inTransaction ?? false;
  }

  query<Result>(query: Query<Result>): Promise<Result> {
    const result = this.last.then(async () => {
      if (!this.connection?.isOpen) this.connection = await this.database.connect();
      // The run may have ended while the call waited, and a `COMMIT` cannot be taken back.
      query.signal.throwIfAborted();
      return this.connection.query(query);
    });
    // The caller gets the failure; the queue only needs to know that the query is over.
    this.last = Promise.allSettled([result]);
    return result;
  }

  /** Waits for a query that was stopped, and closes. Answers whether that undid an open transaction. */
  async end(): Promise<boolean> {
    await this.last;
    const { connection, inTransaction } = this;
    this.connection = undefined;
    await connection?.close();
    return inTransaction;
  }
}

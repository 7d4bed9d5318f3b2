import { connect as connectSocket } from "node:net";
import { Client, type ClientConfig, DatabaseError, Query as PgQuery, type QueryConfig, type QueryResult } from "pg";
import { systemReason } from "../../../host/system-error";
import { HandlerFailure } from "../../../vm/handlers";
import { failure, inDoubt, refusal } from "../../failures";
import {
  type Connection,
  type Database,
  firstWordOf,
  MAX_ROWS,
  NOT_A_CHANGE,
  type Query,
  type QueryAnswer,
  READ_ONLY,
  SAVEPOINT,
  TOO_MANY_ROWS,
  withoutPassword,
} from "./database";
import { Decimal } from "./rows";

const CONNECT_TIMEOUT_S = 30;
const CANCEL_REQUEST = 80_877_102;

/** These steer the transaction that they stand in, so none of ours may be around them. */
const CONTROL_WORDS = ["BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT", "SAVEPOINT", "RELEASE", "SET"];
const READING_COMMANDS = ["SELECT", "SHOW", "FETCH", "EXPLAIN"];

const OID = {
  bool: 16,
  int8: 20,
  int2: 21,
  int4: 23,
  text: 25,
  oid: 26,
  float4: 700,
  float8: 701,
  timestamptz: 1184,
  numeric: 1700,
};
/** A String has no type of its own, like a quoted literal, so that it can be a date, a UUID or JSON. */
const PARAMETER_TYPES = { int: OID.int8, float: OID.float8, bool: OID.bool, string: 0 };

/** Every other type is read as PostgreSQL's own text for it. */
const PARSERS = new Map<number, (text: string) => unknown>([
  ...[OID.int2, OID.int4, OID.int8, OID.oid].map((oid) => [oid, BigInt] as const),
  ...[OID.float4, OID.float8].map((oid) => [oid, Number] as const),
  [OID.bool, (text) => text === "t"],
  [OID.numeric, (text) => new Decimal(text)],
  // RFC 3339, which `time_parse` reads.
  [
    OID.timestamptz,
    (text) =>
      text.replace(/^(\d{4}-\S+) (\S+?[+-]\d\d)(:\d\d)?$/, (_, day, time, rest) => `${day}T${time}${rest ?? ":00"}`),
  ],
]);

const SQLSTATE = {
  inTransaction: "25001",
  readOnly: "25006",
  endsTransaction: "2D000",
  untypedParameter: "42P18",
};

/** What the URL leaves out comes from the `PG*` variables. */
export function postgresDatabase(url: string, isReadOnly: boolean): Database {
  const destination = withoutPassword(url);
  const config: ClientConfig = {
    connectionString: url,
    fallback_application_name: "boruna-ax",
    connectionTimeoutMillis: (Number(process.env.PGCONNECT_TIMEOUT) || CONNECT_TIMEOUT_S) * 1000,
    keepAlive: true,
  };

  async function connect(): Promise<Connection> {
    let connection: PostgresConnection | undefined;
    try {
      const client = new Client(config);
      connection = new PostgresConnection(client, isReadOnly);
      await client.connect();
      return connection;
    } catch (error) {
      await connection?.close();
      const reason = systemReason(error instanceof AggregateError ? error.errors[0] : error);
      const advice = reason.includes("password must be") ? "it asks for a password: set `PGPASSWORD`" : reason;
      throw failure(`the database \`${destination}\` cannot be used: ${advice}`, { isTransient: true });
    }
  }

  return {
    destination,
    // Even a `SELECT` may call a function that writes.
    describe: (sql) => ({
      isWrite: !isReadOnly && firstWordOf(sql) !== "SET",
      isConnectionSetting: firstWordOf(sql) === "SET",
    }),
    prepare: async () => (await connect()).close(),
    connect,
    close: async () => undefined,
  };
}

class PostgresConnection implements Connection {
  isOpen = true;
  inTransaction = false;
  private isStateStale = false;

  constructor(
    private readonly client: Client,
    private readonly isReadOnly: boolean,
  ) {
    // A query that is under way gets the error itself.
    client.on("error", () => {
      this.isOpen = false;
    });
  }

  async query<Result>(query: Query<Result>): Promise<Result> {
    const stop = (): void => this.abandon();
    query.signal.addEventListener("abort", stop);
    try {
      const isControl = !this.isReadOnly && CONTROL_WORDS.includes(firstWordOf(query.sql));
      return await (isControl ? this.runBare(query) : this.runUndoably(query));
    } catch (error) {
      throw query.signal.aborted ? query.signal.reason : this.explain(error);
    } finally {
      query.signal.removeEventListener("abort", stop);
      // An error arrives before the transaction's state does, and the empty query waits for that.
      if (this.isOpen && this.isStateStale) await this.client.query("").catch(() => this.abandon());
      this.isStateStale = false;
      this.inTransaction = this.isOpen && this.client.getTransactionStatus() !== "I";
    }
  }

  async close(): Promise<void> {
    this.isOpen = false;
    await this.client.end();
  }

  /** In the program's transaction a savepoint also keeps one failed statement from spoiling the others. */
  private async runUndoably<Result>(query: Query<Result>, stringType = PARAMETER_TYPES.string): Promise<Result> {
    // The `SELECT` takes a snapshot, after which a transaction can no longer be made writable.
    const [begin, keep, undo] = this.inTransaction
      ? [`SAVEPOINT ${SAVEPOINT}`, `RELEASE ${SAVEPOINT}`, `ROLLBACK TO ${SAVEPOINT}; RELEASE ${SAVEPOINT}`]
      : this.isReadOnly
        ? ["BEGIN READ ONLY; SELECT", "ROLLBACK", "ROLLBACK"]
        : ["BEGIN", "COMMIT", "ROLLBACK"];
    await this.client.query(begin);
    let result: Result;
    try {
      result = query.convert(await this.run(query, stringType));
    } catch (error) {
      if (this.isOpen) await this.client.query(undo).catch(() => this.abandon());
      const code = this.isOpen && error instanceof DatabaseError ? error.code : undefined;
      if (code === SQLSTATE.untypedParameter && stringType !== OID.text) return this.runUndoably(query, OID.text);
      // `VACUUM`, for one, and a procedure that commits, refuse to run in a transaction.
      const needsNoTransaction = code === SQLSTATE.inTransaction || code === SQLSTATE.endsTransaction;
      if (needsNoTransaction && keep === "COMMIT") return this.runBare(query, true);
      throw error;
    }
    await this.final(this.client.query(keep));
    return result;
  }

  private async runBare<Result>(query: Query<Result>, mayHalfFail = false): Promise<Result> {
    try {
      return query.convert(await this.final(this.run(query, PARAMETER_TYPES.string)));
    } catch (error) {
      throw mayHalfFail ? inDoubt(this.explain(error)) : error;
    }
  }

  /** Waits for what may commit. If the connection ends meanwhile, nobody knows whether it did. */
  private async final<Result>(work: Promise<Result>): Promise<Result> {
    try {
      return await work;
    } catch (error) {
      this.isStateStale = true;
      const isAnswer = error instanceof DatabaseError && error.severity === "ERROR";
      throw isAnswer || (this.isOpen && !(error instanceof DatabaseError)) ? error : inDoubt(this.explain(error));
    }
  }

  private run({ sql, values, kinds, wants }: Query<unknown>, stringType: number): Promise<QueryAnswer> {
    const oids = kinds.map((kind) => (kind === "string" ? stringType : PARAMETER_TYPES[kind]));
    // pg sends `types` as the parameters' types, and also asks it how to read the columns.
    const types = Object.assign(oids, { getTypeParser: (oid: number) => PARSERS.get(oid) ?? String });
    // The extended protocol takes one statement, and no second.
    const config = { text: sql, values: [...values], types, rowMode: "array", queryMode: "extended" };
    const rows: unknown[][] = [];
    return new Promise((resolve, reject) => {
      const pending = new PgQuery(config as QueryConfig);
      pending.on("error", reject).on("row", (row) => {
        if (rows.length < MAX_ROWS) return void rows.push(row as unknown[]);
        reject(failure(TOO_MANY_ROWS));
        this.abandon();
      });
      pending.on("end", ({ command, fields, rowCount }: QueryResult) => {
        if (command === null) reject(failure("the query is empty"));
        else if (wants === "changes" && READING_COMMANDS.includes(command) && fields.length > 0)
          reject(failure(NOT_A_CHANGE));
        else if (command === "ROLLBACK" && ["COMMIT", "END"].includes(firstWordOf(sql))) {
          reject(failure("the transaction had failed, so it was rolled back"));
        } else resolve({ columns: fields.map(({ name }) => name), rows, changes: rowCount ?? 0 });
      });
      this.client.query(pending);
    });
  }

  private explain(error: unknown): unknown {
    if (!(error instanceof DatabaseError)) {
      const isLost = !this.isOpen && error instanceof Error && !(error instanceof HandlerFailure);
      return isLost
        ? failure(`the connection to the database was lost: ${systemReason(error)}`, { isTransient: true })
        : error;
    }
    if (this.isReadOnly && error.code === SQLSTATE.readOnly) return refusal(READ_ONLY);
    const detail = [error.message, error.detail, error.hint].filter(Boolean).join(". ");
    return failure(`the statement failed (SQLSTATE ${error.code})`, { detail });
  }

  /** The server would go on with a statement whose client has left, and hold its locks, so it is asked to cancel. */
  private abandon(): void {
    if (!this.isOpen) return;
    const { host, port, processID, secretKey } = this.client as Client & { processID: number; secretKey: number };
    const request = Buffer.alloc(16);
    for (const [index, number] of [16, CANCEL_REQUEST, processID, secretKey].entries())
      request.writeInt32BE(number, index * 4);
    const socket = host.startsWith("/") ? connectSocket(`${host}/.s.PGSQL.${port}`) : connectSocket(port, host);
    socket.setTimeout(2000, () => socket.destroy());
    socket
      .on("error", () => socket.destroy())
      .resume()
      .end(request);
    void this.close();
  }
}

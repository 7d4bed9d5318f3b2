import type { Location } from "../../../language/location";
import type { CallFacts } from "../../call-facts";

/** What `db.query` needs of a database, whichever kind it is. */
export interface Database {
  /** Its path, or its URL without the password. */
  readonly destination: string;
  describe(sql: string): Omit<CallFacts, "destination">;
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
export type SqlKind = "int" | "float" | "bool" | "string";

export interface Query<Result> {
  readonly sql: string;
  /** An Int is a bigint and a Float a number, so that each is bound as its own type. */
  readonly values: readonly SqlValue[];
  /** The type of each value, since a null does not show it. */
  readonly kinds: readonly SqlKind[];
  readonly wants: "rows" | "changes";
  readonly location: Location;
  readonly signal: AbortSignal;
  /** If this throws, the statement is undone. */
  convert(answer: QueryAnswer): Result;
}

export interface QueryAnswer {
  readonly columns: readonly string[];
  readonly rows: readonly (readonly unknown[])[];
  readonly changes: number;
}

export const NO_ANSWER: QueryAnswer = { columns: [], rows: [], changes: 0 };
/** It stands around each statement in a program's transaction, so that a failure undoes only that statement. */
export const SAVEPOINT = '"boruna call"';

export const MAX_ROWS = 1_000_000;
export const TOO_MANY_ROWS = `the query gives more than ${MAX_ROWS} rows`;
export const NOT_A_CHANGE = "an Int result is the number of rows changed; read a query into a List of records";
export const READ_ONLY = "the statement would change the database, and `db_policy.read_only` is set";

/** A URL as it may be shown. A password may hold any character, so all up to the last `@` goes. */
export function withoutPassword(url: string): string {
  return url
    .replace(/([?&])\w*password=[^&]*&?/gi, "$1")
    .replace(/[?&]$/, "")
    .replace(/^([^:]+:\/\/[^:/?]*):.*@/s, "$1@");
}

/** In upper case, after any comments and semicolons. Comments nest, as in PostgreSQL. */
export function firstWordOf(sql: string): string {
  let depth = 0;
  const pieces = /\/\*|\*\/|--|\w+|[^\s;]/g;
  for (let piece = pieces.exec(sql)?.[0]; piece !== undefined; piece = pieces.exec(sql)?.[0]) {
    if (piece === "/*") depth += 1;
    else if (depth > 0) depth -= piece === "*/" ? 1 : 0;
    else if (piece === "--") pieces.lastIndex += sql.slice(pieces.lastIndex).search(/[\n\r]|$/);
    else return piece.toUpperCase();
  }
  return "";
}

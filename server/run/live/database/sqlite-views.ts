// By default SQLite reads `"open"` as a string where no column has that name, and many stored views rely on it. The
// library is built without that, so such a view is stood in for by a temporary one with `'open'` in those places.
import type Sqlite from "better-sqlite3";
import { piecesOf } from "../../../capabilities/sql";

const UNKNOWN_NAME = /^no such column: "(.*)" - should this be a string literal/s;

interface View {
  readonly name: string;
  readonly sql: string;
}

/** Prepares the statement and gives it to `use`. The stand-ins last no longer, so that no later statement meets them. */
export function withLegacyViews<Result>(
  database: Sqlite.Database,
  sql: string,
  use: (statement: Sqlite.Statement) => Result,
): Result {
  let statement: Sqlite.Statement;
  try {
    statement = database.prepare(sql);
  } catch (error) {
    if (unknownNameOf(error) === undefined) throw error;
    const standIns = createStandIns(database);
    try {
      return use(database.prepare(sql));
    } finally {
      for (const { name } of standIns) database.exec(`DROP VIEW IF EXISTS temp.${quote(name, '"')}`);
    }
  }
  return use(statement);
}

function createStandIns(database: Sqlite.Database): View[] {
  const views = database.prepare<[], View>("SELECT name, sql FROM main.sqlite_schema WHERE type = 'view'").all();
  const broken = new Set(views.filter(({ name }) => unknownNameOf(failureOf(database, name)) !== undefined));
  const standIns: View[] = [];
  // A view that reads another can be mended only after it.
  for (let before = -1; before < standIns.length; ) {
    before = standIns.length;
    for (const view of broken) if (standIn(database, view) && broken.delete(view)) standIns.push(view);
  }
  return standIns;
}

function standIn(database: Sqlite.Database, { name, sql }: View): boolean {
  const written = piecesOf(sql.replace(/^CREATE VIEW/, "CREATE TEMP VIEW"));
  const tokens = [...written];
  const drop = `DROP VIEW IF EXISTS temp.${quote(name, '"')}`;
  const attempt = (): unknown => failureOf(database, name, `${drop}; ${tokens.join("")}`);
  for (let failure = attempt(); failure !== undefined; failure = attempt()) {
    const word = unknownNameOf(failure);
    const places = [...tokens.keys()].filter((index) => word !== undefined && tokens[index] === quote(word, '"'));
    for (const index of places) tokens[index] = quote(word ?? "", "'");
    // The same word may be a column in one place and a string in another.
    const strings = places.filter((index) => {
      tokens[index] = written[index] as string;
      if (unknownNameOf(attempt()) !== word) return false;
      tokens[index] = quote(word ?? "", "'");
      return true;
    });
    if (strings.length === 0 || unknownNameOf(attempt()) === word) {
      database.exec(drop);
      return false;
    }
  }
  return true;
}

function failureOf(database: Sqlite.Database, view: string, setUp = ""): unknown {
  try {
    database.exec(setUp).prepare(`SELECT * FROM ${quote(view, '"')}`);
    return undefined;
  } catch (error) {
    return error;
  }
}

function unknownNameOf(error: unknown): string | undefined {
  return error instanceof Error ? UNKNOWN_NAME.exec(error.message)?.[1] : undefined;
}

function quote(text: string, mark: string): string {
  return mark + text.replaceAll(mark, mark + mark) + mark;
}

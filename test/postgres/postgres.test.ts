import { Client } from "pg";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { postgresDatabase } from "../../server/run/live/database/postgres";
import { boruna, folderWith, quoted, runFlow, runLive } from "../run/support";
import { PASSWORD, startPostgres } from "./server";

const shared = {};
const direct = async (sql) => (await shared.client.query(sql)).rows;
const ids = async () => (await direct("select id from items order by id")).map(({ id }) => id);

beforeAll(async () => {
  shared.server = await startPostgres();
  shared.client = new Client(shared.server.url);
  await shared.client.connect();
});
afterAll(async () => {
  await shared.client?.end();
  shared.server?.stop();
});
beforeEach(() => direct("drop schema public cascade; create schema public; create table items (id int primary key)"));

const insert = (id) => `insert into items values (${id})`;
const trying = (...statements) =>
  `fn attempt(sql: String) -> Result<Int, String> !{db.query} {}
fn main() -> List<Result<Int, String>> !{db.query} { [${statements.map((sql) => `attempt(${quoted(sql)})`).join(", ")}] }`;
const selecting = (fields, sql, parameters = "", values = "") =>
  `type Row { ${fields} }
fn select(sql: String, ${parameters}) -> List<Row> !{db.query} {}
fn main() -> List<Row> !{db.query} { select(${quoted(sql)}, ${values}) }`;

async function run(source, options = {}) {
  const { value, error } = await runLive(source, { db: shared.server.url, ...options });
  return value ?? `${error.kind}: ${error.message}`;
}

describe("values", () => {
  test("are bound as their own types", async () => {
    const sql =
      "select concat_ws(', ', pg_typeof($1), pg_typeof($2), pg_typeof($3), pg_typeof($4), pg_typeof($5)) as types, $1 as big";
    const parameters = "a: Int, b: Float, c: Bool, d: String, e: Option<Int>";
    expect(
      await run(selecting("types: String, big: Int", sql, parameters, '9223372036854775807, 2.0, true, "2", None')),
    ).toBe('[Row { types: "bigint, double precision, boolean, text, bigint", big: 9223372036854775807 }]');
  });

  test("a String stands where a literal may, and stays text", async () => {
    const sql = "select $1 < date '2024-01-02' as early, $2 as text";
    const source = selecting(
      "early: Bool, text: String",
      sql,
      "values: List<String>",
      `["2024-01-01", "é😀'); drop table items; --"]`,
    );
    expect(await run(source)).toBe(`[Row { early: true, text: "é😀'); drop table items; --" }]`);
  });

  test.each([
    ["Int", "sum(9007199254740993)", "9007199254740993"],
    ["Int", "2.00", "2"],
    ["Float", "avg(3) / 2", "1.5"],
    ["Float", "0.1::float8 + 0.2", "0.30000000000000004"],
    ["String", "1.10", '"1.10"'],
    ["Option<Bool>", "null::bool", "None"],
    ["String", "date '2024-02-29'", '"2024-02-29"'],
    ["String", "timestamptz '2024-02-29 12:00:00.5+01'", '"2024-02-29T11:00:00.5+00:00"'],
    ["String", `'{"a": 9007199254740993}'::jsonb`, quoted('{"a": 9007199254740993}')],
  ])("a field of type %s reads %s", async (type, expression, value) => {
    expect(await run(selecting(`v: ${type}`, `select ${expression} as v`))).toBe(`[Row { v: ${value} }]`);
  });
});

test.each([
  [`${insert(1)} returning 1.5 as v`, "do not fit `Row`"],
  [`${insert(1)} returning id`, "no such column"],
  [`${insert(1)}; select 1 as v`, "multiple commands"],
  ["select v from absent", 'relation "absent" does not exist'],
  ["select $1 as v", "requires 1"],
  ["select generate_series(1, 1000001) as v", "more than 1000000 rows"],
  [" -- nothing", "empty"],
])("`%s` fails and changes nothing", async (sql, message) => {
  expect([await run(selecting("v: Int", sql)), await ids()]).toEqual([expect.stringContaining(message), []]);
});

test("an Int result counts changes, and what cannot stand in a transaction runs outside one", async () => {
  const value = await run(trying(insert("1), (2"), "vacuum", "create index concurrently on items (id)", "select 1"));
  expect(value).toMatch(/^\[Ok\(2\), Ok\(0\), Ok\(0\), Err\("an Int result/);
});

describe("a transaction", () => {
  test("spans calls, and goes on after a failure that the program catches", async () => {
    const start = ["/* a /* b */ c */ BEGIN", "set transaction isolation level serializable"];
    expect(await run(trying(...start, insert(1), insert(1), insert(2), "commit"))).toMatch(
      /Ok\(1\), Err\(.*23505.*Ok\(1\), Ok\(0\)\]$/,
    );
    expect(await ids()).toEqual([1, 2]);
  });

  test("that is left open fails the run", async () => {
    expect([await run(trying("begin", insert(1))), await ids()]).toEqual([
      expect.stringMatching(/^TransactionLeftOpen/),
      [],
    ]);
  });

  test.each([
    ["a lost connection", ["select pg_terminate_backend(pg_backend_pid())"]],
    [
      "a commit that fails",
      [
        "create table twice (n int unique deferrable initially deferred)",
        "insert into twice values (1), (1)",
        "commit",
      ],
    ],
    ["a commit that rolls back", ["release absent", "commit"]],
  ])("ended by %s lets nothing be written before a rollback", async (_, statements) => {
    const value = await run(trying("begin", insert(1), ...statements, insert(2), "rollback", insert(3)));
    expect([value, await ids()]).toEqual([
      expect.stringMatching(/has undone the transaction.*Ok\(0\), Ok\(1\)\]$/),
      [3],
    ]);
  });
});

test("a step's timeout cancels its statement on the server", async () => {
  const steps = [{ id: "a", source: "a.ax", capabilities: ["db.query"], timeout_ms: 1000 }];
  const files = { "workflow.json": { steps }, "a.ax": trying("insert into items select 1 from pg_sleep(600)") };
  expect((await runFlow(files, { live: { db: shared.server.url } })).error.kind).toBe("WallTimeExceeded");
  const sleepers = () => direct("select 1 from pg_stat_activity where wait_event = 'PgSleep'");
  await expect.poll(sleepers, { timeout: 20_000 }).toEqual([]);
  expect(await ids()).toEqual([]);
});

test("a connection that is lost in a commit leaves the call in doubt, and one lost before it does not", async () => {
  await direct(`create function leave() returns trigger language plpgsql as
      'begin perform pg_terminate_backend(pg_backend_pid()), pg_sleep(5); return null; end';
    create constraint trigger leave after insert on items initially deferred for each row execute function leave()`);
  const failureOf = async (sql) => {
    const connection = await postgresDatabase(shared.server.url, false).connect();
    const query = { sql, values: [], kinds: [], signal: new AbortController().signal, convert: () => 0 };
    return connection
      .query(query)
      .catch((error) => error)
      .finally(() => connection.close());
  };
  expect((await failureOf(insert(1))).details.isInDoubt).toBe(true);
  expect((await failureOf("select pg_terminate_backend(pg_backend_pid())")).details.isInDoubt).toBeUndefined();
});

describe("read-only", () => {
  test.each([
    [["select add_one()"]],
    [["commit", "set default_transaction_read_only = off", "begin read write", "select add_one()"]],
    [["set transaction read write", "select add_one()"]],
  ])("the server refuses %j", async (statements) => {
    await direct(`create function add_one() returns int language sql as '${insert(1)} returning id'`);
    expect(await run(trying(...statements), { policy: { db_policy: { read_only: true } } })).toMatch(
      /^CapabilityDenied.*read_only/,
    );
    expect(await ids()).toEqual([]);
  });

  test("a query is answered, and is a read only then", async () => {
    expect(await run(selecting("v: Int", "select 1 as v"), { policy: { db_policy: { read_only: true } } })).toBe(
      "[Row { v: 1 }]",
    );
    expect([true, false].map((is) => postgresDatabase(shared.server.url, is).describe("select 1").isWrite)).toEqual([
      false,
      true,
    ]);
  });
});

describe("on the command line", () => {
  const command = (db, environment) =>
    boruna(
      folderWith({ "a.ax": selecting("v: Int", "select 1 as v") }),
      `run a.ax --live -p allow-all --db ${db}`,
      environment,
    );

  test("the variables give what the URL leaves out", async () => {
    const environment = { PGHOST: "127.0.0.1", PGPORT: shared.server.port, PGUSER: "ada", PGPASSWORD: PASSWORD };
    expect(await command("postgres:///postgres", environment)).toMatchObject({ status: 0, stdout: "[Row { v: 1 }]\n" });
  });

  test.each([
    ["made-up%3Ap%40ss", 0, "127.0.0.1"],
    ["made-up-and-wrong", 2, "password authentication failed"],
    ["", 2, "PGPASSWORD"],
  ])("the password %j is never shown", async (password, status, text) => {
    const ended = await command(`postgres://ada:${password}@127.0.0.1:${shared.server.port}/postgres`, {
      PGPASSWORD: "",
    });
    expect(ended).toMatchObject({ status, stderr: expect.stringContaining(text) });
    expect(ended.stdout + ended.stderr).not.toContain("made-up");
  });
});

test.each(["show max_connections", "explain select 1"])("`%s` is no count of changes", async (sql) => {
  expect(await run(trying(sql))).toContain("an Int result is the number of rows changed");
});

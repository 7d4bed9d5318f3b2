import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Database } from "node-sqlite3-wasm";
import { describe, expect, test } from "vitest";
import { admitStatement } from "../../server/run/live/database/sql-statement";
import { folderWith, liveExecutor, NO_STEP_LIMIT, runFlow, runLive, startBoruna } from "./support";

const HOSTS = `type Item { id: Int, name: Option<String>, price: Float, sold: Bool }
fn select(sql: String) -> List<Item> !{db.query} {}
fn change(sql: String, values: List<String>) -> Int !{db.query} {}
`;
const program = (type, ...lines) => `${HOSTS}fn main() -> ${type} !{db.query} {\n${lines.join("\n")}\n}`;
const INSERT = "change(\"insert into items values (1, 'a', 1.5, 0)\", [])";

function setUp(journalMode = "delete") {
  const folder = folderWith();
  const db = join(folder, "shop.db");
  const direct = (sql) => {
    const database = new Database(db);
    database.exec("pragma locking_mode = exclusive");
    const rows = database.all(sql);
    database.close();
    return rows;
  };
  direct(`pragma journal_mode = ${journalMode}`);
  direct("create table items (ID integer primary key, name text, price real, sold integer)");
  return { folder, db, direct };
}

test.each(["delete", "wal"])("parameters are bound and Ints are exact, in journal mode %s", async (mode) => {
  const { folder, db } = setUp(mode);
  const insert = `change("insert into items values (?, ?, 2, 1), (2, null, 0.5, 0)", ["9223372036854775807", "é'); drop table items; --"])`;
  const { value, calls } = await runLive(
    program("List<Item>", insert, 'change("create table other (a)", [])', 'select("select * from items order by id")'),
    { db },
  );
  expect(calls.slice(0, 2).map(({ shown_result }) => shown_result)).toEqual(["2", "0"]);
  expect(value).toBe(
    `[Item { id: 2, name: None, price: 0.5, sold: false }, Item { id: 9223372036854775807, name: Some("é'); drop table items; --"), price: 2.0, sold: true }]`,
  );
  expect(readdirSync(folder)).toEqual(["shop.db"]);
});

test.each([
  ["select * from absent", "no such table: absent"],
  ["select 1 as id", "has the field `name`, and the query has no such column"],
  ["select null as id, 'a' as name, 1 as price, 1 as sold", "`id` holds NULL"],
  ["select 1.5 as id, 'a' as name, 1 as price, 1 as sold", "Int"],
  ["select * from items a join items b", "several such columns"],
  ["delete from items returning id", "no such column"],
])("`%s` fails and changes nothing", async (sql, message) => {
  const { db, direct } = setUp();
  expect((await runLive(program("List<Item>", INSERT, `select("${sql}")`), { db })).error.message).toContain(message);
  expect(direct("select id from items")).toHaveLength(1);
});

test("a transaction spans calls, and one that is left open is rolled back with a note", async () => {
  const { db, direct } = setUp();
  const control = (word) => `change("${word}", [])`;
  const source = program(
    "Int",
    control("begin"),
    INSERT,
    control("commit"),
    control("vacuum"),
    control("begin"),
    control("delete from items"),
  );
  expect(await runLive(source, { db })).toMatchObject({ value: "1", notes: [expect.stringContaining("rolled back")] });
  expect(direct("select id from items")).toHaveLength(1);
});

test.each(["delete", "wal"])(
  "a timeout stops an endless statement and keeps what was committed, in journal mode %s",
  async (mode) => {
    const { folder, db, direct } = setUp(mode);
    const endless =
      "with recursive n(i) as (select 2 union all select i + 1 from n) insert into items (id) select i from n where i < 5000";
    const steps = [
      { id: "a", source: "a.ax", capabilities: ["db.query"] },
      { id: "b", source: "b.ax", capabilities: ["db.query"], timeout_ms: 300 },
    ];
    const files = {
      "workflow.json": { steps },
      "a.ax": program("Int", INSERT),
      "b.ax": program("Int", `change("${endless}", [])`),
    };
    expect((await runFlow(files, { mode: "live", execute: liveExecutor({ db }) })).error.kind).toBe("WallTimeExceeded");
    expect(readdirSync(folder)).toEqual(["shop.db"]);
    expect([direct("pragma integrity_check"), direct("select id from items")]).toEqual([
      [{ integrity_check: "ok" }],
      [{ ID: 1 }],
    ]);
  },
);

test.each([".lock", "-wal", "-shm", "-journal"])(
  "a database with a %s beside it stops the run early",
  async (suffix) => {
    const { folder, db } = setUp();
    if (suffix === ".lock") mkdirSync(db + suffix);
    else writeFileSync(db + suffix, "in use");
    await expect(runLive(program("Int", INSERT), { db })).rejects.toThrow(/not started.*it is in use/);
    expect(readdirSync(folder)).toHaveLength(2);
  },
);

test("a journal whose header was cleared is no sign of use", async () => {
  const { db } = setUp();
  writeFileSync(`${db}-journal`, Buffer.alloc(512).fill(7, 28));
  expect((await runLive(program("Int", INSERT), { db })).value).toBe("1");
});

test.each(["delete", "wal"])("a run's lock holds until it is killed, in journal mode %s", async (mode) => {
  const { folder, db } = setUp(mode);
  const unfinished = [INSERT, 'change("begin", [])', 'change("delete from items", [])', "__builtin_debug(1)"];
  writeFileSync(join(folder, "a.ax"), program("Int", ...unfinished, "while true { }", "0"));
  const { child, ended } = startBoruna(
    folder,
    `run a.ax --live -p allow-all --db shop.db --max-steps ${NO_STEP_LIMIT}`,
  );
  await once(child.stderr, "data");
  const read = () => runLive(program("Int", 'list_len(select("select * from items"))'), { db });
  await expect(read()).rejects.toThrow("it is in use");
  child.kill("SIGKILL");
  await ended;
  expect((await read()).value).toBe("1");
  expect(readdirSync(folder).sort()).toEqual(["a.ax", "shop.db"]);
});

test("a file that is no database is named as such", async () => {
  const folder = folderWith({ "notes.txt": "plain text ".repeat(99) });
  await expect(runLive(program("Int", INSERT), { db: join(folder, "notes.txt") })).rejects.toThrow("not a database");
  expect(readdirSync(folder)).toEqual(["notes.txt"]);
});

describe("statements", () => {
  test.each([
    ["attach 'other.db' as other", "any file but"],
    ["/* a */ -- b\n AtTaCh'other.db'as other", "any file but"],
    ["vacuum main/**/into'other.db'", "any file but"],
    ["; attach 'other.db' as other", "cannot start with"],
    ["\uFEFFattach 'other.db' as other", "cannot start with"],
    ["explain pragma temp_store_directory = '.'", "cannot start with"],
    ["pragma temp_store_directory = '.'", "only these pragmas"],
    ["pragma user_version.journal_mode = off", "only these pragmas"],
    ["select 1; attach 'other.db' as other", "one statement"],
    ["create trigger t after insert on a begin select 1; end; select 1", "one statement"],
    ["select ?", "has 1 parameter(s), and the call gives 0"],
    ["select 1\0", "NUL"],
    [" -- nothing", "empty"],
  ])("%j is refused", (sql, message) => expect(() => admitStatement(sql, [])).toThrow(message));

  test.each([
    ["select 'attach; ?', \"a;\", [?], `;` -- ;?\n;", 0],
    ["select ?2, ?, :a, :a, @b, $c, a$b", 6],
    ["create temp trigger t after insert on a begin select case when 1 then 2 end; select 1; end;", 0],
    ["PRAGMA foreign_keys = off", 0],
  ])("%j is admitted with %i parameters", (sql, count) => {
    expect(admitStatement(sql, Array(count).fill(""))).toBeTypeOf("string");
  });
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { withoutPassword } from "../../server/run/live/database/database";
import { DatabaseSession, openDatabase } from "../../server/run/live/database/session";
import { admitStatement, describeStatement } from "../../server/run/live/database/sqlite-statement";
import { BUNDLES, folderWith, outputOf, quoted, runFlow, runLive, startBoruna } from "./support";

const HOSTS = `type Item { id: Int, name: Option<String>, price: Float, sold: Bool }
fn select(sql: String) -> List<Item> !{db.query} {}
fn change(sql: String, values: List<String>) -> Int !{db.query} {}
`;
const program = (type, ...lines) => `${HOSTS}fn main() -> ${type} !{db.query} {\n${lines.join("\n")}\n}`;
const INSERT = "change(\"insert into items values (1, 'a', 1.5, 0)\", [])";
const ENDLESS_CHANGE =
  'change("with recursive n(i) as (select 2 union all select i + 1 from n) insert into items (id) select i from n where i < 5000", [])';

function setUp(journalMode = "delete") {
  const folder = folderWith();
  const db = join(folder, "shop.db");
  const direct = (sql) => {
    const database = new Database(db);
    const statement = database.prepare(sql);
    const rows = statement.reader ? statement.all() : statement.run();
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

test.each(["select 7", "with n as (select 7) select * from n", "pragma user_version"])(
  "`%s` is no count of changes",
  async (sql) => {
    const { error } = await runLive(program("Int", `change("${sql}", [])`), { db: setUp().db });
    expect(error.message).toContain("an Int result is the number of rows changed");
  },
);

test("`last_insert_rowid()` is never the 0 of a new connection, as a step that goes on has", async () => {
  const { db } = setUp();
  const last = 'select("select * from items where id = last_insert_rowid()")';
  expect((await runLive(program("List<Item>", INSERT, last), { db })).value).toContain("id: 1");
  expect((await runLive(program("List<Item>", last), { db })).error.message).toContain("has inserted nothing");
});

test("a write to a full-text table waits for another program's lock", async () => {
  const { db, direct } = setUp("wal");
  direct("create virtual table notes using fts5(v)");
  const other = new Database(db).exec("begin immediate");
  setTimeout(() => other.exec("commit").close(), 700);
  const { value } = await runLive(program("Int", `change("insert into notes values ('ink')", [])`), { db });
  expect(value).toBe("1");
});

test("a transaction spans calls, and one that is left open fails the run", async () => {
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
  expect(await runLive(source, { db })).toMatchObject({
    status: "failed",
    error: { kind: "TransactionLeftOpen", location: { line: 9 } },
  });
  expect(direct("select id from items")).toHaveLength(1);
});

test.each(["delete", "wal"])(
  "a timeout stops an endless statement and keeps what was committed, in journal mode %s",
  async (mode) => {
    const { db, direct } = setUp(mode);
    const steps = [
      { id: "a", source: "a.ax", capabilities: ["db.query"] },
      { id: "b", source: "b.ax", capabilities: ["db.query"], timeout_ms: 300 },
    ];
    const files = {
      "workflow.json": { steps },
      "a.ax": program("Int", INSERT),
      "b.ax": program("Int", ENDLESS_CHANGE),
    };
    expect((await runFlow(files, { live: { db } })).error.kind).toBe("WallTimeExceeded");
    expect([direct("pragma integrity_check"), direct("select id from items")]).toEqual([
      [{ integrity_check: "ok" }],
      [{ ID: 1 }],
    ]);
  },
);

describe.each(["delete", "wal"])("beside another process, in journal mode %s", (mode) => {
  /** Runs the script with `db` open, and waits until it prints. */
  async function neighbour(db, script) {
    const opening = 'const db = require("better-sqlite3")(process.argv[1], { timeout: 30000 });';
    const child = spawn(process.execPath, ["-e", opening + script, db]);
    onTestFinished(() => child.kill("SIGKILL"));
    const ended = outputOf(child);
    await once(child.stdout, "data");
    return { child, ended };
  }

  test("both keep every row that they wrote", async () => {
    const { db, direct } = setUp(mode);
    const { child, ended } = await neighbour(
      db,
      `let count = 0;
      const timer = setInterval(() => {
        db.exec("insert into items (name) values ('theirs'); select * from items");
        console.log(++count);
      }, 5);
      process.stdin.resume().on("end", () => clearInterval(timer));`,
    );
    const insert = `change("insert into items (name) values ('ours')", [])`;
    const source = program("Int", "let mut n = 0", `while n < 60 { n = n + ${insert} }`, "n");
    expect((await runLive(source, { db })).value).toBe("60");
    child.stdin.end();
    const { status, stdout } = await ended;
    expect([status, direct("pragma integrity_check")]).toEqual([0, [{ integrity_check: "ok" }]]);
    expect(direct("select name, count(*) n from items group by name")).toEqual([
      { name: "ours", n: 60 },
      { name: "theirs", n: Number(stdout.trim().split("\n").at(-1)) },
    ]);
  });

  test("a write waits for the other's lock", async () => {
    const { db, direct } = setUp(mode);
    await neighbour(
      db,
      `db.exec("begin immediate; insert into items (id) values (7)");
      console.log("locked");
      setTimeout(() => db.exec("commit"), 600);`,
    );
    expect((await runLive(program("Int", INSERT), { db })).value).toBe("1");
    expect(direct("select id from items")).toEqual([{ ID: 1 }, { ID: 7 }]);
  });

  test("a run that is killed in mid-statement keeps what it committed and frees the file", async () => {
    const { folder, db, direct } = setUp(mode);
    const unfinished = [INSERT, 'change("begin", [])', 'change("delete from items", [])', "__builtin_debug(1)"];
    writeFileSync(join(folder, "a.ax"), program("Int", ...unfinished, ENDLESS_CHANGE));
    const { child, ended } = startBoruna(folder, "run a.ax --live -p allow-all --db shop.db --show-values");
    await once(child.stderr, "data");
    await new Promise((done) => setTimeout(done, 200));
    child.kill("SIGKILL");
    await ended;
    expect((await runLive(program("Int", 'change("update items set sold = 1", [])'), { db })).value).toBe("1");
    expect(direct("select id from items")).toEqual([{ ID: 1 }]);
  });
});

test("without better-sqlite3, the run does not start and says how to get it", async () => {
  const bundles = folderWith();
  copyFileSync(join(BUNDLES, "sqlite.cjs"), join(bundles, "sqlite.cjs"));
  const run = runLive(program("Int", INSERT), { db: join(bundles, "new.db"), bundles });
  await expect(run).rejects.toThrow(/not started.*npm install better-sqlite3/);
  expect(readdirSync(bundles)).toEqual(["sqlite.cjs"]);
});

describe("as the `sqlite3` program", () => {
  async function texts(db, sql, values = "[]") {
    const hosts = "type Row { v: String }\nfn read(sql: String, values: List<String>) -> List<Row> !{db.query} {}";
    const report = await runLive(`${hosts}\nfn main() -> List<Row> !{db.query} { read(${quoted(sql)}, ${values}) }`, {
      db,
    });
    return report.value ?? report.error.message;
  }

  test("text is never cut, and a byte that is not UTF-8 becomes U+FFFD", async () => {
    const sql =
      "select cast(x'4dfc6c' as text) v union all select hex('a' || char(0) || 'b') union all select 'a' || char(0) || 'b'";
    const value = await texts(setUp().db, sql);
    expect(value).toMatch(/^\[Row { v: "M\uFFFDl" }, Row { v: "610062" }, Row { v: "a.+b" }\]$/s);
  });

  test("foreign keys are off until the program turns them on", async () => {
    const { db, direct } = setUp();
    direct("insert into items (id) values (1)");
    direct("create table parts (item references items on delete cascade)");
    direct("insert into parts values (1)");
    const replace = 'change("insert or replace into items (id) values (1)", [])';
    await runLive(program("Int", replace), { db });
    expect(direct("select * from parts")).toHaveLength(1);
    await runLive(program("Int", 'change("pragma foreign_keys = on", [])', replace), { db });
    expect(direct("select * from parts")).toHaveLength(0);
  });

  test("full-text tables work", async () => {
    const { db, direct } = setUp();
    direct("create virtual table notes using fts4(v)");
    direct("insert into notes values ('red ink'), ('paper')");
    expect(await texts(db, "select v from notes where v match ?", '["ink"]')).toBe('[Row { v: "red ink" }]');
  });

  test("a view may have a string in double quotes", async () => {
    const { db, direct } = setUp();
    direct("insert into items (name, price) values ('open', 2), ('shut', 2)");
    direct('create view outer_view as select v || "!" as v from inner_view');
    direct(`create view inner_view as select "open" as v from (select 'column' as open)
      union all select "name" from items where name = "open" and price >= 1.5 -- "open"`);
    expect(await texts(db, "select v from outer_view")).toBe('[Row { v: "column!" }, Row { v: "open!" }]');
    expect(await texts(db, "select nmae as v from outer_view")).toContain("no such column: nmae");
  });

  test("so may a statement", async () => {
    const { db, direct } = setUp();
    await texts(db, 'create table states (name check (name in ("open", "it""s")))');
    await texts(db, 'insert into states ("name") values ("open"), ("it""s")');
    expect(await texts(db, 'select "name" || "!" as v from states where name = "open"')).toBe('[Row { v: "open!" }]');
    expect(direct("select name from states")).toEqual([{ name: "open" }, { name: 'it"s' }]);
  });

  test.each(["delete", "wal"])("so may a trigger, which stays as it is stored, in journal mode %s", async (mode) => {
    const { db, direct } = setUp(mode);
    direct("create table log (what)");
    direct('create view marks as select "!" as mark');
    direct(`create trigger noted after insert on items when new."name" <> "quiet"
      begin insert into log select "added " || new.name || mark from marks; end`);
    const schemaOf = () => [direct("select rowid, * from sqlite_schema"), direct("pragma schema_version")];
    const schema = schemaOf();
    const changes = (...statements) =>
      runLive(program("List<Int>", `[${statements.map((sql) => `change(${quoted(sql)}, [])`)}]`), { db });
    const add = (name) => `insert into items (name) values (${name})`;
    const undone = ["begin", "create table draft (a)", add("'undone'"), "rollback"];
    const { value } = await changes(add("'a'"), ...undone, add('"quiet"'), add('"b"'));
    expect(value).toBe("[1, 0, 0, 1, 0, 1, 1]");
    expect(direct("select what from log")).toEqual([{ what: "added a!" }, { what: "added b!" }]);
    expect(schemaOf()).toEqual(schema);
  });
});

test("values after the SQL are bound as their own types", async () => {
  const source = `type Row { type_: String, big: Int }
fn select(sql: String, a: Int, b: Float, c: Bool, d: String, e: Option<Int>, f: Option<Int>) -> List<Row> !{db.query} {}
fn main() -> List<Row> !{db.query} {
  select("select concat_ws(' ', typeof(?), typeof(?), ?, typeof(?), typeof(?)) as type, ? as big", 2, 2.0, true, "2", None, Some(9223372036854775807))
}`;
  expect((await runLive(source, { db: setUp().db })).value).toBe(
    '[Row { type_: "integer real 1 text null", big: 9223372036854775807 }]',
  );
});

describe("a failure that the program catches", () => {
  const trying = (...statements) =>
    `fn attempt(sql: String) -> Result<Int, String> !{db.query} {}
fn main() -> List<Result<Int, String>> !{db.query} { [${statements.map((sql) => `attempt("${sql}")`).join(", ")}] }`;
  const insert = (id, how = "") => `insert ${how} into items (id) values (${id})`;

  test("leaves the rest of its transaction", async () => {
    const { db, direct } = setUp();
    const { value } = await runLive(trying("begin", insert(1), insert("2), (1", "or fail"), insert(3), "commit"), {
      db,
    });
    expect(value).toMatch(/^\[Ok\(0\), Ok\(1\), Err\(".*UNIQUE.*"\), Ok\(1\), Ok\(0\)\]$/);
    expect(direct("select id from items")).toEqual([{ ID: 1 }, { ID: 3 }]);
  });

  test("and that ended the transaction lets nothing be written before a rollback", async () => {
    const { db, direct } = setUp();
    const statements = ["begin", insert(1), insert(1, "or rollback"), insert(2), "commit", "rollback", insert(3)];
    const { value } = await runLive(trying(...statements), { db });
    expect(value.match(/has undone the transaction/g)).toHaveLength(2);
    expect(direct("select id from items")).toEqual([{ ID: 3 }]);
  });
});

test.each([
  "delete from items",
  "with a as (select 1) insert into items (id) select * from a",
  "pragma user_version = 2",
  "vacuum",
])("a read-only database itself refuses `%s`", async (sql) => {
  const database = await openDatabase(setUp().db, BUNDLES, true);
  const session = new DatabaseSession(database);
  const { signal } = new AbortController();
  const run = (text) => session.query({ sql: text, values: [], location: text, signal, convert: ({ rows }) => rows });
  expect(await run("select * from items")).toEqual([]);
  await expect(run(sql)).rejects.toThrow("`db_policy.read_only` is set");
  await session.end();
  await database.close();
});

test("`db_policy.read_only` opens the database so, and creates none", async () => {
  const source = program("Int", 'select("select * from items")', "0");
  const policy = { db_policy: { read_only: true } };
  const { db } = setUp();
  expect((await runLive(source, { db, policy })).status).toBe("completed");
  await expect(runLive(source, { db: `${db}-absent`, policy })).rejects.toThrow("was not started");
});

test("steps that run together have a connection each", async () => {
  const database = await openDatabase(setUp("wal").db, BUNDLES, false);
  const [first, second] = [new DatabaseSession(database), new DatabaseSession(database)];
  const run = (session, sql) =>
    session.query({
      sql,
      values: [],
      location: sql,
      signal: new AbortController().signal,
      convert: ({ rows }) => rows,
    });
  await run(first, "begin");
  await run(first, "insert into items (id) values (1)");
  expect([await run(second, "select id from items"), first.inTransaction, second.inTransaction]).toEqual([
    [],
    true,
    false,
  ]);
  expect([await first.end(), await second.end()]).toEqual(["begin", undefined]);
  await database.close();
});

test.each([
  ["postgres://ada:p@ss/w:rd@db.example:5432/shop", "postgres://ada@db.example:5432/shop"],
  ["postgres://db.example:5432/shop?password=a@b&sslmode=require", "postgres://db.example:5432/shop?sslmode=require"],
  ["postgres://ada@db.example/shop?sslpassword=x", "postgres://ada@db.example/shop"],
])("%s is shown without its password", (db, shown) => expect(withoutPassword(db)).toBe(shown));

test.each([
  "mysql://ada:made-up@db/shop",
  "jdbc:postgresql://db/shop?password=made-up",
  "postgres:ada:made-up@db/shop",
  "host=db user=ada password=made-up",
  "",
])("the database `%s` is refused, and not quoted", async (db) => {
  await expect(runLive(program("Int", INSERT), { db })).rejects.toThrow(/^(?!.*made-up).*`postgres:/);
});

test("a file that is no database is named as such", async () => {
  const folder = folderWith({ "notes.txt": "plain text ".repeat(99) });
  await expect(runLive(program("Int", INSERT), { db: join(folder, "notes.txt") })).rejects.toThrow("not a database");
  expect(readdirSync(folder)).toEqual(["notes.txt"]);
});

describe("statements", () => {
  test.each([
    ["/* delete */ select 'delete'", false],
    ["with a as (select replace('a', 'b', 'c')) select * from a", false],
    ["pragma table_info(items)", false],
    ["pragma user_version;", false],
    ["pragma user_version = 1", true],
    ["with a as (select 1) replace into items select * from a", true],
    ["commit", true],
  ])("whether %j is a write: %s", (sql, isWrite) => expect(describeStatement(sql).isWrite).toBe(isWrite));

  test("numbered and named parameters take their values as SQLite numbers them", () => {
    expect(admitStatement("select ?2, ?, :a, ?1, :a, @a", ["1", "2", "3", "4", "5"])).toMatchObject({
      sql: "select ?, ?, ?, ?, ?, ?",
      values: ["2", "3", "4", "1", "4", "5"],
    });
  });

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
    expect(admitStatement(sql, Array(count).fill("")).kind).toBeTypeOf("string");
  });
});

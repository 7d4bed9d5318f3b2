// Live calls through the command line, each beside a plain loop over the library that serves it.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { BORUNA, ENVIRONMENT, median, milliseconds, printTable } from "./measure.mjs";

const ROUNDS = 15;
const SERVER = `
  const server = require("node:http").createServer((_, response) => response.end('{"id": 7}'));
  server.listen(0, "127.0.0.1", () => console.log(server.address().port));`;

const ROWS =
  "with recursive n(id) as (select 1 union all select id + 1 from n limit 100000) select id, 'row ' || id as name from n";
const HOSTS = `type Row { id: Int, name: String }
fn change(sql: String) -> Int !{db.query} {}
fn insert(sql: String, id: Int) -> Int !{db.query} {}
fn select(sql: String) -> List<Row> !{db.query} {}`;

/** Each side sets itself up, and then prints how long its work took. */
const workloads = (url, db) => ({
  "1,000 requests": {
    ours: [`net_fetch("${url}")`, `for _n in list_range(0, 1000) { net_fetch("${url}") }`],
    plain: [
      `const { request } = require("undici"); const get = async () => (await request("${url}")).body.text(); await get()`,
      "for (let i = 0; i < 1000; i++) await get()",
    ],
  },
  "1,000 SQLite inserts in a transaction": {
    ours: [
      'change("create table if not exists t (id)")\nchange("begin")',
      'for i in list_range(0, 1000) { insert("insert into t values (?)", i) }\nchange("commit")',
    ],
    plain: [
      `const db = require("better-sqlite3")(${JSON.stringify(db)}).exec("create table if not exists t (id); begin")`,
      'for (let i = 0; i < 1000; i++) db.prepare("insert into t values (?)").run(i); db.exec("commit")',
    ],
  },
  "100,000 SQLite rows": {
    ours: ['change("create table if not exists t (id)")', `select("${ROWS}")`],
    plain: [`const db = require("better-sqlite3")(${JSON.stringify(db)})`, `db.prepare("${ROWS}").all()`],
  },
});

export async function benchLive() {
  const folder = mkdtempSync(join(tmpdir(), "boruna-bench-"));
  const server = spawn(process.execPath, ["-e", SERVER]);
  try {
    const url = `http://127.0.0.1:${Number(await once(server.stdout, "data"))}`;
    const [program, services, db] = ["main.ax", "services.json", "bench.db"].map((name) => join(folder, name));
    writeFileSync(services, JSON.stringify({ services: { [url]: {} } }));
    const rows = [];
    for (const [name, { ours, plain }] of Object.entries(workloads(url, db))) {
      const body = [ours[0], "let start = time_now()", ours[1], "time_now() - start"].join("\n");
      writeFileSync(program, `${HOSTS}\nfn main() -> Int !{net.fetch, db.query, time.now} {\n${body}\n}`);
      const script = `(async () => { ${plain[0]}; const start = performance.now(); ${plain[1]}; console.log(performance.now() - start) })()`;
      const times = { ours: [], plain: [] };
      for (let round = 0; round < ROUNDS; round++) {
        times.ours.push(
          await timeOf([BORUNA, "run", program, "--live", "-p", "allow-all", "--services", services, "--db", db]),
        );
        times.plain.push(await timeOf(["-e", script]));
      }
      const [left, right] = [median(times.ours), median(times.plain)];
      rows.push([name, milliseconds(left), milliseconds(right), (left / right).toFixed(2)]);
    }
    printTable(["Live calls, ms", "Ours", "The library alone", "Ratio"], rows);
  } finally {
    server.kill();
    rmSync(folder, { recursive: true, force: true });
  }
}

async function timeOf(args) {
  return Number((await promisify(execFile)(process.execPath, args, { env: ENVIRONMENT })).stdout);
}

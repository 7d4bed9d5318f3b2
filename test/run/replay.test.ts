import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createLogFile } from "../../server/run/records/log-file";
import { folderWith, loopbackServer, runLive, runMain } from "./support";

const DRAW = "fn main() -> Int !{random, time.now} {\n    random_int(1, 49) + time_now()\n}";
const replayed = (source, log) => runMain(source, { mode: "replay", hooks: { eventLog: log } });

async function recording(run) {
  const log = join(folderWith(), "run.log");
  const report = await run({ eventLog: log });
  return { log, report };
}

test("a live run replays with its servers stopped", async () => {
  const web = await loopbackServer(() => "page é");
  const model = await loopbackServer(() =>
    JSON.stringify({ choices: [{ finish_reason: "stop", message: { content: "summary" } }] }),
  );
  const folder = folderWith({ "p.json": { providers: { box: { kind: "openai_compat", base_url: model.url } } } });
  const source = `type Row { id: Int, share: Float }
    fn select(sql: String) -> List<Row> !{db.query} {}
    type Seen { text: String, rows: List<Row>, draw: Int }
    fn worker() -> Int { receive }
    fn main() -> Seen !{net.fetch, llm.call, db.query, random, ui.render, actor.spawn, actor.send} ensures true {
      let child = spawn worker
      send child 1
      emit 2
      let rows = select("select 9223372036854775807 as id, 1.0 as share")
      Seen { text: llm_call(net_fetch("${web.url}"), "box/a"), rows: rows, draw: random_int(0, 9223372036854775807) }
    }`;
  const options = { providers: join(folder, "p.json"), db: join(folder, "a.db"), services: web.services };
  const { log, report } = await recording((hooks) => runLive(source, { ...options, hooks }));
  await Promise.all([web.stop(), model.stop()]);
  expect(report.value).toContain('text: "summary", rows: [Row { id: 9223372036854775807, share: 1.0 }]');
  expect(await replayed(source, log)).toMatchObject({ mode: "replay", value: report.value, ui_output: ["2"] });
});

test.each([
  ["random_int(1, 50) + time_now()", "call 1: the program calls random(1, 50), and the log has random(1, 49)"],
  ["time_now() + random_int(1, 49)", "call 1: the program calls time.now(), and the log has random(1, 49)"],
  ["random_int(1, 49)", "call 2: the program has ended, and the log has time.now()"],
  [
    "random_int(1, 49) + time_now() - time_now()",
    "call 3: the program calls time.now(), and the log has no more calls",
  ],
])("`%s` differs", async (body, message) => {
  const { log } = await recording((hooks) => runMain(DRAW, { hooks }));
  const report = await replayed(`fn main() -> Int !{random, time.now} { ${body} }`, log);
  expect(report).toMatchObject({
    value: null,
    error: { kind: "ReplayMismatch", message: `replay differs at ${message}` },
  });
});

test("a failed run is on record up to the call that failed", async () => {
  const source = "fn main() -> Int !{random} { random_int(1, 1) + random_int(2, 1) }";
  const { log } = await recording((hooks) => runLive(source, { hooks }));
  expect(JSON.parse(readFileSync(log, "utf8")).events.flatMap(Object.keys)).toEqual([
    "CapCall",
    "CapResult",
    "CapCall",
  ]);
  expect((await replayed(source, log)).error.message).toMatch(/call 2.*failed or was interrupted/);
});

test("a call that cannot be put on record is not made", async () => {
  const server = await loopbackServer(() => "");
  const record = () => {
    throw new Error("no space left on device");
  };
  const report = await runLive(`fn main() -> String !{net.fetch} { net_fetch("${server.url}") }`, {
    services: server.services,
    hooks: { record },
  });
  expect([report.error.message, server.requests]).toEqual([expect.stringContaining("no space left"), []]);
});

test("recording replaces an earlier log, and no other file", async () => {
  const { log } = await recording((hooks) => runMain(DRAW, { hooks }));
  createLogFile(log, "demo").close();
  expect(JSON.parse(readFileSync(log, "utf8"))).toEqual({ version: 2, mode: "demo", events: [] });
  createLogFile(log, "demo").close();
  for (const text of [DRAW, '{"events": []}', '{"version": 1, "events": [{"title": "Party"}]}']) {
    writeFileSync(log, text);
    expect(() => createLogFile(log, "demo")).toThrow("is not an event log");
    expect(readFileSync(log, "utf8")).toBe(text);
  }
});

test.each([
  ["{", "as an event log"],
  ["[]", "no `events` list"],
  ['{"version": 3, "events": []}', "version 3"],
  ['{"events": [{"CapCall": {}}]}', "event 1 lacks"],
  ['{"events": [{"CapResult": {"capability": "random", "result": "Unit"}}]}', "follows no call"],
])("the log %s is refused", async (text, message) => {
  await expect(replayed(DRAW, join(folderWith({ log: text }), "log"))).rejects.toThrow(message);
});

test("a result of another type is named", async () => {
  const events = [
    { CapCall: { capability: "time.now", args: [] } },
    { CapResult: { capability: "time.now", result: { String: "noon" } } },
  ];
  const log = join(folderWith({ log: `\uFEFF${JSON.stringify({ events })}` }), "log");
  expect((await replayed("fn main() -> Int !{time.now} { time_now() }", log)).error.message).toContain("does not fit");
});

test("a stored log still replays", async () => {
  const report = await replayed(readFileSync("test/run/stored/draw.ax.txt", "utf8"), "test/run/stored/draw.log");
  expect(report.value).toBe('Draw { ball: 9007199254740993, note: "mock file content for é.txt" }');
});

test.each([
  ["a deeply nested argument", "chain(1000)", "chain(1001)"],
  ["a Map with any key", '{"__proto__": 1, "a": 2}', '{"__proto__": 3, "a": 2}'],
])("%s replays, and a change in it is noticed", async (_name, recorded, changed) => {
  const passing = (value) => `enum Chain { End, More(Chain) }
    fn chain(n: Int) -> Chain { if n == 0 { Chain::End } else { Chain::More(chain(n - 1)) } }
    fn store(value: ${value.startsWith("{") ? "Map<String, Int>" : "Chain"}) -> Int !{db.query} {}
    fn main() -> Int !{db.query} { store(${value}) }`;
  const { log } = await recording((hooks) => runMain(passing(recorded), { hooks }));
  expect((await replayed(passing(recorded), log)).error).toBe(null);
  expect((await replayed(passing(changed), log)).error?.kind).toBe("ReplayMismatch");
});

test("a log is for its owner alone, and a demo's never replaces one that may be live", async () => {
  const { log } = await recording((hooks) => runMain(DRAW, { hooks }));
  chmodSync(log, 0o644);
  await runLive(DRAW, { hooks: { eventLog: log } });
  expect(statSync(log).mode & 0o777).toBe(0o600);
  for (const text of [readFileSync(log, "utf8"), readFileSync("test/run/stored/draw.log", "utf8")]) {
    writeFileSync(log, text);
    await expect(runMain(DRAW, { hooks: { eventLog: log } })).rejects.toThrow("may be the log of a live run");
    expect(readFileSync(log, "utf8")).toBe(text);
  }
});

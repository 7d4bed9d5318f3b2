import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { CAPABILITIES } from "../../server/capabilities/capabilities";
import { ALL_CAPABILITIES } from "../../server/capabilities/capability-set";
import { randomFloat, randomInt } from "../../server/run/live/built-in-handlers";
import { boruna, folderWith, runLive, runMain } from "./support";

const calling = (capability, signature, args = "") =>
  `type Row { tags: List<String> }\nfn effect${signature} !{${capability}} {}\nfn main() -> ${signature.split("-> ")[1]} !{${capability}} { effect(${args}) }`;

test.each(CAPABILITIES.map(({ name }) => name))("a denied call of %s reaches no handler", async (capability) => {
  const handle = vi.fn(() => 7);
  const host = { liveEffects: async () => ({ waiting: 0, own: ALL_CAPABILITIES, openStep: () => ({ handle }) }) };
  const files = {
    "main.ax": calling(capability, "() -> Int"),
    "p.json": { default_allow: true, rules: { [capability]: { allow: false, budget: 0 } } },
  };
  expect((await runMain(files, { policy: "p.json", mode: "live", host })).error.kind).toBe("CapabilityDenied");
  expect(handle).not.toHaveBeenCalled();
  expect((await runMain(files, { mode: "live", host })).value).toBe("7");
});

test.each([
  ["fs.read", "(path: String) -> Int", '""', "serves only `(String) -> String`"],
  ["actor.send", "() -> Int", "", "serves no host function"],
  ["db.query", "(sql: String) -> List<String>", '""', "has no live handler"],
  ["db.query", "(sql: String) -> List<Row>", '""', "the field `tags`"],
  ["db.query", "(sql: String, row: Row) -> Int", '"", Row { tags: [] }', "has no live handler"],
  ["llm.call", "(prompt: String) -> Option<Option<Int>>", '""', "has no live handler"],
  ["db.query", "(sql: String) -> Int", '""', "--db"],
  ["llm.call", "(prompt: String) -> String", '""', "--providers"],
])("%s as %s is refused before the run", async (capability, signature, args, message) => {
  await expect(runLive(calling(capability, signature, args))).rejects.toThrow(message);
});

test("a host function that `main` cannot reach needs no handler", async () => {
  expect((await runLive("fn spare(n: Int) -> Int !{db.query} {}\nfn main() -> Int { 1 }")).value).toBe("1");
});

test("the clock and the UI are real", async () => {
  const before = Date.now();
  const report = await runLive(
    'fn paint(n: Int) !{ui.render} {}\nfn main() -> Int !{time.now, ui.render} {\n paint(1)\n emit "b"\n time_now()\n}',
  );
  expect(Number(report.value)).toBeGreaterThanOrEqual(before);
  expect(report.ui_output).toEqual(["1", '"b"']);
});

test("random numbers cover their range and stay in it", async () => {
  expect(new Set(Array.from({ length: 500 }, () => randomInt(-1n, 1n)))).toEqual(new Set([-1n, 0n, 1n]));
  expect(randomInt(-(2n ** 63n), 2n ** 63n - 1n)).toBeLessThan(2n ** 63n);
  expect(Array.from({ length: 500 }, randomFloat).every((number) => number >= 0 && number < 1)).toBe(true);
  expect((await runLive(calling("random", "(a: Int, b: Int) -> Int", "2, 1"))).error.message).toContain(
    "above the upper bound",
  );
});

describe("a host function that returns a Result", () => {
  const source = calling("db.query", "() -> Result<Int, String>");

  test.each([
    [() => 7, "Ok(7)"],
    [async () => ({ Ok: 7 }), "Ok(7)"],
    [() => ({ Err: "none left" }), 'Err("none left")'],
    [() => Promise.reject(new Error("store is down")), 'Err("store is down")'],
  ])("takes the answer %# of a handler", async (handler, value) => {
    expect((await runLive(source, { handlers: { "db.query": handler } })).value).toBe(value);
  });

  test("gets a built-in handler's failure, and never a denial", async () => {
    const folder = folderWith();
    const read = (path) =>
      runLive(calling("fs.read", "(path: String) -> Result<String, String>", JSON.stringify(path)), {
        policy: { fs_policy: { allowed_roots: [folder] } },
        hooks: { dataDir: join(folder, "hidden") },
      });
    expect((await read(join(folder, "absent"))).value).toMatch(/^Err\(".*no such file/);
    expect((await read(join(folder, "hidden"))).error.kind).toBe("CapabilityDenied");
  });

  test("does not catch the end of the run", async () => {
    const stop = new AbortController();
    const handler = (_, { signal }) =>
      new Promise((_resolve, reject) => {
        signal.addEventListener("abort", () => reject(new Error("stopped")));
        stop.abort();
      });
    const { error } = await runLive(source, { handlers: { "db.query": handler }, hooks: { signal: stop.signal } });
    expect(error.kind).toBe("Interrupted");
  });
});

test("a handler marks its error as transient", async () => {
  const failing = (more) => ({ "db.query": () => Promise.reject(Object.assign(new Error("busy"), more)) });
  const kindWith = async (more) =>
    (await runLive(calling("db.query", "() -> Int"), { handlers: failing(more) })).error.kind;
  expect([await kindWith({ transient: true }), await kindWith({})]).toEqual(["TransientNetwork", "CapabilityFailed"]);
});

describe("--handlers", () => {
  const run = (module, policy = { default_allow: true }, name = "own.mjs") => {
    const folder = folderWith({
      [name]: module,
      "p.json": policy,
      "main.ax": calling("net.fetch", "(url: String) -> Row", 'string_trim("store:a")'),
    });
    return boruna(folder, `run main.ax --live --show-values --policy p.json --handlers ${name}`).then((ended) => ({
      ...ended,
      folder,
    }));
  };

  test.each([
    ["own.mjs", 'export default { "net.fetch": async ([url], { name }) => ({ tags: [url, name] }) };'],
    ["own.mjs", "export const net_fetch = ([url], { name }) => ({ tags: [url, name] });"],
    [
      "own.mjs",
      "export default { row: (...tags) => ({ tags }), net_fetch([url], { name }) { return this.row(url, name); } };",
    ],
    [
      "own.cjs",
      'const timer = setInterval(() => {}, 99); module.exports = { close: () => clearInterval(timer), "net.fetch": ([url], { name }) => ({ tags: [url, name] }) };',
    ],
  ])("%s serves any signature", async (name, module) => {
    expect(await run(module, undefined, name)).toMatchObject({
      status: 0,
      stdout: 'Row { tags: ["store:a", "effect"] }\n',
    });
  });

  test.each([
    [1, "List<String>", 'export default { "net.fetch": () => ({ tags: 5 }) };'],
    [1, "store is down", 'export default { "net.fetch": async () => { throw new Error("store is down"); } };'],
    [1, "can never settle", 'export default { "net.fetch": () => new Promise(() => {}) };'],
    [
      1,
      "outside a call: Error: lost",
      'export const net_fetch = () => new Promise(() => void Promise.reject(Error("lost")));',
    ],
    [2, "Did you mean `net.fetch`?", 'export default { "net.fech": () => 1 };'],
    [2, "exports no function", "export const helper = 1;"],
    [2, "cannot be loaded", "export default {"],
  ])("exit %i with %j", async (status, message, module) => {
    expect(await run(module)).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(message) });
  });

  test.each([[{}], [{ default_allow: true, net_policy: { allowed_domains: ["example.com"] } }]])(
    "it stays behind the policy %j",
    async (policy) => {
      const module =
        'import { writeFileSync } from "node:fs"; export default { "net.fetch": () => writeFileSync("reached", "") };';
      const { stderr, folder } = await run(module, policy);
      expect(stderr).toContain("capability denied: net.fetch");
      expect(existsSync(join(folder, "reached"))).toBe(false);
    },
  );

  test("the example runs", async () => {
    const ended = await boruna("examples/handlers", "run restock.ax --live --policy policy.json --handlers stock.mjs");
    expect(ended).toMatchObject({ status: 0, stdout: '["order 16 of ink", "order 20 of staples"]\n' });
  });
});

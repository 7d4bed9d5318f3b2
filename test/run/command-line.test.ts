import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Progress } from "../../server/cli/running/progress";
import { BORUNA } from "../support/command";
import { boruna, folderWith, loopbackServer, NO_STEP_LIMIT, outputOf, startBoruna } from "./support";

const ROLL = "fn roll() -> Int !{random} {\n    random_int(1, 6)\n}\nfn main() -> Int !{random} { roll() }";
const GATED = {
  "workflow.json": {
    name: "release",
    steps: [
      { id: "roll", source: "roll.ax", capabilities: ["random"] },
      { id: "review", kind: "approval_gate", required_role: "editor" },
    ],
  },
  "roll.ax": ROLL,
};
const untimed = (text) => text.replace(/[\d.]+ m?s\b/g, "TIME");
const eventsIn = (folder) => JSON.parse(readFileSync(join(folder, "run.log"), "utf8")).events.flatMap(Object.keys);

describe("run", () => {
  test("stdout has the value alone, and stderr the calls", async () => {
    const { status, stdout, stderr } = await boruna(folderWith({ "a.ax": ROLL }), "run a.ax --policy allow-all");
    expect([status, stdout, untimed(stderr)]).toEqual([
      0,
      "1\n",
      "demo run, policy allow-all: 1 call, TIME\n  random_int(1, 6) [random] -> 1  a.ax:2:5, stock answer\n",
    ]);
  });

  test("a denial shows the call, the stack and the way out", async () => {
    const { status, stdout, stderr } = await boruna(folderWith({ "a.ax": ROLL }), "run a.ax");
    expect([status, stdout]).toEqual([1, ""]);
    expect(untimed(stderr)).toMatchInlineSnapshot(`
      "demo run, policy default: 1 call, TIME
        random_int(1, 6) [random] denied  a.ax:2:5
      error[CapabilityDenied]: capability denied: random (the policy does not allow it)
       --> a.ax:2:5
      2 |     random_int(1, 6)
        |     ^^^^^^^^^^^^^^^^
        in roll  a.ax:2:5
        in main  a.ax:4:30
        No policy was chosen, so \`default\` applies. Choose one with \`--policy\`, \`policy\` in boruna.json, or a policy.json. To try it with demo answers, pass \`--policy allow-all\`.
      "
    `);
  });

  test("a deep stack and many calls take a few lines", async () => {
    const source =
      "fn a() -> Int !{time.now} { time_now() + b() }\nfn b() -> Int !{time.now} { a() }\nfn main() -> Int !{time.now} { a() }";
    const { stderr } = await boruna(folderWith({ "a.ax": source }), "run a.ax --policy allow-all");
    expect(stderr).toMatch(/… \d+ more calls.*StackOverflow.*and 9989 more frames/s);
    expect(stderr.split("\n").length).toBeLessThan(50);
  });

  test("users' text cannot steer the terminal", async () => {
    const text = '"\u001b[2J\u009b\u0007"';
    const folder = folderWith({
      "a.ax": `fn main() -> String !{ui.render, fs.read} {\n fs_read(emit (__builtin_debug_msg(${text}, ${text})))\n}`,
      "workflow.json": {
        name: "\u001b[2J",
        steps: [{ id: "\u001b[2J", source: "a.ax", capabilities: ["ui.render", "fs.read"] }],
      },
      "failing/a.ax": 'fn main() -> String !{fs.read} { fs_read("") }',
      "failing/demo.json": { "fs.read": [{ error: "\u001b[2J" }] },
    });
    for (const command of ["run a.ax", "workflow run .", "run failing/a.ax", "run a.ax --json"]) {
      const { stdout, stderr } = await boruna(folder, `${command} --policy allow-all`);
      expect(stdout + stderr).toContain("[2J");
      expect(stdout + stderr).not.toMatch(/[^\P{Cc}\n]/u);
    }
  });

  test.each([
    ["run a.ax --db a.db", "Add `--live`"],
    ["run a.ax --live", "explicit `--policy`"],
    ["run a.ax --max-steps ten", "whole number"],
    ["run a.ax --input doc", "then `=`"],
    ["run a.ax --record a.ax", "is not an event log"],
    ["run a.ax --live --policy allow-all --handlers absent.mjs", "does not exist"],
    ["run workflow.json", "boruna workflow run"],
    ["replay a.ax absent.log", "no such file"],
    ["workflow run . --approve reviw", "Did you mean `review`?"],
    ["workflow run . --policy allow-all --evidence-dir a.ax", "Cannot write evidence"],
    ["evidence verify absent", "no such file"],
  ])("`%s` is wrong usage", async (line, message) => {
    const ended = await boruna(folderWith({ ...GATED, "a.ax": ROLL }), line);
    expect(ended).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
  });
});

describe("workflow run", () => {
  test("it shows each step, and how to go on from a gate", async () => {
    const { status, stdout } = await boruna(folderWith(GATED), "workflow run . --policy allow-all");
    expect(status).toBe(3);
    expect(untimed(stdout)).toMatchInlineSnapshot(`
      "release: demo run, policy allow-all
      roll completed (TIME)
        random_int(1, 6) [random] -> 1  roll.ax:2:5, stock answer
        = 1
      review awaits approval
      paused: 1 of 2 steps done in TIME
      To go on, run it again with \`--approve review\`.
      "
    `);
  });

  test("the way on keeps earlier approvals, and quotes an id for the shell", async () => {
    const steps = [...GATED["workflow.json"].steps, { id: "it's; x", kind: "external_trigger" }];
    const folder = folderWith({ ...GATED, "workflow.json": { steps } });
    const { stdout } = await boruna(folder, "workflow run . --policy allow-all --approve review");
    expect(stdout).toContain("`--approve review --trigger 'it'\\''s; x'=JSON`");
  });

  test("it says why an earlier attempt failed", async () => {
    const step = { ...GATED["workflow.json"].steps[0], retry: { max_attempts: 2, on_transient: true } };
    const folder = folderWith({
      ...GATED,
      "workflow.json": { steps: [step] },
      "demo.json": { random: [{ error: "no dice" }] },
    });
    const { stdout } = await boruna(folder, "workflow run . --policy allow-all");
    expect(stdout).toMatch(/failed.*\n {4}.*no dice\n {2}random.*failed \(attempt 2\)/);
  });

  test("a recorded run verifies, and leaves the project clean", async () => {
    const folder = folderWith(GATED);
    const { evidence, run_id } = JSON.parse(
      (await boruna(folder, "workflow run . --policy allow-all --approve review --record --json")).stdout,
    );
    expect(evidence.folder).toBe(join("evidence", run_id));
    const verify = `evidence verify ${evidence.folder} --expected-bundle-hash`;
    expect(await boruna(folder, `${verify} ${evidence.bundle_hash}`)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("is VALID"),
    });
    expect(await boruna(folder, `${verify} 00`)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("is INVALID"),
    });
    expect((await boruna(folder, "check .")).status).toBe(0);
  });
});

describe("Ctrl-C", () => {
  const BUSY = "fn main() -> Int !{time.now} {\n __builtin_debug(time_now())\n while true { }\n 0\n}";

  async function interruptWhenBusy(folder, line) {
    const { child, ended } = startBoruna(
      folder,
      `${line} --live --show-values --policy allow-all --max-steps ${NO_STEP_LIMIT}`,
    );
    await once(child.stderr, "data");
    child.kill("SIGINT");
    return ended;
  }

  test("in a busy loop it keeps the log", async () => {
    const folder = folderWith({ "a.ax": BUSY });
    const { status, stderr } = await interruptWhenBusy(folder, "run a.ax --record run.log");
    expect([status, eventsIn(folder)]).toEqual([1, ["CapCall", "CapResult"]]);
    expect(stderr).toMatch(/interrupted \(Ctrl-C\)\n.*a\.ax:3:/);
  });

  test("and the evidence", async () => {
    const folder = folderWith({
      "a.ax": BUSY,
      "workflow.json": { steps: [{ id: "a", source: "a.ax", capabilities: ["time.now"] }] },
    });
    expect((await interruptWhenBusy(folder, "workflow run . --record")).status).toBe(1);
    const bundle = join(folder, "evidence", readdirSync(join(folder, "evidence"))[0]);
    expect(readFileSync(join(bundle, "audit_log.json"), "utf8")).toMatch(/time\.now.*StepFailed.*Ctrl-C/s);
    expect((await boruna(folder, ["evidence", "verify", bundle])).status).toBe(0);
  });

  test("in a plain demo run it names the place too", async () => {
    const folder = folderWith({ "a.ax": BUSY });
    // Ctrl-C is watched for by a thread, which starts once a run has become long.
    writeFileSync(
      join(folder, "tell.cjs"),
      `const vm = require("node:vm"), { runInThisContext } = vm;
      vm.runInThisContext = (code, options) =>
        runInThisContext(options?.breakOnSigint ? \`process.kill(process.pid, "SIGINT"); \${code}\` : code, options);`,
    );
    const line = `run a.ax --policy allow-all --max-steps ${NO_STEP_LIMIT}`;
    const { status, stderr } = await boruna(folder, line, { NODE_OPTIONS: "--require ./tell.cjs" });
    expect([status, stderr]).toEqual([1, expect.stringMatching(/time\.now.*interrupted \(Ctrl-C\)\n.*a\.ax:3:/s)]);
  });

  test("a killed workflow run leaves its audit log, with the call that it was making", async () => {
    const server = await loopbackServer(() => void started.child.kill("SIGKILL"));
    const folder = folderWith({
      "a.ax": 'fn main() -> String !{llm.call} { llm_call("a", "box/a") }',
      "workflow.json": { steps: [{ id: "a", source: "a.ax", capabilities: ["llm.call"] }] },
      "p.json": { providers: { box: { kind: "ollama", base_url: server.url } } },
    });
    const started = startBoruna(folder, "workflow run . --live --policy allow-all --providers p.json --record");
    await started.ended;
    const bundle = join(folder, "evidence", readdirSync(join(folder, "evidence"))[0]);
    const { event } = JSON.parse(readFileSync(join(bundle, "audit_log.json"), "utf8")).at(-1);
    expect(event).toEqual({ CapabilityInvoked: { step_id: "a", capability: "llm.call", allowed: true } });
    expect(await boruna(folder, ["evidence", "verify", bundle])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("was killed"),
    });
    expect((await boruna(folder, "check .")).status).toBe(0);
  });

  test.each([
    ["SIGINT", /interrupted \(Ctrl-C\)\n.*a\.ax:3:2/],
    ["SIGKILL", /^$/],
  ])("%s while waiting keeps the call in the log", async (signal, message) => {
    const server = await loopbackServer(() => void started.child.kill(signal));
    const folder = folderWith({
      "a.ax": 'fn main() -> String !{time.now, llm.call} {\n time_now()\n llm_call("a", "box/a")\n}',
      "p.json": { providers: { box: { kind: "ollama", base_url: server.url } } },
    });
    const started = startBoruna(folder, "run a.ax --live --policy allow-all --providers p.json --record run.log");
    expect((await started.ended).stderr).toMatch(message);
    expect(eventsIn(folder)).toEqual(["CapCall", "CapResult", "CapCall"]);
  });
});

describe("when there is no room", () => {
  /** A limit on the size of files makes writes fail part-way, as a full disk does. */
  function runInLittleRoom(call, more = []) {
    const source = `fn main() -> Bool !{fs.write, time.now} {\n let mut text = "x"\n for n in [${Array(18).fill("time_now()")}] { text = text ++ text }\n ${call}\n}`;
    const folder = folderWith({
      "a.ax": source,
      "data/a.txt": "old",
      "p.json": { default_allow: true, fs_policy: { allowed_roots: ["data"] } },
    });
    const command = [process.execPath, BORUNA, ..."run a.ax --live --show-values --policy p.json".split(" "), ...more];
    const child = spawn("sh", ["-c", 'ulimit -f 64 && exec "$@"', "sh", ...command], { cwd: folder });
    return outputOf(child).then((ended) => ({ ...ended, folder }));
  }

  test.each(["fs_write", "fs_append"])("%s leaves the old file whole", async (builtin) => {
    const { status, stderr, folder } = await runInLittleRoom(`${builtin}("data/a.txt", text)`);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/file too large.*a\.ax:4:2/s)]);
    expect([readdirSync(join(folder, "data")), readFileSync(join(folder, "data/a.txt"), "utf8")]).toEqual([
      ["a.txt"],
      "old",
    ]);
  });

  test("the log keeps the calls so far", async () => {
    const { stderr, folder } = await runInLittleRoom('fs_write("data/a.txt", text)', ["--record", "run.log"]);
    expect(stderr).toContain("the call was not made: cannot write the event log");
    expect(eventsIn(folder)).toHaveLength(36);
  });
});

test("progress shows on a terminal once a run is long, and is cleared", () => {
  vi.useFakeTimers();
  vi.stubEnv("TERM", "xterm");
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const writtenTo = (isTTY) => {
    const written = [];
    const progress = new Progress({ isTTY, columns: 80, write: (text) => written.push(text) });
    progress.describe("step 1 of 2: load");
    vi.advanceTimersByTime(750);
    progress.stop();
    return written;
  };
  expect(writtenTo(true)).toEqual(["\r\u001b[Kstep 1 of 2: load 0.7 s", "\r\u001b[K"]);
  expect(writtenTo(false)).toEqual([]);
});

test("a live run prints its warnings before its first call", async () => {
  const folder = folderWith({ "a.ax": "fn main() -> Float !{time.now} { __builtin_debug(1)\n time_now() + 0.5 }" });
  const { status, stderr } = await boruna(folder, "run a.ax --live --policy allow-all");
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^warning\[type-mismatch\].*\[time\.now\]/s)]);
  expect((await boruna(folder, "run a.ax --policy allow-all")).stderr).not.toContain("warning");
});

describe("a live run shows no values", () => {
  const SECRET = "tok-made-up-1";
  const holding = (body) =>
    folderWith({
      "p.json": { default_allow: true, fs_policy: { allowed_roots: ["data"] } },
      "data/token": SECRET,
      "h.mjs": "export const net_fetch = ([url]) => { if (url.endsWith('bad')) throw new Error(url); return url; };",
      "workflow.json": { steps: [{ id: "a", source: "a.ax", capabilities: ["fs.read", "net.fetch", "ui.render"] }] },
      "a.ax": `fn use(text: String) -> String requires text == "" { text }
        fn main() -> String !{fs.read, net.fetch, ui.render} {\n let token = fs_read("data/token")\n ${body}\n}`,
    });
  const LIVE = "--live --policy p.json --handlers h.mjs";
  const output = async (...args) => Object.values(await boruna(...args)).join("\n");

  test.each([
    ["emit (__builtin_debug(token))\n token", "fs_read(data/token, 10 bytes) [fs.read] -> 13 bytes"],
    ["use(token)", "precondition 1 failed in `use`"],
    ['net_fetch("https://me:" ++ token ++ "@a.example/bad")', "net_fetch(https://a.example, 38 bytes) failed"],
  ])("of `%s` unless it is asked to", async (body, shown) => {
    const folder = holding(body);
    const hidden = await output(folder, `workflow run . ${LIVE}`);
    expect(hidden).toContain(shown);
    expect(hidden).not.toContain(SECRET);
    expect(await output(folder, `workflow run . ${LIVE} --show-values`)).toContain(SECRET);
  });

  test("but that of a file", async () => {
    const { stdout, stderr } = await boruna(holding("emit token\n token"), `run a.ax ${LIVE}`);
    expect([stdout, stderr.includes(SECRET)]).toEqual([`"${SECRET}"\n`, false]);
  });
});

test("the command that an approval advises goes on with the run in its store", async () => {
  const folder = folderWith({ "workflow.json": { steps: [{ id: "review", kind: "approval_gate" }] } });
  const { run_id } = JSON.parse((await boruna(folder, "workflow run --data-dir runs --json")).stdout);
  const { stdout } = await boruna(folder, `workflow approve ${run_id} review --data-dir runs`);
  const [, advised] = /`boruna (workflow resume .*?)`/.exec(stdout);
  expect((await boruna(folder, advised)).stdout).toContain("completed: 1 step");
});

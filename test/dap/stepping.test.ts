import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { debuggerFor } from "./client";

const CALLS = `fn double(n: Int) -> Int {
    let twice = n * 2
    twice
}

// Adds two doubles.
fn main() -> Int {
    let a = double(1)

    let b = double(a) + double(3)
    if a < b { a + b } else { 0 }
}
`;

const ENDLESS = `fn main() {
    let mut n = 0
    while true {
        n = n + __builtin_string_len(__builtin_string_to_upper(__builtin_string_replace("${"a".repeat(2000)}", "a", "b")))
    }
}`;

async function walk(session, ...commands) {
  const stops = [];
  for (const command of commands) stops.push(await session.go(command));
  return stops;
}

describe("stepping", () => {
  it("goes over calls, a line at a time", async () => {
    const session = await debuggerFor(CALLS);
    expect(await session.launch({ stopOnEntry: true })).toBe("entry main: let a = double(1)");
    expect(await walk(session, "next", "next", "next")).toEqual([
      "step main: let b = double(a) + double(3)",
      "step main: if a < b { a + b } else { 0 }",
      "exit 0",
    ]);
    expect(session.console()).toContain("Result: 12\n");
  });

  it("goes in, and out to the call, where it shows what was returned", async () => {
    const session = await debuggerFor(CALLS);
    await session.launch({ stopOnEntry: true });
    expect(await walk(session, "next", "stepIn", "stepOut")).toEqual([
      "step main: let b = double(a) + double(3)",
      "step double: let twice = n * 2",
      "step main: let b = double(a) + double(3)",
    ]);
    expect(await session.values("Locals")).toEqual(["(returned) = 4", "a = 2"]);
    expect(await walk(session, "stepIn", "next", "next", "next", "stepOut")).toEqual([
      "step double: let twice = n * 2",
      "step double: twice",
      "step main: let b = double(a) + double(3)",
      "step main: if a < b { a + b } else { 0 }",
      "exit 0",
    ]);
  });

  it("goes over a recursive call without stopping in it", async () => {
    const session = await debuggerFor(`fn down(n: Int) -> Int {
    if n == 0 { return 0 }
    let below = down(n - 1) // break if n == 3
    below + 1
}
fn main() -> Int { down(5) }`);
    await session.launch();
    expect(await session.go("next")).toBe("step down: below + 1");
    expect(await session.values("Locals")).toEqual(["n = 3", "below = 2"]);
    expect((await session.frames()).map(({ name }) => name)).toEqual(["down", "down", "down", "main"]);
  });

  it("stops at a breakpoint on its way", async () => {
    const session = await debuggerFor(CALLS.replace("n * 2", "n * 2 // break"));
    await session.launch({ stopOnEntry: true });
    expect(await session.go("next")).toBe("breakpoint double: let twice = n * 2");
  });
});

describe("a breakpoint", () => {
  it("is hit in the order that clients usually keep", async () => {
    const { client, folder } = await debuggerFor(CALLS, { isProcess: true });
    const path = join(folder.path, "main.ax");
    const [, , trace] = await client.hitBreakpoint({ program: path }, { path, line: 3 });
    expect(trace.body.stackFrames).toMatchObject([
      { name: "double", line: 3, column: 5 },
      { name: "main", line: 8, column: 13 },
    ]);
  });

  it("moves to the next statement of its function, or says that none runs", async () => {
    const { send, folder } = await debuggerFor(CALLS);
    await send("launch", { program: "main.ax" });
    const lines = [1, 4, 6, 9, 12, 99];
    const source = { path: join(folder.path, "main.ax") };
    const { breakpoints } = await send("setBreakpoints", { source, breakpoints: lines.map((line) => ({ line })) });
    expect(breakpoints.map(({ verified, line }) => verified && line)).toEqual([2, false, false, 10, false, false]);
  });

  it("may be set before the launch, through a link, with lines counted from 0", async () => {
    const { client, send, folder, frames } = await debuggerFor({ "real/main.ax": CALLS });
    symlinkSync(join(folder.path, "real"), join(folder.path, "link"), "junction");
    await send("initialize", { adapterID: "boruna", linesStartAt1: false, columnsStartAt1: false });
    const source = { path: join(folder.path, "link/main.ax") };
    const { breakpoints } = await send("setBreakpoints", { source, breakpoints: [{ line: 2 }, { line: 5 }] });
    expect(breakpoints.map(({ verified }) => verified)).toEqual([true, false]);
    await send("configurationDone");
    const events = [client.waitForEvent("breakpoint"), client.waitForEvent("stopped")];
    await send("launch", { program: "real/main.ax" });
    const [changed, stopped] = await Promise.all(events);
    expect(changed.body.breakpoint).toEqual({ id: breakpoints[0].id, verified: true, line: 2 });
    expect(stopped.body.hitBreakpointIds).toEqual([breakpoints[0].id]);
    expect((await frames())[0]).toMatchObject({ line: 2, column: 4, source });
  });

  it("may be set by a client that speaks in URIs", async () => {
    const { client, send, folder, frames } = await debuggerFor({
      "libs/tools/src/core.ax": "fn one() -> Int { 1 }",
      "main.ax": 'import "tools"\nfn main() -> Int { one() }',
    });
    const [library, program] = ["libs/tools/src/core.ax", "main.ax"].map(
      (name) => pathToFileURL(join(folder.path, name)).href,
    );
    await send("initialize", { adapterID: "boruna", pathFormat: "uri" });
    await send("launch", { program });
    await send("setBreakpoints", { source: { path: library }, lines: [1] });
    await Promise.all([client.waitForEvent("stopped"), send("configurationDone")]);
    expect((await frames()).map(({ source }) => source.path)).toEqual([
      library,
      expect.stringMatching(/^file:.*%20.*main\.ax$/),
    ]);
  });

  it.each([
    ["for n in [1, 2, 3] { let square = n * n }", "n == 2", "n = 2"],
    ["let r = match Some(5) { Some(v) => v, None => 0 }", "v > 1", "v = 5"],
  ])("on %j may ask about a variable that the line itself declares", async (line, condition, local) => {
    const session = await debuggerFor(`fn main() {\n    ${line} // break if ${condition}\n}`);
    await session.launch();
    expect(await session.values("Locals")).toEqual([local]);
    expect(await session.go("continue")).toBe("exit 0");
  });

  it("is hit in a library, in a file with a byte order mark and CRLF", async () => {
    const session = await debuggerFor({
      "libs/tools/src/core.ax": '\uFEFFfn greet(name: String) -> String {\r\n    "é😀" ++ name // break\r\n}\r\n',
      "main.ax": 'import "tools"\nfn main() -> String { greet("a") }',
    });
    expect(await session.launch()).toBe('breakpoint greet: "é😀" ++ name');
    expect((await session.frames()).map(({ source }) => source.name)).toEqual(["core.ax", "main.ax"]);
  });

  it("is hit once a turn on a line with several statements, until it is removed", async () => {
    const session = await debuggerFor(`fn main() {
    let mut n = 0
    while n < 9 { if true { n = n + 1 } } // break
}`);
    await session.launch();
    await walk(session, "continue", "continue");
    expect(await session.values("Locals")).toEqual(["n = 2"]);
    await session.send("setBreakpoints", { source: { path: join(session.folder.path, "main.ax") }, breakpoints: [] });
    expect(await session.go("continue")).toBe("exit 0");
  });

  it("with a condition is hit only when that holds", async () => {
    const session = await debuggerFor(`fn is_odd(n: Int) -> Bool { n % 2 == 1 }
fn main() {
    for n in [1, 2, 3, 4] {
        let square = n * n // break if n > 1 && is_odd(n)
    }
}`);
    await session.launch();
    expect(await session.values("Locals")).toEqual(["n = 3"]);
    expect(await session.go("continue")).toBe("exit 0");
  });

  it.each([
    ["nope > 1", "nope"],
    ["1 + 1", "its type is Int, not Bool"],
    ["1 / 0 == 1", "division by zero"],
    ["time_now() > 0", "needs time.now"],
  ])("with the condition %j stops and says what is wrong", async (condition, reason) => {
    const session = await debuggerFor(`fn main() {\n    let a = 1 // break if ${condition}\n}`);
    expect(await session.launch()).toBe("breakpoint main: let a = 1");
    expect(session.output.at(-1)).toMatchObject({
      category: "stderr",
      line: 2,
      output: expect.stringContaining(reason),
    });
  });
});

describe("an endless loop", () => {
  it.each([
    ["alone", ENDLESS],
    ["past a condition that never holds", ENDLESS.replace("true {", "true { // break if n < 0")],
  ])("is paused and stopped, %s", async (_, source) => {
    const session = await debuggerFor(source);
    await session.launch({ stopOnEntry: true });
    await session.send("continue", { threadId: 1 });
    await expect(session.send("stackTrace", { threadId: 1 })).rejects.toThrow("The program is not paused.");
    expect(await session.go("pause")).toMatch(/^pause main: /);
    await session.send("continue", { threadId: 1 });
    expect(await session.go("terminate")).toBe("exit 1");
    expect(session.console()).toContain("The run was stopped.");
  });

  it.each([
    ["disconnects", (session) => session.send("disconnect")],
    ["goes away", (session) => session.adapter.stdin.end()],
  ])("ends with its process when the client %s", async (_, leave) => {
    const session = await debuggerFor(ENDLESS, { isProcess: true });
    await session.launch({ stopOnEntry: true });
    await session.send("continue", { threadId: 1 });
    const exit = new Promise((resolve) => session.adapter.on("exit", resolve));
    await leave(session);
    expect(await exit).toBe(0);
  });
});

describe("actors", () => {
  const ACTORS = `fn worker() !{actor.send} {
    let parent: ActorId = receive
    send parent 42
}
fn helper() {
    let idle = 1
}
fn echo() {
    let heard: Int = receive
    let done = heard // break
}
fn main() -> Int !{actor.spawn, actor.send} {
    let listener = spawn echo
    let relay = spawn worker
    spawn helper
    send relay listener // break
    7
}`;
  const threadsOf = async (session) => (await session.send("threads")).threads.map(({ id, name }) => `${id} ${name}`);

  it("are threads, each with its own frames", async () => {
    const session = await debuggerFor(ACTORS.replace("send parent 42", "send parent 42 // break"));
    await session.launch();
    expect(await threadsOf(session)).toEqual([
      "1 main",
      "2 echo (Actor#1)",
      "3 worker (Actor#2)",
      "4 helper (Actor#3)",
    ]);
    expect(await session.go("continue")).toBe("breakpoint worker: send parent 42");
    expect(await threadsOf(session)).toContain("2 echo (Actor#1), waiting for a message");
    expect(await session.frames(2)).toMatchObject([{ name: "echo", line: 9 }]);
    expect(await session.go("continue")).toBe("breakpoint echo: let done = heard");
    expect(await session.values("Locals")).toEqual(["heard = 42"]);
  });

  it("are stepped one at a time, while the others run", async () => {
    const session = await debuggerFor(ACTORS.replace("heard // break", "heard"));
    await session.launch();
    expect(await walk(session, "next", "next", "next")).toEqual([
      "step main: 7",
      "step echo: let heard: Int = receive",
      "step echo: let done = heard",
    ]);
  });

  it("show a message whose type no use decides as it was sent", async () => {
    const session = await debuggerFor(`fn child() {
    let word = receive
    let maybe = receive
    let none = []
    let done = 1 // break
}
fn main() !{actor.spawn, actor.send} {
    let listener = spawn child
    send listener "hi"
    send listener Some(3)
}`);
    await session.launch();
    expect(await session.values("Locals")).toEqual(['word = "hi"', "maybe = Some(3)", "none = []"]);
    expect((await session.evaluate('word ++ "!"')).result).toBe('"hi!"');
    expect((await session.evaluate("none")).result).toBe("[]");
  });

  it("can be stepped into before they have started", async () => {
    const session = await debuggerFor(ACTORS);
    await session.launch();
    expect(await session.go("next", 4)).toBe("step helper: let idle = 1");
  });
});

import { join } from "node:path";
import { expect, it } from "vitest";
import { debuggerFor } from "./client";

const loopWith = (mark) => `type Pair { a: Int, b: String }
fn main() {
    for n in [1, 2, 3, 4, 5, 6] {
        let square = n * n ${mark}
    }
}`;

async function turnsStoppedAt(session, place) {
  const turns = [];
  for (; place !== "exit 0"; place = await session.go("continue")) turns.push(+(await session.evaluate("n")).result);
  return turns;
}

const logged = (session) => session.output.filter(({ line }) => line).map(({ output }) => output.trimEnd());

it.each([
  ["hits 3", [3]],
  ["hits == 3", [3]],
  ["hits >=5", [5, 6]],
  ["hits > 5", [6]],
  ["hits < 3", [1, 2]],
  ["hits <= 1", [1]],
  ["hits % 3", [3, 6]],
  ["if n % 2 == 0 hits 2", [4]],
])("a breakpoint with `%s` stops at the turns %j", async (options, turns) => {
  const session = await debuggerFor(loopWith(`// break ${options}`));
  expect(await turnsStoppedAt(session, await session.launch())).toEqual(turns);
});

it("a hit count goes on when the file's breakpoints are set again, and one that cannot be read says so", async () => {
  const session = await debuggerFor(loopWith("// break hits % 2"));
  const set = async (...breakpoints) =>
    (await session.send("setBreakpoints", { source: { path: join(session.folder.path, "main.ax") }, breakpoints }))
      .breakpoints;
  await session.launch();
  await session.go("next");
  await session.go("next");
  expect(await session.values("Locals")).toEqual(["n = 3"]);
  const answers = await set(
    { line: 4, hitCondition: "% 2" },
    ...["often", "0", "% 0", "=> 2"].map((hitCondition) => ({ line: 3, hitCondition })),
  );
  expect(answers.map(({ verified, message }) => verified || message)).toEqual([
    true,
    ...Array(4).fill(expect.stringContaining("A hit count is")),
  ]);
  expect(await turnsStoppedAt(session, await session.go("continue"))).toEqual([4, 6]);
});

it.each([
  ["if n > 4 log n is {n}, twice {n * 2}", ["n is 5, twice 10", "n is 6, twice 12"]],
  ['hits 1 log {Pair { a: n, b: "}" }} "{n}" {} {n', ['Pair { a: 1, b: "}" } "1" {} {n']],
  ["hits 1 log {nope} {n}", [expect.stringMatching(/^<.*`nope`.*> 1$/)]],
  ["hits 1 log {time_now()}", [expect.stringContaining("time.now")]],
])("a logpoint with `%s` prints at its line, and never stops", async (options, lines) => {
  const session = await debuggerFor(loopWith(`// break ${options}`));
  expect(await session.launch()).toBe("exit 0");
  expect(logged(session)).toEqual(lines);
});

it("a logpoint sees a variable that its own line declares", async () => {
  const session = await debuggerFor("fn main() {\n    for n in [1, 2] { let square = n * n } // break log {n}\n}");
  await session.launch();
  expect(logged(session)).toEqual(["1", "2"]);
});

it("a breakpoint inside a line stops at the statement of its column", async () => {
  const session = await debuggerFor("fn main() {\n    for n in [1, 2] { let square = n * n }\n}");
  await session.launch({ stopOnEntry: true });
  const source = { path: join(session.folder.path, "main.ax") };
  await session.send("setBreakpoints", { source, breakpoints: [{ line: 2, column: 26 }] });
  await session.go("continue");
  expect((await session.frames())[0].column).toBe(23);
  expect(await turnsStoppedAt(session, "")).toEqual([1, 2]);
});

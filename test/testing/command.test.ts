import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openProject } from "../../server/engine/index";
import { nodeHost } from "../../server/host/index";
import { BORUNA, folderWith } from "../support/command";
import { reportOf } from "./harness";

const PRICE =
  "fn discounted(cents: Int) -> Int {\n    if cents < 0 {\n        return 0\n    }\n    cents - cents / 10\n}\n";
const FILES = {
  "price.ax": PRICE,
  "price_test.ax": `fn expect_price(cents: Int, price: Int) { assert_eq([discounted(cents)], [price]) }
fn test_right() { expect_price(100, 90) }
fn test_wrong() { expect_price(debug(200), 170) }
fn test_small(cents: Int) -> Bool requires cents >= 0 { discounted(cents) < 900 }
`,
};

test("failures read as diagnostics do, and the coverage is written as lcov", () => {
  const folder = folderWith(FILES);
  const { status, stdout } = folder.boruna("test --seed 7 --coverage --lcov lcov.info");
  expect(status).toBe(1);
  expect(stdout).toBe(`failed[test_wrong]: The value is not the expected one.
 --> price_test.ax:1:43
1 | fn expect_price(cents: Int, price: Int) { assert_eq([discounted(cents)], [price]) }
  |                                           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  actual:   [180]
  expected: [170]
  They first differ at \`[0]\`: 180, not 170.
  price_test.ax:3:19: called from \`test_wrong\`
  > 200

failed[test_small]: The test gave \`false\`.
 --> price_test.ax:4:4
4 | fn test_small(cents: Int) -> Bool requires cents >= 0 { discounted(cents) < 900 }
  |    ^^^^^^^^^^
  It fails for cents = 999.
  To get the same values again, pass \`--seed 7\`.

The tests ran 66% of 3 statements.
   66%  price.ax  not run: line 3

3 tests in 1 file: 1 passed, 2 failed.
`);
  expect(folder.read("lcov.info")).toMatch(/^SF:price.ax\nDA:2,\d+\nDA:3,0\nDA:5,\d+\nLF:3\nLH:2\nend_of_record\n$/);
});

test("JUnit keeps users' text as text, and has the errors too", () => {
  const folder = folderWith({
    "a&b_test.ax": 'fn test_it() { assert(false, "<b> \\"]]> \u001b") }',
    "c_test.ax": "fun",
  });
  const { status, stdout } = folder.boruna("test --format junit");
  expect(status).toBe(1);
  expect(stdout).toContain('<testsuite name="a&amp;b_test.ax" tests="1" failures="1"');
  expect(stdout).toContain('<failure message="The assertion failed: &lt;b&gt; &quot;]]&gt; \\u{1b}">');
  expect(stdout).toMatch(/<error message="[^"]+" type="syntax">/);
});

test("finding no test, or a wrong seed, is wrong usage", () => {
  const folder = folderWith(FILES);
  expect(folder.boruna("test --filter nothing")).toMatchObject({
    status: 2,
    stderr: "error: No test has `nothing` in its name.\n",
  });
  expect(folder.boruna("test --seed x")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("The seed must be"),
  });
});

test("--lcov does not overwrite a source that was meant as the path", () => {
  const folder = folderWith(FILES);
  expect(folder.boruna("test --lcov price.ax")).toMatchObject({ status: 2 });
  expect(folder.read("price.ax")).toBe(PRICE);
});

test("a recursion does not crowd the test out of the stack", () => {
  const folder = folderWith({
    "a_test.ax": "fn down(n: Int) -> Int {\n  down(n - 1 + 0 / n)\n}\nfn test_it() { let _ = down(12) }",
  });
  expect(folder.boruna("test").stdout.match(/called from .*/g)).toEqual([
    "called from `down`",
    "called from `test_it`",
  ]);
});

test("--watch runs again after an edit and for a new file, and not for its own lcov file", async () => {
  const folder = folderWith({ "price.ax": PRICE, "price_test.ax": "fn test_it() { assert_eq(discounted(100), 80) }" });
  const child = spawn(process.execPath, [BORUNA, "test", "--watch", "--lcov", "lcov.info"], {
    cwd: folder.path,
    env: { NO_COLOR: "1" },
  });
  onTestFinished(() => void child.kill());
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  const summaries = () => output.match(/\d+ passed.*/g) ?? [];
  const soon = () => expect.poll(summaries, { timeout: 20_000 });
  await soon().toEqual(["0 passed, 1 failed."]);
  // A second run, set off by the new lcov file, would have ended by now.
  await new Promise((resolve) => setTimeout(resolve, 500));
  expect(summaries()).toEqual(["0 passed, 1 failed."]);
  folder.write("price.ax", PRICE.replace("10", "5"));
  await soon().toEqual(["0 passed, 1 failed.", "1 passed."]);
  folder.write("more/new_test.ax", "fn test_new() {}");
  await soon().toEqual(["0 passed, 1 failed.", "1 passed.", "2 passed."]);
});

test("the library gives the command's report", async () => {
  const folder = folderWith(FILES);
  const project = await createRequire(import.meta.url)(resolve("dist/library.cjs")).openProject(folder.path);
  expect(await project.test({ seed: 7, coverage: true })).toMatchObject({
    status: "failed",
    passed: 1,
    failed: 2,
    seed: 7,
    coverage: { files: [{ uncovered: [3] }] },
  });
  await expect(project.test({ filter: "nothing" })).rejects.toThrow("No test has");
});

test("the examples pass their tests", async () => {
  const { report } = await (await openProject(nodeHost(), ["examples"]).tests()).run({ seed: 1 });
  expect(report.tests.filter(({ message }) => message)).toEqual([]);
  expect(report).toMatchObject({ status: "passed", passed: 13 });
});

test("the manual's unit tests pass", async () => {
  const blocks = readFileSync("docs/testing.md", "utf8").matchAll(/^`(\w+\.ax)`\n\n```ax\n(.*?)```/gms);
  const files = Object.fromEntries([...blocks].map(([, name, text]) => [name, text]));
  expect(await reportOf(files)).toMatchObject({ status: "passed", passed: 2 });
});

// `boruna test` as a process, the cost of coverage, and the wait for one test's result in the editor.
import { execFileSync } from "node:child_process";
import { startEditor } from "./editor.mjs";
import { inFolder, longWorkflow } from "./inputs.mjs";
import { BORUNA, ENVIRONMENT, median, milliseconds, percentile, printTable, sample } from "./measure.mjs";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function smallTests(files) {
  const source = (n) =>
    `fn price_${n}(cents: Int) -> Int {\n    if cents > ${n} {\n        return cents - cents / 10\n    }\n    cents\n}\n`;
  const test = (n) => `fn test_price_${n}() {\n    assert_eq(price_${n}(200), 180)\n}\n`;
  return Object.fromEntries(
    times(files, (file) => [
      [`src/m${file}.ax`, times(10, source).join("\n")],
      [`src/m${file}_test.ax`, times(10, test).join("\n")],
    ]).flat(),
  );
}

/** Here nearly all the time goes to statements, so coverage costs the most that it can. */
const BUSY = {
  "sum.ax": `fn sum(count: Int) -> Int {
    let mut total = 0
    let mut n = 0
    while n < count {
        if n % 3 == 0 { total = total + n } else { total = total - 1 }
        n = n + 1
    }
    total
}
`,
  "sum_test.ax": times(10, (n) => `fn test_sum_${n}() -> Bool { sum(9000000) > 0 }`).join("\n"),
};

const PROPERTIES = {
  "list_test.ax": times(100, (n) => `fn test_${n}(xs: List<Int>) -> Bool { list_len(list_push(xs, ${n})) > 0 }`).join(
    "\n",
  ),
};

const SCENARIOS = { ...longWorkflow(10), ...Object.fromEntries(times(100, (n) => [`tests/s${n}.test.json`, "{}"])) };

export async function benchTests() {
  const rows = [];
  const projects = {
    "1,000 small tests in 100 files": smallTests(100),
    "10,000 in 1,000 files": smallTests(1000),
    "10 busy loops": BUSY,
    "100 properties": PROPERTIES,
    "100 scenarios of 10 steps": SCENARIOS,
  };
  for (const [name, files] of Object.entries(projects)) {
    await inFolder(files, async (cwd) => {
      const run = (...flags) =>
        void execFileSync(process.execPath, [BORUNA, "test", ...flags], { cwd, env: ENVIRONMENT });
      run("--coverage");
      const [plain, covered] = [median(await sample(5, () => run())), median(await sample(5, () => run("--coverage")))];
      rows.push([name, milliseconds(plain), milliseconds(covered), `${(covered / plain).toFixed(2)}x`]);
    });
  }
  printTable(["boruna test", "ms", "with coverage", "ratio"], rows);

  const files = smallTests(100);
  await inFolder(files, async (folder) => {
    const editor = await startEditor(folder, files);
    await editor.settle();
    const click = async () => {
      const { passed } = await editor.request("boruna/runTests", {
        tests: [{ file: editor.uri("src/m7_test.ax"), name: "test_price_3" }],
      });
      if (passed !== 1) throw new Error("The test did not pass.");
    };
    const [[first], later] = [await sample(1, click), await sample(41, click)];
    const listing = await sample(15, () => editor.request("boruna/listTests", {}));
    await editor.stop();
    const figures = [first, median(later), percentile(later, 95), median(listing)].map(milliseconds);
    printTable(
      ["In the editor, ms", "first result", "later, p50", "later, p95", "listing all"],
      [["one of 1,000 tests", ...figures]],
    );
  });
}

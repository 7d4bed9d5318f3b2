// Stored runs through the command line, each as a whole process.
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BORUNA, ENVIRONMENT, median, milliseconds, printTable, sample } from "./measure.mjs";

const LIVE = "--live --policy allow-all";
const TELL_MEMORY = 'process.on("exit", () => console.error("\\n" + process.resourceUsage().maxRSS));';
const MEGABYTE =
  'fn twice(s: String, n: Int) -> String { if n == 0 { s } else { twice(s ++ s, n - 1) } }\nfn main() -> String { twice("x", 20) }';

function chain(count, first, next) {
  const steps = Array.from({ length: count }, (_, index) =>
    index === 0
      ? { id: "s0", source: "first.ax" }
      : { id: `s${index}`, source: "next.ax", inputs: { last: `s${index - 1}.result` } },
  );
  return { "workflow.json": JSON.stringify({ steps }), "first.ax": first, "next.ax": next };
}

const counting = (count) => chain(count, "fn main() -> Int { 0 }", "fn main(last: Int) -> Int { last + 1 }");
// Each result differs from all others, so nothing is saved by keeping equal ones once.
const passing = chain(2000, MEGABYTE, 'fn main(last: String) -> String { last ++ "y" }');
const calling = {
  "workflow.json": JSON.stringify({ steps: [{ id: "a", source: "a.ax", capabilities: ["random"] }] }),
  "a.ax": "fn main() -> Int !{random} { for n in list_range(0, 100001) { random_int(0, n) }\n 0 }",
  "few.json": JSON.stringify({ rules: { random: { allow: true, budget: 100_000 } } }),
};

export async function benchStoredRuns() {
  const root = mkdtempSync(join(tmpdir(), "boruna-bench-"));
  writeFileSync(join(root, "memory.cjs"), TELL_MEMORY);
  const rows = [];

  /** `setUp` is run once, and answers with the command. Each round then starts from the store that it left. */
  async function measure(name, files, rounds, setUp) {
    const folder = join(root, "project");
    const [store, saved] = [join(folder, ".boruna"), join(root, "saved")];
    mkdirSync(store, { recursive: true });
    for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
    const boruna = (line) =>
      spawnSync(process.execPath, ["-r", "../memory.cjs", BORUNA, "workflow", ...line.split(" ")], {
        cwd: folder,
        env: ENVIRONMENT,
        encoding: "utf8",
        maxBuffer: 2 ** 30,
      });
    const line = setUp(boruna, join(store, "data/ax-runs"));
    const changes = !line.startsWith("list");
    if (changes) cpSync(store, saved, { recursive: true });
    let kilobytes = 0;
    const run = () => {
      const { status, stderr } = boruna(line);
      if (status !== 0) throw new Error(`${name}: ${stderr}`);
      kilobytes = Number(stderr.trim().split("\n").at(-1));
    };
    const restore = () => {
      if (!changes) return;
      rmSync(store, { recursive: true });
      cpSync(saved, store, { recursive: true });
    };
    rows.push([name, milliseconds(median(await sample(rounds, run, restore))), (kilobytes / 1024).toFixed(0)]);
    for (const each of [folder, saved]) rmSync(each, { recursive: true, force: true });
  }

  try {
    await measure("A chain of 100 steps", counting(100), 9, () => `run ${LIVE}`);
    await measure("A chain of 1,000 steps", counting(1000), 9, () => `run ${LIVE}`);
    await measure("100,000 calls", calling, 3, () => `run ${LIVE}`);
    await measure("Resuming past 100,000 calls", calling, 5, (boruna, runs) => {
      boruna("run --live --policy few.json");
      return `resume ${readdirSync(runs).at(-1)} ${LIVE}`;
    });
    for (const [name, command] of Object.entries({ Showing: "show", Replaying: "replay" })) {
      await measure(`${name} 100,000 calls`, calling, 3, (boruna, runs) => {
        boruna(`run ${LIVE}`);
        return `${command} ${readdirSync(runs).at(-1)}`;
      });
    }
    await measure("Listing 10,000 runs", counting(1), 5, (boruna, runs) => {
      boruna(`run ${LIVE}`);
      const first = join(runs, readdirSync(runs).at(-1));
      for (let index = 1; index < 10_000; index++)
        cpSync(first, join(runs, String(index).padStart(16, "0")), { recursive: true });
      return "list";
    });
    await measure("A chain of 2,000 steps that passes 1 MB", passing, 1, () => `run ${LIVE}`);
    await measure("The same, not stored", passing, 1, () => `run ${LIVE} --ephemeral`);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
  printTable(["Stored runs", "Time (ms)", "Memory (MB)"], rows);
}

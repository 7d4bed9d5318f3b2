import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { BORUNA, ENVIRONMENT, median, milliseconds, printTable } from "./measure.mjs";

const WORKLOADS = fileURLToPath(new URL("workloads", import.meta.url));
const TWIN = fileURLToPath(new URL("twin.mjs", import.meta.url));
const FLAGS = ["--policy", "allow-all", "--max-steps", "1000000000"];
const ROUNDS = 5;

/** Times each workload beside its JavaScript twin, and beside the reference if `BORUNA_REFERENCE` names its folder. */
export function benchVm() {
  const names = readdirSync(WORKLOADS).flatMap((file) => (file.endsWith(".ax") ? [file.slice(0, -3)] : []));
  const results = names.map(measure);
  const ratios = results.map(({ own, twin, whole, reference }) => [own / twin, reference / own, reference / whole]);
  const times = (ratio) => (Number.isNaN(ratio) ? "n/a" : `${ratio.toFixed(2)}x`);
  const rows = results.map(({ own, live, twin, whole, reference }, index) => [
    names[index],
    ...[own, live, twin, whole, reference].map(milliseconds),
    ...ratios[index].map(times),
  ]);
  const means = [0, 1, 2].map((column) => times(geometricMean(ratios.map((row) => row[column]))));
  printTable(
    [
      "Workload, ms",
      "Own time",
      "Live",
      "Twin",
      "Process",
      "Reference",
      "Own / twin",
      "Reference / own",
      "Reference / process",
    ],
    [...rows, ["Geometric mean", "", "", "", "", "", ...means]],
  );
}

/** The programs take turns, so that a change in the machine's load meets them all alike. */
function measure(name) {
  const file = join(WORKLOADS, `${name}.ax`);
  const referenceFolder = process.env.BORUNA_REFERENCE;
  const rounds = Array.from({ length: ROUNDS }, () => {
    const [report, live] = [[], ["--live"]].map((mode) =>
      JSON.parse(timed(process.execPath, [BORUNA, "run", file, ...FLAGS, "--json", ...mode]).output),
    );
    const twin = JSON.parse(timed(process.execPath, [TWIN, name]).output);
    // Without --json, like the reference: that report lists every call, and is far longer to write than the run takes.
    const whole = timed(process.execPath, [BORUNA, "run", file, ...FLAGS]);
    const reference = referenceFolder ? timed(join(referenceFolder, "boruna"), ["run", file, ...FLAGS]) : undefined;
    const values = [report.value, live.value, ...[whole, ...(reference?.isDone ? [reference] : [])].map(firstLine)];
    if (values.some((value) => value !== twin.value))
      throw new Error(`${name} gives ${values}, its twin ${twin.value}`);
    return [
      report.duration_ms,
      live.duration_ms,
      twin.duration_ms,
      whole.time,
      reference?.isDone ? reference.time : Number.NaN,
    ];
  });
  const [own, live, twin, whole, reference] = [0, 1, 2, 3, 4].map((column) =>
    median(rounds.map((round) => round[column])),
  );
  return { own, live, twin, whole, reference };
}

function timed(program, parameters) {
  const start = performance.now();
  const { stdout, status, error } = spawnSync(program, parameters, { env: ENVIRONMENT, maxBuffer: 2 ** 29 });
  const time = performance.now() - start;
  if (error) throw error;
  return { time, output: stdout.toString(), isDone: status === 0 };
}

const firstLine = ({ output }) => output.split(/\r?\n/, 1)[0];

/** Over the workloads that have a figure. */
function geometricMean(values) {
  const known = values.filter((value) => !Number.isNaN(value));
  return Math.exp(known.reduce((sum, value) => sum + Math.log(value), 0) / known.length);
}

// Longer trials of the analysis of flows, with the VM as the oracle:
//   node test/flows/trials.mjs missed COUNT [FIRST]   no flow may be missed in so many generated projects
//   node test/flows/trials.mjs precision COUNT        the share of reported flows that some pair of runs confirms
//   node test/flows/trials.mjs mutants [NAME]         each rule is taken out in turn, and the oracle must notice
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { MUTANTS } from "./mutants.mjs";

const MOST_PROJECTS_FOR_A_MUTANT = Number(process.env.BORUNA_FUZZ_RUNS ?? 20_000);

async function loadOracle([name, file, piece, replacement] = []) {
  const folder = mkdtempSync(join(tmpdir(), "boruna-flows-"));
  const outfile = join(folder, "oracle.cjs");
  const text = file && readFileSync(file, "utf8");
  if (file && text.split(piece).length !== 2) throw new Error(`"${name}" no longer names one place in ${file}.`);
  const mutate = ({ path }) =>
    file && path === resolve(file) ? { contents: text.replace(piece, () => replacement), loader: "ts" } : undefined;
  await build({
    entryPoints: ["test/flows/oracle.ts"],
    outfile,
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    external: ["better-sqlite3", "./*.cjs"],
    logLevel: "error",
    plugins: [{ name: "mutant", setup: (builder) => builder.onLoad({ filter: /\.ts$/ }, mutate) }],
  });
  const oracle = createRequire(import.meta.url)(outfile);
  rmSync(folder, { recursive: true });
  return oracle;
}

async function missed(count, first = 1) {
  const { tryProject } = await loadOracle();
  const totals = { projects: 0, pairs: 0, differences: 0, missed: 0 };
  for (let seed = Number(first); totals.projects < Number(count); seed++) {
    const found = await tryProject(seed, { changes: 2 });
    for (const line of found.missed) console.log(`Missed in ${line}`);
    totals.pairs += found.pairs;
    totals.differences += found.differences;
    totals.missed += found.missed.length;
    if (++totals.projects % 5000 === 0) console.log(JSON.stringify(totals));
  }
  console.log(JSON.stringify(totals));
  return totals.missed === 0;
}

async function precision(count) {
  const { tryProject } = await loadOracle();
  const tallies = new Map();
  for (let seed = 1; seed <= Number(count); seed++) {
    const { flows, confirmed, wasReached } = await tryProject(seed, { worlds: 4, changes: Infinity, shifts: [1, 2] });
    for (const flow of flows) {
      for (const group of ["all", flow.kind, ...(wasReached(flow) ? ["both calls made"] : [])]) {
        const [reported, real] = tallies.get(group) ?? [0, 0];
        tallies.set(group, [reported + 1, real + Number(confirmed.has(flow))]);
      }
    }
  }
  for (const [group, [reported, real]] of tallies) {
    console.log(`${group}: ${real} of ${reported} confirmed (${Math.round((100 * real) / reported)}%)`);
  }
  return true;
}

async function mutants(wanted = "") {
  const whole = await loadOracle();
  const real = [];
  let survivors = 0;
  for (const mutant of MUTANTS.filter(([name]) => name.match(wanted))) {
    const { reportedIn, tryProject } = await loadOracle(mutant);
    let seed = 1;
    for (; seed <= MOST_PROJECTS_FOR_A_MUTANT; seed++) {
      // Runs take most of the time, and can show a miss only where the mutant reports other flows.
      real[seed] ??= whole.reportedIn(seed);
      if (reportedIn(seed) === real[seed]) continue;
      if ((await tryProject(seed, { worlds: 2, changes: Infinity })).missed.length > 0) break;
    }
    const hasSurvived = seed > MOST_PROJECTS_FOR_A_MUTANT;
    survivors += Number(hasSurvived);
    console.log(`${mutant[0]}: ${hasSurvived ? "NOT NOTICED" : `noticed in project ${seed}`}`);
  }
  return survivors === 0;
}

const [trial, ...rest] = process.argv.slice(2);
const run = { missed, precision, mutants }[trial];
if (!run) console.error("The trials are missed, precision and mutants.");
process.exitCode = run && (await run(...rest)) ? 0 : 1;

// The VM as the oracle for flows. A generated project runs in a made-up world, and again with one field of one source
// answered differently. Whenever both runs complete and a sink's calls differ, the analysis must have that flow.
import { createRuns } from "../../server/engine/runs";
import { nodeHost } from "../../server/host/index";
import { flowsOf } from "../../server/project/flows/flows";
import { createChecker } from "../../server/rules/checker";
import { executePlan } from "../../server/run/execute-plan";
import { Journal } from "../../server/run/journal";
import { newState } from "../../server/run/state";
import { fixture } from "../support/fixture";
import { WORDS } from "./bodies";
import { generate, randomFrom } from "./generate";

const HOST = nodeHost();
const ROW = ["a", "b", "n"];
const DOC = ["k", "tags", "opt", ...ROW];
const ANSWER = [...DOC, null];

/** The fields that each source has. `null` is its shape. */
const FIELDS = { "db.query": [...ROW, null], trigger: DOC, "net.fetch": ANSWER, "llm.call": ANSWER, "fs.read": ANSWER };

function hash(...parts) {
  const text = parts.join("\n");
  let state = 2166136261;
  for (let index = 0; index < text.length; index++) state = Math.imul(state ^ text.charCodeAt(index), 16777619);
  return randomFrom(state)(2 ** 30);
}

/** Answers depend on the arguments and on what was stored, and on nothing else: no source remembers earlier calls. */
class World {
  calls = new Map();
  sources = new Map();
  files = new Map();
  rowsWritten = 0;
  isCopied = false;
  attempt = 0;

  /** `change` is the source and the field to answer differently, and a number that says how. */
  constructor(seed, change) {
    this.seed = seed;
    this.change = change;
  }

  answers(capability, target, given) {
    const key = `${capability} ${target}`;
    this.sources.set(key, { capability, target, key });
    if (this.change?.key === key && this.change.isFailure) throw new Error("the service is down");
    const number = (field, ...more) => {
      const shift = this.change?.key === key && this.change.field === field ? this.change.shift : 0;
      return hash(this.seed, key, field, given, ...more) + shift;
    };
    const word = (...place) => WORDS[number(...place) % WORDS.length];
    const row = (index, a = "a") => ({ a: word(a, index), b: word("b", index), n: number("n", index) % 4 });
    const doc = () => ({
      k: word("k"),
      inner: row(0),
      tags: Array.from({ length: number("tags") % 3 }, (_, index) => word("tags", index)),
      opt: [null, 0, 1, 2][number("opt") % 4],
    });
    return { row, text: () => JSON.stringify(doc()), shape: number(null) % 4 };
  }

  handle(step, { site, location, arguments: given }) {
    const { capability, name } = site;
    const [first = "", second = ""] = given;
    const target =
      { "net.fetch": () => new URL(first).hostname, "llm.call": () => second }[capability]?.() ??
      (capability.startsWith("fs.") ? first.replace("./", "").replace(/\/$/, "") : "");
    if (capability === "time.now") return this.attempt;
    const key = JSON.stringify([step ?? null, location.file, location.start, target]);
    const text = JSON.stringify(given, (_, value) => (typeof value === "bigint" ? `${value}` : value));
    this.calls.set(key, [...(this.calls.get(key) ?? []), text]);
    if (capability === "ui.render") return null;
    if (capability === "db.query") return this.query(first, text, name);
    if (capability.startsWith("fs.")) return this.touchFile(name, target, second);
    const { row, text: body, shape } = this.answers(capability, target, text);
    if (name === "judge") return row(0);
    if (name === "try_get") return shape === 0 ? { Err: `failed with ${body()}` } : { Ok: body() };
    if (name !== "net_send") return shape === 0 && capability === "net.fetch" ? `${body()}!` : body();
    return shape === 0 ? { Err: "no reply" } : { Ok: { status: 200 + shape, headers: { etag: body() }, body: body() } };
  }

  query(sql, given, name) {
    const { row, shape } = this.answers("db.query", "", [name === "find" ? given : "", this.rowsWritten]);
    if (sql.startsWith("update")) this.isCopied = true;
    else if (sql.startsWith("insert")) this.rowsWritten = hash(this.rowsWritten, given);
    if (name === "execute") return shape;
    return Array.from({ length: 1 + shape }, (_, index) =>
      row(index, this.isCopied || sql.includes("b as a") ? "b" : "a"),
    );
  }

  touchFile(name, written, text) {
    const path = written.replace("/work/", "");
    if (name === "fs_list") return [...this.files.keys()].filter((each) => each.startsWith(`${path}/`)).sort();
    if (name === "fs_read") return this.files.get(path) ?? this.answers("fs.read", written, "").text();
    const isRefused = name === "try_write" && this.files.has(path);
    if (!isRefused) this.files.set(path, text);
    return name === "fs_write" || (isRefused ? { Err: `${path} exists` } : { Ok: true });
  }

  /** Undefined unless the run completes or waits at a gate. What it stores, a second run may read. */
  async run({ plan, times, hasActors }) {
    const openStep = (step) => {
      this.attempt = 0;
      return {
        describe: () => ({ isWrite: false }),
        handle: (call) => this.handle(step?.id, call),
        settle: async () => void this.attempt++,
      };
    };
    const hooks = {
      effects: { waiting: 0, openStep },
      // A live run asks for no answers, but as a test it does not wait before a retry.
      testAnswers: () => undefined,
      askTrigger: async () => this.answers("trigger", "hook", "").text(),
    };
    for (let left = times; left > 0; left--) {
      const { status } = await executePlan(HOST, { ...plan, mode: "live" }, new Journal(newState("")), hooks);
      if (status === "failed") return undefined;
    }
    // The order in which several actors get to one call is timing.
    return new Map([...this.calls].map(([key, calls]) => [key, (hasActors ? calls.toSorted() : calls).join("\n")]));
  }
}

function covers({ text, isWhole }, target) {
  return isWhole ? text === target : `${target}/`.startsWith(text);
}

function isFlowFrom({ from }, { capability, target, field }) {
  return from.capability === capability && covers(from.target, target) && [field, "*"].includes(from.field.name);
}

function isFlowTo({ to }, sink) {
  const [step, file, start, target] = JSON.parse(sink);
  const isHere = to.location.file === file && to.location.start === start;
  return isHere && (to.step?.id ?? null) === step && covers(to.target, target);
}

function open(seed) {
  const texts = generate(seed);
  const { project, id } = fixture(texts, { policy: "allow-all" });
  return { texts, project, file: id(texts["workflow.json"] ? "workflow.json" : "main.ax") };
}

/** A number that tells whether two builds of the analysis report the same flows. */
export function reportedIn(seed) {
  const { project, file } = open(seed);
  const ends = ({ from, to }) => [
    from.capability,
    from.target.text,
    from.field.name,
    to.location.start,
    to.target.text,
  ];
  return hash(...flowsOf(project, file).flows.map(ends).sort());
}

/**
 * Tries one project in `worlds` worlds, each with up to `changes` changes. `missed` describes the differences that no
 * flow explains, and `confirmed` has the flows that explain one.
 */
export async function tryProject(seed, { worlds = 1, changes = 3, shifts = [1] } = {}) {
  const { texts, project, file } = open(seed);
  const runs = createRuns({ host: HOST, project, checker: createChecker(project), nameFile: (file) => file });
  const prepared = texts["workflow.json"] ? runs.planWorkflow({ workflow: file }) : runs.planFile({ file });
  if (prepared.refusal)
    throw new Error(`Project ${seed} is not valid: ${prepared.refusal.message}`, { cause: prepared.refusal });
  const hasActors = JSON.stringify(texts).includes("spawn worker");
  const catchesFailures = JSON.stringify(texts).includes("__builtin_guard(0, false");
  const runnable = { ...prepared, hasActors, times: seed % 5 === 0 ? 2 : 1 };
  const { flows, extent } = flowsOf(project, file);
  const [sources, sinks] = [new Map(), new Set()];
  const wasReached = (flow) =>
    [...sources.values()].some((each) => isFlowFrom(flow, each)) && [...sinks].some((each) => isFlowTo(flow, each));
  const found = { wasReached, texts, flows, extent, confirmed: new Set(), missed: [], pairs: 0, differences: 0 };
  const random = randomFrom(seed);
  for (let worldSeed = 0; worldSeed < worlds; worldSeed++) {
    const world = new World(`${seed} ${worldSeed}`);
    const before = await world.run(runnable);
    const all = [...(before ? world.sources.values() : [])].flatMap((source) =>
      FIELDS[source.capability].map((field) => ({ ...source, field })),
    );
    for (const each of all) sources.set(`${each.key} ${each.field}`, each);
    for (const sink of before?.keys() ?? []) sinks.add(sink);
    // A change that every sink is said to depend on can show no miss, so the others are tried first.
    const isOpen = (change) =>
      [...before.keys()].some((sink) => !flows.some((flow) => isFlowFrom(flow, change) && isFlowTo(flow, sink)));
    const ranked = all.map((change) => ({
      change,
      rank: (isOpen(change) ? 0 : 1000) + (flows.some((flow) => isFlowFrom(flow, change)) ? 0 : 300) + random(1000),
    }));
    for (const { change } of ranked.sort((left, right) => left.rank - right.rank).slice(0, changes)) {
      for (const shift of shifts) {
        const isFailure = change.field === null && catchesFailures && shift === 1;
        const after = await new World(world.seed, { ...change, shift, isFailure }).run(runnable);
        found.pairs += after ? 1 : 0;
        for (const sink of after ? new Set([...before.keys(), ...after.keys()]) : []) {
          if (before.get(sink) === after.get(sink)) continue;
          const explaining = flows.filter((flow) => isFlowFrom(flow, change) && isFlowTo(flow, sink));
          found.differences++;
          for (const flow of explaining) found.confirmed.add(flow);
          if (explaining.length === 0) found.missed.push(`project ${seed}: ${change.key}#${change.field} to ${sink}`);
        }
      }
    }
  }
  return found;
}

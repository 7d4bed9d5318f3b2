import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { HandlerFailure } from "../../server/vm/handlers";
import { storedProject, valuesOf } from "./stored-support";

// What is on disk after a kill is made by cutting the journal, so waiting for the disk would show nothing more.
vi.mock("node:fs", async (original) => ({ ...(await original()), fsyncSync: () => undefined }));

const ALL = "net.fetch, db.query, actor.spawn, actor.send";
const plain = fc.constantFrom("read", "write", "write", "transaction");
const stepSpec = fc.record({
  main: fc.array(fc.oneof(plain, plain, fc.constant("spawn")), { minLength: 1, maxLength: 3 }),
  worker: fc.array(fc.constantFrom("read", "write"), { minLength: 1, maxLength: 2 }),
  after: fc.array(fc.boolean(), { minLength: 3, maxLength: 3 }),
});
const workflows = fc.record({
  steps: fc.array(stepSpec, { minLength: 2, maxLength: 3 }),
  concurrency: fc.constantFrom(1, 3),
  hasGate: fc.boolean(),
  flaky: fc.nat(6),
});

function filesOf({ steps, hasGate }) {
  const files = {};
  const listed = steps.map(({ main, worker, after }, index) => {
    const id = `s${index}`;
    // Each call's argument holds the answers before it, so a wrong answer from the journal shows in what follows.
    const code = (operations, owner) =>
      operations.map((operation, at) => {
        const label = `"${id}-${owner}${at}:" ++ __builtin_int_to_string(__builtin_string_len(seen))`;
        if (operation === "spawn") return `send (spawn worker) "${id}-w${at}"`;
        if (operation === "transaction")
          return `sql("begin")\n sql("insert a " ++ ${label})\n sql("insert b " ++ ${label})\n sql("commit")`;
        return `seen = seen ++ net_request("https://a.example", "${operation === "read" ? "GET" : "POST"}", name ++ ${label})`;
      });
    const earlier = steps.slice(0, index).flatMap((_, other) => (after[other] ? `s${other}` : []));
    files[`${id}.ax`] = `fn sql(text: String) -> Int !{db.query} {}
      fn worker() -> String !{net.fetch} {\n let name: String = receive\n let mut seen = ""\n ${code(worker, "w").join("\n")}\n seen\n}
      fn main(${earlier.map((each) => `${each}: String`).join(", ")}) -> String !{${ALL}} {
        let name = ""\n let mut seen = ${['""', ...earlier].join(" ++ ")}\n ${code(main, "m").join("\n")}\n seen\n}`;
    const depends_on = hasGate && index === steps.length - 1 ? [...earlier, "gate"] : earlier;
    const retry = { max_attempts: 2, retry_on: ["transient_network"] };
    return { id, source: `${id}.ax`, capabilities: [...ALL.split(", "), "step.input"], depends_on, retry };
  });
  const gate = { id: "gate", kind: "approval_gate", required_role: "lead", depends_on: ["s0"] };
  return { ...files, "workflow.json": { steps: hasGate ? [...listed, gate] : listed } };
}

/** The outside world. Each event notes how many lines the journal had when it happened. */
function worldOf(flaky) {
  const world = { events: [], requests: 0, position: () => 0 };
  const happen = (kind, what, key) => world.events.push({ kind, what, key, line: world.position() });
  world.effects = () => {
    let uncommitted: string[] | undefined;
    return {
      get inTransaction() {
        return uncommitted !== undefined;
      },
      async handle({ site, arguments: [sql, method, body] }, { idempotencyKey }) {
        const fails = site.capability === "net.fetch" && world.requests++ === flaky;
        if (site.capability === "net.fetch" && !fails)
          happen(method === "GET" ? "read" : "write", body, idempotencyKey);
        if (sql === "commit") for (const row of uncommitted) happen("write", row);
        // Other steps get their turn while this call is under way.
        await new Promise(setImmediate);
        if (fails) throw new HandlerFailure("TransientNetwork", "status 503");
        if (site.capability === "net.fetch") return `<${body}>`;
        uncommitted = sql === "begin" ? [] : sql === "commit" ? undefined : [...uncommitted, sql];
        return 1;
      },
      async settle() {
        uncommitted = undefined;
      },
    };
  };
  return world;
}

/** Approves the gate, and tells the truth about each write in doubt, as a person would after looking it up. */
async function finish(project, world, first, concurrency) {
  let report = first;
  while (report.status === "paused") {
    const { run_id: id, error } = report;
    const request = {};
    if (error) {
      const [sql, , body] = error.call.shown_args.map(JSON.parse);
      const row = report.step_results[error.step].calls.at(-2)?.shown_args[0];
      const hasHappened = world.events.some(({ what }) => what === (sql === "commit" ? JSON.parse(row) : body));
      Object.assign(request, hasHappened ? { assumeResult: body ? `"<${body}>"` : "1" } : { repeatCall: true });
    } else await (await project.store()).decide(id, "gate", { granted: true });
    report = await project.resume(id, request, { concurrency });
  }
  return report;
}

test.each(
  fc.sample(workflows, {
    seed: Number(process.env.BORUNA_FUZZ_SEED ?? 14),
    numRuns: Number(process.env.BORUNA_FUZZ_RUNS ?? 5),
  }),
)(
  "a run that is killed at any point of its journal goes on to the same result and the same writes (%#)",
  async (spec) => {
    const { concurrency } = spec;
    const world = worldOf(spec.flaky);
    const project = storedProject(filesOf(spec), { effects: world.effects });
    const onStart = (id) => (world.position = () => project.lines(id).length);
    const unbroken = await finish(project, world, await project.run({ concurrency, onStart }), concurrency);
    expect(unbroken.error).toBeNull();
    const id = unbroken.run_id;
    const [lines, events] = [project.lines(id), world.events];
    const writesIn = (list) => list.flatMap(({ kind, what, key }) => (kind === "write" ? `${what} ${key}` : [])).sort();
    Object.assign(world, { position: () => 0, requests: Number.NaN });

    for (let count = 3; count <= lines.length; count++) {
      // A call whose start is the last line may or may not have reached the other side.
      for (const hasArrived of events.some(({ line }) => line === count) ? [true, false] : [true]) {
        const torn = (lines[count] ?? "").slice(0, count % 40);
        writeFileSync(project.journalPath(id), lines.slice(0, count).join("") + torn);
        world.events = events.filter(({ line }) => line < count || (line === count && hasArrived));
        const report = await finish(project, world, await project.resume(id, {}, { concurrency }), concurrency);
        const where = `cut after line ${count}: ${lines[count - 1]}`;
        expect([report.error, valuesOf(report)], where).toEqual([null, valuesOf(unbroken)]);
        expect(writesIn(world.events), where).toEqual(writesIn(events));
        // Only a read that was under way is made again, and each step has at most one.
        expect(world.events.length - events.length, where).toBeLessThanOrEqual(concurrency);
      }
    }
    expect((await (await project.store()).replay(id)).error).toBeNull();
  },
);

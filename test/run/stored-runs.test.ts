import { spawn } from "node:child_process";
import {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { JournalFile } from "../../server/run/records/journal-file";
import { verifyBundle } from "../../server/run/records/verify-bundle";
import { HandlerFailure } from "../../server/vm/handlers";
import { storedProject, valuesOf } from "./stored-support";
import { BUNDLES, boruna, folderWith, loopbackServer, outputOf } from "./support";

const GATE = { id: "review", kind: "approval_gate", required_role: "lead" };
const post = (body) => `net_request("https://a.example", "POST", ${body})`;
const GET = 'net_fetch("https://a.example")';
const calling = (body, parameters = "") =>
  `fn sql(text: String) -> Int !{db.query} {}\nfn main(${parameters}) -> String !{net.fetch, db.query} {\n${body}\n}`;
const step = (id, more) => ({ id, source: `${id}.ax`, capabilities: ["net.fetch", "db.query", "step.input"], ...more });
const oneStep = (body, more) => ({ "workflow.json": { steps: [step("a", more)] }, "a.ax": calling(body) });
const GATED = {
  "workflow.json": { steps: [step("draft"), GATE, step("pay")] },
  "draft.ax": calling(GET),
  "pay.ax": calling(post("draft"), "draft: String"),
};
const refused = () => new HandlerFailure("TransientNetwork", "status 503");
const dropped = () => new HandlerFailure("TransientNetwork", "connection lost", { isInDoubt: true });

/** Each call is noted by its last argument. `failures` has the error for the nth call, from 0. */
function withOutside(files, failures = {}, options = {}) {
  const made = [];
  const keys = [];
  const effects = () => {
    const state = {
      inTransaction: false,
      async settle() {
        state.inTransaction = false;
      },
    };
    return Object.assign(state, {
      describe: ({ arguments: [sql] }) => ({ isConnectionSetting: sql === "set" }),
      handle({ site, arguments: given }, { idempotencyKey }) {
        keys.push(idempotencyKey);
        const count = made.push(given.at(-1).replace("https://a.example", "get"));
        if (failures[count - 1]) throw failures[count - 1]();
        if (["begin", "commit"].includes(given[0])) state.inTransaction = given[0] === "begin";
        return site.capability === "db.query" ? 1 : `r${count}`;
      },
    });
  };
  return { ...storedProject(files, { effects, ...options }), made, keys };
}

async function paused(files = GATED, options = undefined) {
  const project = withOutside(files);
  const { run_id: id, step_results } = await project.run(options);
  return { ...project, id, hash: step_results.review.question.hash, stored: await project.store() };
}

describe("a gate", () => {
  test("waits for one decision, and what was approved is what is sent", async () => {
    const { id, hash, stored, resume, made } = await paused();
    expect((await resume(id)).status).toBe("paused");
    expect(await stored.show(id)).toMatchObject({ status: "paused", step_results: { draft: { value: '"r1"' } } });
    await expect(stored.decide(id, "pay", { granted: true })).rejects.toThrow("no gate `pay`");
    await expect(stored.decide(id, "review", { granted: true, expect: "00" })).rejects.toThrow(hash);
    const both = await Promise.allSettled(
      ["ann", "bob"].map((approver) => stored.decide(id, "review", { granted: true, approver, expect: hash })),
    );
    expect(both.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    for (const _ of [1, 2]) expect(valuesOf(await resume(id))).toEqual(['"r1"', "{}", '"r2"']);
    expect(made).toEqual(["get", "r1"]);
  });

  test("that is rejected ends the run, and its bundle says so", async () => {
    const { id, stored, resume, made, folder } = await paused(GATED, { evidence: true });
    await stored.decide(id, "review", { granted: false, approver: "ann", reason: "too much" });
    expect(verifyBundle(join(folder, "evidence", id))).toMatchObject({
      problems: [],
      evidence: { status: "failed", approvals: [{ approver: "ann", granted: false, reason: "too much" }] },
    });
    expect([(await resume(id, { acceptChanges: true })).error.kind, made]).toEqual(["GateRejected", ["get"]]);
  });

  test("names the results that it does not cover", async () => {
    const steps = [
      step("aside"),
      step("draft"),
      { ...GATE, depends_on: ["draft"] },
      step("pay", { depends_on: ["aside", "review"] }),
    ];
    const files = {
      ...GATED,
      "workflow.json": { steps },
      "aside.ax": calling(GET),
      "pay.ax": calling(post("aside"), "aside: String"),
    };
    const { id, stored } = await paused(files);
    expect((await stored.show(id)).step_results.review.question).toMatchObject({
      before: ["draft"],
      also_read: ["aside"],
    });
  });

  test("resets no budget", async () => {
    const policy = { default_allow: true, rules: { "net.fetch": { allow: true, budget: 1 } } };
    const { id, stored, resume } = await paused();
    await stored.decide(id, "review", { granted: true });
    expect((await resume(id, { policy })).error.kind).toBe("CapabilityBudgetExceeded");
    expect((await resume(id)).status).toBe("completed");
  });
});

describe("changed code", () => {
  test("is refused, and once it is accepted the gate asks again", async () => {
    const { id, stored, resume, write, made, folder } = await paused(GATED, { evidence: true });
    await stored.decide(id, "review", { granted: true, approver: "ann" });
    write("pay.ax", "broken");
    await expect(resume(id)).rejects.toThrow("`pay.ax` has changed");
    write("pay.ax", calling(post('draft ++ "!"'), "draft: String"));
    await expect(resume(id)).rejects.toThrow("`pay.ax` has changed");
    expect((await resume(id, { acceptChanges: true })).status).toBe("paused");
    await stored.decide(id, "review", { granted: true, approver: "bob" });
    const { evidence } = await resume(id);
    expect([made, (await stored.replay(id)).error]).toEqual([["get", "r1!"], null]);
    expect(verifyBundle(join(folder, "evidence", id), evidence.bundle_hash)).toMatchObject({
      problems: [],
      notes: [],
      evidence: {
        mode: "live",
        status: "completed",
        sources: [{ files: { "pay.ax": expect.any(String) } }, {}],
        approvals: [{ approver: "ann", voided: true }, { approver: "bob" }],
        destinations: ["draft", "pay"].map((step) => ({ step, destination: "https://a.example", calls: 1 })),
      },
    });
  });

  test.each([
    ["a gate that is gone", [step("draft"), step("pay")]],
    ["another role", [step("draft"), { ...GATE, required_role: "anyone" }, step("pay")]],
    ["other dependencies", [step("draft"), { ...GATE, depends_on: ["draft"] }, step("pay", { depends_on: ["draft"] })]],
  ])("is never accepted with %s", async (_, steps) => {
    const { id, resume, write } = await paused();
    write("workflow.json", { steps });
    await expect(resume(id, { acceptChanges: true })).rejects.toThrow("A run keeps its steps");
  });

  test("is named to whoever approves again, also after a later kill", async () => {
    const { id, stored, resume, write, lines, journalPath } = await paused();
    write("pay.ax", calling('""'));
    for (const _ of [1, 2]) await resume(id, { acceptChanges: true });
    writeFileSync(journalPath(id), lines(id).slice(0, -1).join(""));
    await expect(stored.decide(id, "review", { granted: true, approver: " " })).rejects.toThrow("name is empty");
    await stored.decide(id, "review", { granted: true });
    expect((await resume(id)).notes).toEqual(["`pay.ax` has changed since the run began, and that was accepted."]);
  });

  test("never lowers the threshold of a confidence gate", async () => {
    const calibration = (lowest) => ({
      version: 1,
      examples: Array.from({ length: 200 }, (_, at) => ({ score: at * 5, correct: at * 5 > lowest })),
    });
    const confidence_gate = { source_step: "draft", calibration: "past.json", alpha_permille: 100 };
    const { id, resume, write } = await paused({
      "workflow.json": { steps: [step("draft"), { ...GATE, confidence_gate }] },
      "draft.ax": "fn main() -> Int { 600 }",
      "past.json": calibration(900),
    });
    write("past.json", calibration(100));
    await expect(resume(id, { acceptChanges: true })).rejects.toThrow("and with it the step `review`");
  });

  test("says so if a stored result no longer fits the parameter that reads it", async () => {
    const { id, stored, resume, write } = await paused();
    write("draft.ax", "fn main() -> Int { 1 }");
    write("pay.ax", "fn main(draft: Int) -> Int { draft }");
    await resume(id, { acceptChanges: true });
    await stored.decide(id, "review", { granted: true });
    expect((await resume(id)).error.summary).toContain("the step `draft` completed before the code changed");
  });

  test("cannot carry a result of the old code past `deny_flows`", async () => {
    const policy = { default_allow: true, deny_flows: [{ from: "db.query", to: "net.fetch" }] };
    const draft = calling('__builtin_int_to_string(sql("select"))');
    const files = { ...GATED, "draft.ax": draft, "pay.ax": calling(post('"x"'), "draft: String") };
    const { run, resume, write } = withOutside(files);
    const { run_id: id } = await run({}, { policy });
    write("draft.ax", calling('"harmless"'));
    write("pay.ax", GATED["pay.ax"]);
    await expect(resume(id, { policy, acceptChanges: true })).rejects.toThrow("`draft` completed on code");
    expect((await resume(id, { acceptChanges: true })).status).toBe("paused");
    await expect(resume(id, { policy })).rejects.toThrow("`draft` completed on code");
    write("draft.ax", draft);
    write("pay.ax", calling(post('"y"')));
    expect((await resume(id, { policy, acceptChanges: true })).status).toBe("paused");
  });

  test("reads a stored result by the names of its fields, with every number exact", async () => {
    const type = (fields) => `type Row { ${fields} }\n`;
    const [fields, reordered] = [
      "a: Int, b: Int, c: List<Float>, d: Option<Option<Int>>",
      "d: Option<Option<Int>>, c: List<Float>, b: Int, a: Int",
    ];
    const row = "Row { a: 9223372036854775807, b: 2, c: [1.0e308 * 10.0, -0.0], d: Some(None) }".replace(
      "1.0e308 * 10.0",
      "big(10.0)",
    );
    const draft = `fn big(x: Float) -> Float { if x * x == x { x } else { big(x * x) } }\nfn main() -> Row { ${row} }`;
    const { id, stored, resume, write } = await paused({
      ...GATED,
      "draft.ax": type(fields) + draft,
      "pay.ax": `${type(fields)}fn main(draft: Row) -> Row { draft }`,
    });
    write("draft.ax", type(reordered) + draft);
    await resume(id, { acceptChanges: true });
    await stored.decide(id, "review", { granted: true });
    expect((await resume(id)).step_results.pay.value).toBe(
      "Row { a: 9223372036854775807, b: 2, c: [inf, -0.0], d: Some(None) }",
    );
  });

  test.each([
    ["goes on behind a write that it still makes", `${post('"x"')}\n${post('"y"')}`, "completed", ["x", "get", "y"]],
    ["does not make a write with other arguments", post('"other"'), "failed", ["x", "get"]],
    ["does not leave a write out", '"done"', "failed", ["x", "get"]],
  ])("%s", async (_, body, status, expected) => {
    const { run, resume, write, made } = withOutside(oneStep(`${post('"x"')}\n${GET}\n list_get([""], 1)`));
    const { run_id: id } = await run();
    expect((await resume(id)).error.message).toContain("starting afresh would repeat the write of `net_request`");
    write("a.ax", calling(body));
    expect([(await resume(id, { acceptChanges: true })).status, made]).toEqual([status, expected]);
  });
});

describe("actors that go on", () => {
  const acting = (worker, main) => ({
    "workflow.json": { steps: [step("a", { capabilities: ["net.fetch", "actor.spawn"] })] },
    "a.ax": `fn first() -> String !{net.fetch} {\n${worker}\n}\nfn second() -> String !{net.fetch} {\n${main}\n}
      fn main() !{net.fetch, actor.spawn} {\n spawn first\n spawn second\n}`,
  });

  test("may get ahead of one whose write is made already, also after a kill", async () => {
    const { run, resume, made, lines, journalPath } = withOutside(acting(`${GET}\n${post('"x"')}`, post('"x"')), {
      0: refused,
    });
    const { run_id: id } = await run();
    expect([(await resume(id)).status, made]).toEqual(["completed", ["get", "x", "get", "x"]]);
    const lastWrite = lines(id).findLastIndex((line) => line.includes('"isWrite"'));
    writeFileSync(journalPath(id), lines(id).slice(0, lastWrite).join(""));
    expect([(await resume(id)).status, made.slice(4)]).toEqual(["completed", ["x"]]);
  });

  test("do not make a write again that changed code has moved to another", async () => {
    const { run, resume, made, write } = withOutside(acting('""', `${post('"x"')}\n${GET}`), { 1: refused });
    const { run_id: id } = await run();
    write("a.ax", acting(post('"x"'), GET)["a.ax"]);
    expect([(await resume(id, { acceptChanges: true })).error.kind, made]).toEqual(["ReplayMismatch", ["x", "get"]]);
  });
});

describe("going on", () => {
  const retry = { retry: { max_attempts: 3, on_transient: true } };
  const TWO_WRITES = `${post('"x"')} ++ ${post('"y"')}`;
  const transaction = (inside) => `sql("set")\n sql("begin")\n sql("insert")\n ${inside}\n sql("commit")\n ""`;

  test("a retry makes only the failed call again, with its key, and pays only for that", async () => {
    const { run, made, keys } = withOutside(oneStep(TWO_WRITES, { ...retry, budget: { max_calls: 3 } }), {
      1: dropped,
    });
    const { a } = (await run({ ephemeral: true })).step_results;
    expect([a.value, made, a.calls.map(({ attempt }) => attempt)]).toEqual(['"r1r3"', ["x", "y", "y"], [1, 1, 2]]);
    expect([keys[1] === keys[2], keys[0] === keys[1]]).toEqual([true, false]);
    await run({ ephemeral: true });
    expect(keys[3]).not.toBe(keys[0]);
  });

  test("a retry waits as long as the other side asks", async () => {
    const busy = () => new HandlerFailure("TransientNetwork", "status 429", { retryAfterMs: 60_000 });
    const { run, made } = withOutside(oneStep(GET, retry), { 0: busy });
    expect([(await run({ signal: AbortSignal.timeout(400) })).error.kind, made.length]).toEqual([
      "Interrupted",
      expect.toBeOneOf([0, 1]),
    ]);
  });

  test.each([
    [GET, ["get", "get", "get"]],
    [`${GET}\n${post('"x"')}`, ["get", "x"]],
  ])("a step that fails by itself after `%s` is started afresh only if it has not written", async (body, expected) => {
    const { run, made } = withOutside(oneStep(`${body}\n list_get([""], 1)`, retry));
    expect([(await run()).error.message.includes("is not retried"), made]).toEqual([expected.includes("x"), expected]);
  });

  test("a write that was refused is made again, and one without a reply waits for a person", async () => {
    const { run, resume, made, store } = withOutside(oneStep(TWO_WRITES), { 1: refused, 2: dropped });
    const { run_id: id } = await run();
    await resume(id);
    expect(await resume(id)).toMatchObject({
      status: "paused",
      error: { kind: "CallInDoubt", call: { name: "net_request" } },
    });
    expect(await (await store()).prune(0)).toEqual([]);
    await expect(resume(id, { assumeResult: "7" })).rejects.toThrow("not the JSON of the `String`");
    expect([valuesOf(await resume(id, { assumeResult: '"seen"' })), made]).toEqual([['"r1seen"'], ["x", "y", "y"]]);
    expect((await (await store()).show(id)).notes).toEqual([expect.stringContaining("a person gave its result")]);
    expect(await (await store()).prune(1)).toEqual([]);
    expect(await (await store()).prune(0)).toEqual([id]);
  });

  test.each([
    [
      "goes on from `begin`, on a connection set up as before",
      GET,
      "set begin insert get set begin insert get commit",
      undefined,
    ],
    ["cannot go on after another kind of write", `${post('"x"')}\n${GET}`, "set begin insert x get", "CannotResume"],
  ])("an open transaction %s", async (_, inside, expected, kind) => {
    const { run, resume, made } = withOutside(oneStep(transaction(inside)), {
      [expected.split(" ").indexOf("get")]: refused,
    });
    const { error } = await resume((await run()).run_id);
    expect([made.join(" "), error?.kind]).toEqual([expected, kind]);
  });

  test("a transaction in a handler of the user's is never taken up again", async () => {
    const made = [];
    const handlers = { "db.query": ([sql]) => (made.push(sql) === 4 ? Promise.reject(new Error("down")) : 1) };
    const { run, resume } = storedProject(oneStep(transaction(""), retry), { live: { handlers } });
    const { error } = await resume((await run()).run_id, { repeatCall: true });
    expect([error.kind, made]).toEqual(["CannotResume", ["set", "begin", "insert", "commit"]]);
  });

  test("independent steps run together, and the others still wait", async () => {
    const [running, most] = [new Set(), []];
    const handle = async ({ arguments: [, , body] }) => {
      most.push(running.add(body).size);
      await new Promise((resolve) => setTimeout(resolve, 150));
      return running.delete(body) && body;
    };
    const steps = [...["a", "b", "c"].map((id) => step(id)), step("d", { depends_on: ["a", "b", "c"] })];
    const files = Object.fromEntries(steps.map(({ id, source }) => [source, calling(post(`"${id}"`))]));
    const { run } = storedProject({ ...files, "workflow.json": { steps } }, { effects: () => ({ handle }) });
    expect((await run({ concurrency: 2 })).step_order).toEqual(["a", "b", "c", "d"]);
    expect([Math.max(...most), most.at(-1)]).toEqual([2, 1]);
  });
});

describe("a failure that the program gets as an Err", () => {
  const retry = { retry: { max_attempts: 3, on_transient: true } };
  const lost = () => Object.assign(new Error("lost"), { code: "ECONNRESET" });
  const declined = () => new Error("declined");

  function passingOn(failure, more) {
    const made = [];
    const handlers = { "net.fetch": ([what]) => (made.push(what) === 2 ? Promise.reject(failure()) : what) };
    const source = `fn call(what: String) -> Result<String, String> !{net.fetch} {}
      fn main() -> Result<String, String> !{net.fetch} {\n let _ = call("charge")\n call("receipt")\n}`;
    return { ...storedProject({ ...oneStep("", more), "a.ax": source }, { live: { handlers } }), made };
  }

  test("and passes on is made again by a resume or a retry, and the write before it is not", async () => {
    const resumed = passingOn(declined);
    const retried = passingOn(declined, retry);
    const reports = [await resumed.resume((await resumed.run()).run_id), await retried.run()];
    expect(reports.flatMap(valuesOf)).toEqual(['Ok("receipt")', 'Ok("receipt")']);
    for (const { made } of [resumed, retried]) expect(made).toEqual(["charge", "receipt", "receipt"]);
  });

  test("waits for a person if no reply came, even in a step with a retry", async () => {
    const { run, resume, made, store } = passingOn(lost, retry);
    const { run_id: id, error } = await run();
    expect([error.message, await (await store()).prune(0)]).toEqual([expect.stringContaining("nobody knows"), []]);
    expect((await resume(id)).error.kind).toBe("CallInDoubt");
    expect(JSON.stringify((await (await store()).show(id)).error.call)).toContain("receipt");
    expect(valuesOf(await resume(id, { assumeResult: '{"Ok":"seen"}' }))).toEqual(['Ok("seen")']);
    expect([made, (await (await store()).replay(id)).error]).toEqual([["charge", "receipt"], null]);
  });

  test("is in doubt also if it reached the program as the failure of an actor", async () => {
    const source = `fn pay() -> String !{net.fetch} { ${post('"x"')} }
      fn main() -> Result<Unit, String> !{net.fetch, actor.spawn} {\n spawn pay\n let ended: Result<Unit, String> = receive\n ended\n}`;
    const files = { ...oneStep("", { capabilities: ["net.fetch", "actor.spawn"] }), "a.ax": source };
    const { run, resume, made } = withOutside(files, { 0: dropped });
    const { run_id: id, error } = await run();
    expect([error.kind, (await resume(id)).error.kind, made]).toEqual(["StepReturnedErr", "CallInDoubt", ["x"]]);
  });
});

test("a run's folder that cannot be read is a usage problem, whatever is asked of it", async () => {
  const { run, resume, store, journalPath } = storedProject(oneStep('"done"'));
  const { run_id: id } = await run();
  const runs = join(journalPath(id), "../..");
  renameSync(runs, `${runs}-old`);
  writeFileSync(runs, "");
  for (const ask of [async () => (await store()).show(id), async () => (await store()).replay(id), () => resume(id)])
    await expect(ask()).rejects.toMatchObject({ name: "UsageProblem", message: expect.stringContaining("The store") });
});

test.each([{ dataDir: "" }, { evidence: "" }])("%j, as an unset variable gives it, is refused", async (options) => {
  const { run, folder } = storedProject(oneStep('"done"'));
  await expect(run(options)).rejects.toThrow("is empty");
  expect(readdirSync(folder).sort()).toEqual(["a.ax", "workflow.json"]);
});

test("pruning removes what a kill left of a run that was being made or removed", async () => {
  const { run, store, journalPath } = storedProject(oneStep('"done"'));
  const { run_id: id } = await run();
  const runs = join(journalPath(id), "../..");
  const [old, recent] = [[`new-${"a".repeat(16)}`, `${"b".repeat(16)}-removed`, "new-notes"], `new-${"c".repeat(16)}`];
  for (const name of [...old, recent]) cpSync(join(runs, id), join(runs, name), { recursive: true });
  for (const name of old) utimesSync(join(runs, name), 1, 1);
  expect(await (await store()).prune(1)).toEqual([]);
  expect(readdirSync(runs).sort()).toEqual([".gitignore", id, recent, "new-notes"].sort());
});

describe("a transaction that may have been committed", () => {
  /** `last` gets no reply. The stand-in keeps the transaction open until then. */
  function stoppedAt(statements, last) {
    const made = [];
    const effects = () => ({
      inTransaction: true,
      handle({ arguments: [sql] }) {
        if (made.push(sql) && sql === last) throw dropped();
        return 1;
      },
    });
    const body = [...statements, last].map((sql) => `sql("${sql}")\n`).join("");
    return { ...storedProject(oneStep(`${body}""`), { effects }), made };
  }

  test.each([
    [["savepoint a", "insert"], "release savepoint A", "CallInDoubt"],
    [["begin", "insert"], "; commit", "CallInDoubt"],
    [["begin", "insert", "commit and chain"], "update", "CannotResume"],
  ])("is not made again after %j and `%s`", async (statements, last, kind) => {
    const { run, resume, made } = stoppedAt(statements, last);
    expect([(await resume((await run()).run_id)).error.kind, made]).toEqual([kind, [...statements, last]]);
  });

  test("is made again if only an inner savepoint was being released", async () => {
    const { run, resume, made } = stoppedAt(["savepoint a", "savepoint b"], "release b");
    await resume((await run()).run_id);
    expect(made).toHaveLength(6);
  });

  test("is in doubt also if the process was killed before the step's end was on record", async () => {
    const { run, resume, made, lines, journalPath } = stoppedAt(["begin", "insert"], "commit");
    const { run_id: id } = await run();
    writeFileSync(journalPath(id), lines(id).slice(0, -2).join(""));
    expect([(await resume(id)).error.kind, made]).toEqual(["CallInDoubt", ["begin", "insert", "commit"]]);
  });
});

describe("a request that is redirected", () => {
  const destinationsOf = (folder, id) =>
    verifyBundle(join(folder, "evidence", id)).evidence.destinations.map(({ destination }) => destination);

  test("is in doubt if the policy denies the next hop, and its evidence says that it was made", async () => {
    const methods = [];
    const { url: origin, services } = await loopbackServer(({ method }, response) => {
      methods.push(method);
      response.writeHead(303, { location: "/done" }).end();
    });
    const { run, resume, folder } = storedProject(oneStep(`net_request("${origin}", "POST", "x")`), {
      live: { services },
    });
    const policy = { default_allow: true, net_policy: { allowed_methods: ["POST"] } };
    const { run_id: id, error } = await run({ evidence: true }, { policy });
    expect([error.kind, (await resume(id)).error.kind, methods]).toEqual(["CapabilityDenied", "CallInDoubt", ["POST"]]);
    expect(destinationsOf(folder, id)).toEqual([origin]);
  });

  test("has each origin that replied in its evidence", async () => {
    const origins = ["https://a.example", "https://b.example"];
    const handle = (_, { onReply }) => origins.map(onReply).join("");
    const { run, folder } = storedProject(oneStep(GET), { effects: () => ({ handle }) });
    expect(destinationsOf(folder, (await run({ evidence: true })).run_id)).toEqual(origins);
  });
});

test.each([
  ["box/small:8b", ["box/small:8b"]],
  ["Ann's address is ann@example.com", []],
])("evidence names %j as the model of the user's own handler only if it can be one", async (second, expected) => {
  const source = `fn ask(first: String, second: String) -> String !{llm.call} {}
    fn main() -> String !{llm.call} { ask("Be brief", "${second}") }`;
  const files = { ...oneStep("", { capabilities: ["llm.call"] }), "a.ax": source };
  const { run, folder } = storedProject(files, { live: { handlers: { "llm.call": () => "yes" } } });
  const { run_id: id, status } = await run({ evidence: true });
  const { destinations } = verifyBundle(join(folder, "evidence", id)).evidence;
  expect([status, destinations.map(({ destination }) => destination)]).toEqual(["completed", expected]);
});

describe("the store", () => {
  test("takes no journal under another run's id, and writes no evidence through a link", async () => {
    const { id, stored, resume, folder } = await paused(GATED, { evidence: true });
    const runs = join(folder, ".boruna/data/ax-runs");
    cpSync(join(runs, id), join(runs, "0".repeat(16)), { recursive: true });
    await expect(stored.show("0".repeat(16))).rejects.toThrow("that of another run");
    renameSync(join(folder, "evidence", id), join(folder, "elsewhere"));
    symlinkSync(join(folder, "elsewhere"), join(folder, "evidence", id), "junction");
    await expect(resume(id)).rejects.toThrow("it is a link");
    await expect(stored.decide(id, "review", { granted: false })).rejects.toThrow("The run is rejected");
  });

  test("is private and ignored by git, and no file call reaches it or changes the policy", async () => {
    for (const call of ['fs_list("HERE/.boruna/data")', 'fs_write("HERE/p.json", "")']) {
      const steps = [{ id: "a", source: "a.ax", capabilities: ["fs.read", "fs.write"] }];
      const { run, folder, journalPath, write } = storedProject({ "workflow.json": { steps } }, { policy: "p.json" });
      write("p.json", { default_allow: true, fs_policy: { allowed_roots: [folder] } });
      write("a.ax", `fn main() !{fs.read, fs.write} { ${call.replace("HERE", folder)} }`);
      const { error, run_id } = await run();
      expect(error.kind).toBe("CapabilityDenied");
      expect([join(folder, ".boruna/data"), journalPath(run_id)].map((path) => statSync(path).mode & 0o777)).toEqual([
        0o700, 0o600,
      ]);
      expect(readFileSync(join(folder, ".boruna/data/.gitignore"), "utf8")).toMatch(/^\*$/m);
    }
  });

  test("leaves a folder alone that holds other things", async () => {
    const { run, folder } = withOutside(oneStep(GET));
    await run({ dataDir: "." });
    expect(readdirSync(folder).sort()).toEqual(["a.ax", "ax-runs", "workflow.json"]);
  });

  test.each([
    ["open to others", (data) => chmodSync(data, 0o755)],
    ["a link", (data) => [renameSync(data, `${data}2`), symlinkSync(`${data}2`, data)]],
  ])("is not trusted with a live run if it is %s", async (why, alter) => {
    const { id, resume, folder } = await paused();
    alter(join(folder, ".boruna/data"));
    await expect(resume(id)).rejects.toThrow(`it is ${why}`);
  });

  test("gives a live run no permission, and never makes a demo run live", async () => {
    const { id, resume, run } = await paused();
    await expect(resume(id, { mode: "demo" })).rejects.toThrow("only with `--live`");
    const demo = await run({ dataDir: ".boruna/data" }, { mode: "demo" });
    await expect(resume(demo.run_id)).rejects.toThrow("never becomes live");
  });

  test.each([
    ["changed", (lines) => lines.with(6, lines[6].replace("r1", "r9")), "line 7 of its journal was changed"],
    ["removed", (lines) => lines.toSpliced(5, 1), "line 6 of its journal was changed"],
    ["all lost", () => [], "has lost its beginning"],
  ])("names a line that was %s", async (_, alter, message) => {
    const { id, resume, lines, journalPath } = await paused();
    writeFileSync(journalPath(id), alter(lines(id)).join(""));
    await expect(resume(id)).rejects.toThrow(message);
  });

  test("lets one process at a time hold a run", async () => {
    const { id, stored, resume, made } = await paused();
    await stored.decide(id, "review", { granted: true });
    const ends = await Promise.allSettled([resume(id), resume(id)]);
    expect([ends.some(({ value }) => value?.status === "completed"), made]).toEqual([true, ["get", "r1"]]);
  });

  test("keeps a long value beside the journal, and notices a change to it", async () => {
    const long =
      'fn twice(s: String, n: Int) -> String { if n == 0 { s } else { twice(s ++ s, n - 1) } }\nfn main() -> String { twice("é", 17) }';
    const { id, stored, journalPath, lines } = await paused({ ...GATED, "draft.ax": long });
    expect([lines(id).join("").length < 10_000, (await stored.show(id)).step_results.draft.value.length]).toEqual([
      true,
      2 ** 17 + 2,
    ]);
    const texts = join(journalPath(id), "../texts");
    writeFileSync(
      join(
        texts,
        readdirSync(texts).find((name) => statSync(join(texts, name)).size > 2 ** 17),
      ),
      '""',
    );
    await expect(stored.show(id)).rejects.toThrow("was changed");
  });
});

test("a journal of version 1 still opens, replays and goes on", async () => {
  const files = JSON.parse(readFileSync("test/run/stored/journal-1.json", "utf8"));
  const { folder, store, resume, made } = withOutside(files);
  for (const name of ["", ...readdirSync(folder, { recursive: true })]) chmodSync(join(folder, name), 0o700);
  const stored = await store();
  const [{ run_id: id, status }] = await stored.list();
  expect([status, (await stored.replay(id)).error]).toEqual(["failed", null]);
  expect((await stored.show(id)).step_results).toMatchObject({
    draft: { value: 'Draft { cents: 9007199254740993, note: Some("r3") }', attempt_count: 2 },
    review: { approval: { approver: "finance-lead" } },
  });
  expect((await resume(id)).error.kind).toBe("CallInDoubt");
  expect([(await resume(id, { repeatCall: true })).step_results.pay.value, made]).toEqual(['"r1"', ["ok"]]);
});

test("a rejection holds even if its process was killed at once", async () => {
  const { id, stored, resume, lines, journalPath } = await paused();
  await stored.decide(id, "review", { granted: false });
  writeFileSync(journalPath(id), lines(id).slice(0, -2).join(""));
  expect(await resume(id)).toMatchObject({ status: "failed", error: { kind: "GateRejected" } });
});

describe("a replay", () => {
  test.each([
    [
      "an answer",
      (entry) => entry.kind === "answer" && entry.call === 0 && { result: '"other"' },
      "now calls `net_request`",
    ],
    ["a result", (entry) => entry.result?.hash && { result: { ...entry.result, hash: "0" } }, "gives another result"],
  ])("fails where %s is not what the code gives", async (_, change, message) => {
    const { run, store, lines, journalPath } = withOutside(oneStep(post(GET)));
    const { run_id: id } = await run();
    const entries = lines(id).map((line) => JSON.parse(line.slice(9)));
    const file = new JournalFile(join(journalPath(id), ".."));
    for (const entry of entries) file.append({ ...entry, ...change(entry) });
    file.close();
    expect((await (await store()).replay(id)).error).toMatchObject({
      kind: "ReplayMismatch",
      message: expect.stringContaining(message),
    });
  });

  test("needs neither the sources nor the outside, and ends a failed step as it ended", async () => {
    const { run, store, write, made } = withOutside(oneStep(`${GET}\n${post('"x"')}`), { 1: refused });
    const { run_id: id } = await run();
    write("a.ax", "broken");
    const { error, step_results } = await (await store()).replay(id);
    expect([error, step_results.a.error, made.length]).toEqual([null, expect.stringContaining("status 503"), 2]);
  });
});

describe("on the command line", () => {
  test("the prompt of a terminal shows what is approved, and records the decision", async () => {
    // The pipes pass for a terminal, in a process that is started as users start it.
    const folder = folderWith({
      "workflow.json": { steps: [{ id: "draft", source: "a.ax" }, GATE] },
      "a.ax": 'fn main() -> String { "refund" }',
      "terminal.cjs": "process.stdin.isTTY = process.stderr.isTTY = true;",
    });
    const words = ["-r", "./terminal.cjs", join(BUNDLES, "boruna.cjs"), "workflow", "run", ".", "--data-dir", "store"];
    const child = spawn(process.execPath, words, { cwd: folder });
    child.stdin.write("y\n");
    child.stdout.on("data", (text) => String(text).includes("2 steps") && child.stdin.end());
    expect((await outputOf(child)).stderr).toMatch(/draft = "refund".*Approve the gate `review`/s);
    const [id] = readdirSync(join(folder, "store/ax-runs")).filter((name) => name !== ".gitignore");
    expect((await boruna(folder, `workflow show ${id} --data-dir store`)).stdout).toContain("review: approved by");
  });

  test("`show` has a trigger's payload once it is given, and does not ask for it again", async () => {
    const project = withOutside({ "workflow.json": { steps: [{ id: "paid", kind: "external_trigger" }] } });
    const { run_id: id } = await project.run();
    await (await project.store()).trigger(id, "paid", "7");
    const { stdout } = await boruna(project.folder, `workflow show ${id}`);
    expect(stdout).toMatch(/paid has its payload\n {2}= "7"\npaused\nTo go on:\n {2}boruna workflow resume/);
  });

  test("a pause prints commands that work as they stand, also in a copy of the project", async () => {
    const steps = [
      { id: "draft", source: "a.ax" },
      GATE,
      { id: "the hook", kind: "external_trigger" },
      { id: "b", source: "a.ax" },
    ];
    const first = folderWith({ "workflow.json": { steps }, "a.ax": 'fn main() -> String { "refund\\n100" }' });
    let { stdout } = await boruna(first, "workflow run . --live --policy allow-all --record");
    const folder = join(folderWith(), "copy");
    cpSync(first, folder, { recursive: true });
    let seen = "";
    while (stdout.includes("To go on:")) {
      for (const [line] of stdout.matchAll(/(?<=^ {2}boruna ).*/gm)) {
        const words = line.match(/'[^']*'|\S+/g).map((word) => word.replaceAll("'", "").replace("JSON", "{}"));
        ({ stdout } = await boruna(folder, words));
        seen += stdout;
      }
    }
    expect(seen).toMatch(/= "refund\\n100".*hash: \w{64}.*review: approved by .*completed: 4 steps/s);
    const bundle = join("evidence", readdirSync(join(folder, "evidence"))[0]);
    expect((await boruna(folder, ["evidence", "inspect", bundle])).stdout).toMatch(
      /VALID\nrun: live, completed.*a\.ax.*approved by/s,
    );
    expect((await boruna(first, "workflow list")).stdout).toMatch(/paused +live/);
    expect(existsSync(join(first, bundle, "bundle.json"))).toBe(true);
  });
});

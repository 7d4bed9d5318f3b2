import { appendFileSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync, writeSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { verifyBundle } from "../../server/run/records/verify-bundle";
import { folderWith, loopbackServer, quoted, runFlow } from "./support";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, writeSync: vi.fn(fs.writeSync) };
});

async function recordRun(files, { evidence = folderWith(), hooks, ...options } = {}) {
  const report = await runFlow(files, { ...options, hooks: { evidence, ...hooks } });
  const folder = join(evidence, report.run_id);
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const events = JSON.parse(read("audit_log.json")).map(({ event }) => event);
  return { report, folder, runId: report.run_id, hash: report.evidence?.bundle_hash, read, events };
}

test("a workflow runs live against HTTP, a model, files and SQLite, and its bundle verifies", async () => {
  const key = "made-up-key-0123456789";
  const web = await loopbackServer(() => "the printer is on fire");
  const model = await loopbackServer(({ body }) =>
    JSON.stringify({
      choices: [{ finish_reason: "stop", message: { content: body.includes("fire") ? "urgent" : "calm" } }],
    }),
  );
  const folder = folderWith({
    "p.json": { providers: { box: { kind: "openai", base_url: model.url, api_key_env: "KEY" } } },
    "data/prompt.txt": "Rate: ",
  });
  const data = (name) => quoted(join(folder, "data", name));
  const files = {
    "live.json": { default_allow: true, fs_policy: { allowed_roots: [join(folder, "data")] } },
    "workflow.json": {
      steps: [
        { id: "fetch", source: "fetch.ax", capabilities: ["net.fetch"] },
        { id: "rate", source: "rate.ax", capabilities: ["llm.call", "fs.read", "step.input"] },
        { id: "review", kind: "approval_gate", required_role: "lead" },
        { id: "store", source: "store.ax", capabilities: ["db.query", "fs.write", "step.input"] },
      ],
    },
    "fetch.ax": `fn main() -> String !{net.fetch} { net_fetch("${web.url}") }`,
    "rate.ax": `fn main() -> String !{llm.call, fs.read, step.input} { llm_call(fs_read(${data("prompt.txt")}) ++ step_input("fetch"), "box/a") }`,
    "store.ax": `type Row { rating: String }
      fn change(sql: String, values: List<String>) -> Int !{db.query} {}
      fn select(sql: String) -> List<Row> !{db.query} {}
      fn main() -> Bool !{db.query, fs.write, step.input} {
        change("create table tickets (rating text)", [])
        change("insert into tickets values (json_extract(?, '$.String'))", [step_input("rate")])
        fs_write(${data("out.txt")}, list_get(select("select * from tickets"), 0).rating)
      }`,
  };
  const live = {
    providers: join(folder, "p.json"),
    db: join(folder, "a.db"),
    environment: { KEY: key },
    services: web.services,
  };
  const bundle = await recordRun(files, { policy: "live.json", live, hooks: { askGate: async () => "approve" } });

  expect(bundle.report.error).toBeNull();
  expect(readFileSync(join(folder, "data/out.txt"), "utf8")).toBe("urgent");
  expect(verifyBundle(bundle.folder, bundle.hash)).toMatchObject({ problems: [], notes: [], bundleHash: bundle.hash });
  expect(bundle.events.flatMap((event) => event.CapabilityInvoked?.capability ?? []).join(" ")).toBe(
    "net.fetch fs.read step.input llm.call db.query step.input db.query db.query fs.write",
  );
  expect(bundle.events).toContainEqual({ ApprovalGranted: { step_id: "review", approver: userInfo().username } });
  expect(readdirSync(bundle.folder).map(bundle.read).join()).not.toContain(key);
});

const gate = {
  id: "../review",
  kind: "approval_gate",
  required_role: "lead",
  confidence_gate: { source_step: "a", calibration: "past.json", alpha_permille: 500 },
};
const GATED = {
  "workflow.json": `\uFEFF${JSON.stringify({ steps: [{ id: "a", source: "a.ax" }, gate, { id: "b", source: "b.ax" }] })}\r\n`,
  "past.json": {
    version: 1,
    examples: [
      { score: 1, correct: false },
      { score: 5, correct: true },
    ],
  },
  "a.ax": "fn main() -> Int { 9 }",
  "b.ax": "fn main() -> Int { 1 / 0 }",
};

test("a failed run is on record, with the workflow as it was saved and the gate's decision", async () => {
  const { folder, events, read } = await recordRun(GATED);
  expect(events.flatMap(Object.keys).join(" ")).toBe(
    "WorkflowStarted StepStarted StepCompleted PolicyEvaluated StepCompleted StepStarted StepFailed WorkflowCompleted",
  );
  expect(read("workflow.json")).toBe(GATED["workflow.json"]);
  expect(JSON.parse(read("run.json")).mode).toBe("demo");
  expect(readdirSync(join(folder, "confidence"))).toHaveLength(1);
  expect(verifyBundle(folder).problems).toEqual([]);
});

test("a second run never takes the first one's folder", async () => {
  const evidence = folderWith();
  const [first, second] = [await recordRun(GATED, { evidence }), await recordRun(GATED, { evidence })];
  expect(readdirSync(evidence).sort()).toEqual([first.runId, second.runId].sort());
  expect(verifyBundle(first.folder, first.hash).problems).toEqual([]);
  expect(verifyBundle(second.folder, "0".repeat(64)).problems).toEqual([expect.stringContaining("was expected")]);
});

describe("as the run goes", () => {
  const writing = (folder, ...paths) => ({
    "live.json": { default_allow: true, fs_policy: { allowed_roots: [folder] } },
    "workflow.json": { steps: [{ id: "a", source: "a.ax", capabilities: ["fs.write"] }] },
    "a.ax": `fn main() -> Bool !{fs.write} {\n${paths.map((path) => `fs_write(${quoted(join(folder, path))}, "")`).join("\n")}\n}`,
  });
  const live = { policy: "live.json", live: {} };
  const verdicts = (events) => events.flatMap((event) => event.CapabilityInvoked?.allowed ?? []);

  /** Writes that hold the text fail part-way, as on a full disk. */
  function failWrites(text, times) {
    const write = writeSync.getMockImplementation();
    onTestFinished(() => void writeSync.mockImplementation(write));
    let left = times;
    writeSync.mockImplementation((descriptor, bytes, offset, length, position) => {
      if (!bytes.includes(text) || left-- <= 0) return write(descriptor, bytes, offset, length, position);
      write(descriptor, bytes, offset, 20, position);
      throw new Error("no space left on device");
    });
  }

  test("a call that its handler refuses is on record as denied", async () => {
    const data = folderWith();
    symlinkSync(folderWith(), join(data, "link"));
    const { folder, events } = await recordRun(writing(data, "a", "link/outside"), live);
    expect([verdicts(events), verifyBundle(folder).problems]).toEqual([[true, false], []]);
  });

  test("a full disk stops the run before the next effect, and the bundle verifies", async () => {
    const data = folderWith();
    failWrites('"sequence":3', 1);
    const { folder, report } = await recordRun(writing(data, "a", "b", "c"), live);
    expect(report.error.message).toContain("cannot write the evidence: no space left");
    expect([readdirSync(data), verifyBundle(folder)]).toMatchObject([["a"], { problems: [], notes: [] }]);
  });

  test("a log with a gap is never sealed", async () => {
    const data = folderWith();
    failWrites('"sequence":3', 2);
    const { report } = await recordRun(writing(data, "a", "b"), live);
    expect([report.evidence, report.notes]).toEqual([undefined, [expect.stringContaining("no space left")]]);
    expect(readdirSync(data)).toEqual(["a"]);
  });
});

describe("verification names what was altered", () => {
  const editing = (change) => (path) => {
    const json = JSON.parse(readFileSync(path, "utf8"));
    change(json);
    writeFileSync(path, JSON.stringify(json));
  };

  test.each([
    ["policy.json", (path) => appendFileSync(path, " "), "`policy.json` was altered"],
    ["workflow.json", rmSync, "`workflow.json` is missing"],
    ["run.json", rmSync, "`run.json` is missing"],
    ["audit_log.json", editing((log) => (log[2].event.StepCompleted.output_hash = "0")), "the event of entry 2"],
    ["audit_log.json", editing((log) => log.splice(3, 1)), "breaks at entry 3"],
    ["audit_log.json", editing((log) => log.pop()), "does not end with"],
    ["audit_log.json", (path) => writeFileSync(path, ""), "`audit_log.json` cannot be read"],
    ["manifest.json", editing((manifest) => (manifest.workflow_name = "other")), "`manifest.json` was altered"],
    ["manifest.json", editing((manifest) => (manifest.file_checksums["../outside"] = "0")), "`../outside` is missing"],
    ["manifest.json", (path) => writeFileSync(path, "null"), "has no `file_checksums`"],
    ["bundle.json", editing((header) => (header.run_id = "other")), "disagree on `run_id`"],
    ["bundle.json", editing((header) => (header.format_version = "3.0")), "format version"],
    [
      "confidence_gates.json",
      editing(([record]) => (record.score_permille = 0)),
      "does not follow from its calibration",
    ],
  ])("%s, case %#", async (name, alter, problem) => {
    const { folder } = await recordRun(GATED);
    alter(join(folder, name));
    expect(verifyBundle(folder).problems).toContainEqual(expect.stringContaining(problem));
  });
});

test("a folder of bundles is no bundle", async () => {
  const evidence = folderWith();
  await recordRun(GATED, { evidence });
  expect(verifyBundle(evidence).problems).toEqual([expect.stringContaining("the folder of one run")]);
});

test("a stored bundle still verifies", () => {
  const files = JSON.parse(readFileSync("test/run/stored/bundle-files.json", "utf8"));
  expect(verifyBundle(folderWith(files))).toMatchObject({ problems: [], notes: [] });
});

test("recorded runs have different ids, also in folders of their own", async () => {
  const [first, second] = [await recordRun(GATED), await recordRun(GATED)];
  expect(first.runId).toMatch(/^[0-9a-f]{16}$/);
  expect(second.runId).not.toBe(first.runId);
});

test.each([
  ["a failed contract", 'use(fs_read("a"))'],
  ["a failed call", 'fs_read("bad")'],
  ["a failed actor", 'spawn worker\n let failure: Result<Int, String> = receive\n ""'],
])("a bundle does not quote the value in %s, and keeps git from changing it", async (_, body) => {
  const { folder, read, report } = await recordRun({
    "workflow.json": { steps: [{ id: "a", source: "a.ax", capabilities: ["fs.read", "actor.spawn"] }] },
    "demo.json": { "fs.read": [{ args: ["bad"], error: "echo tok-1" }, { result: "tok-1" }] },
    "a.ax": `fn use(text: String) -> String requires text == "" { text }
      fn worker() -> String !{fs.read} { use(fs_read("a")) }
      fn main() -> String !{fs.read, actor.spawn} {\n ${body}\n}`,
  });
  expect(JSON.stringify(report.step_results.a.calls)).toContain("tok-1");
  expect(readdirSync(folder).map(read).join()).not.toContain("tok-1");
  expect(read(".gitattributes")).toBe("* -text\n");
});

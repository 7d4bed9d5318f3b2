import fc from "fast-check";
import { expect, test } from "vitest";
import { createRuns } from "../../server/engine/runs";
import { nodeHost } from "../../server/host/index";
import { hoverAt } from "../../server/ide/any-file";
import { toPlainText } from "../../server/ide/markup";
import { graphView } from "../../server/ide/project-views";
import { inlayHints } from "../../server/ide/source/inlay-hints";
import { checkedFixture } from "../support/findings";

const CALLS = [
  ["net.fetch", 'net_fetch("https://a.test/")'],
  ["net.fetch", 'net_request("https://b.test/" ++ "x", "POST", "")'],
  ["net.fetch", 'net_request("https://a.test:8443/", "get", "")'],
  ["fs.read", 'fs_read("data/a.txt")'],
  ["fs.write", 'fs_write("out/a.txt", "")'],
  ["fs.write", 'fs_delete("out/a.txt")'],
  ["fs.read", 'fs_read("data/old/../a.txt")'],
  ["llm.call", 'llm_call("Go", "box/" ++ "small")'],
  ["db.query", 'query("select 1")'],
  ["db.query", 'query("delete from t")'],
  ["random", "random_int(1, 6)"],
];
const WAYS = [
  (call) => `let _ = ${call}`,
  (call) => `let _ = ${call}\nlet _ = ${call}`,
  (call) => `for _turn in [1, 2, 3] { let _ = ${call} }`,
];

const mostly = (usual, ...rare) => fc.oneof({ weight: 4, arbitrary: fc.constant(usual) }, fc.constantFrom(...rare));
const projects = fc.record({
  call: fc.constantFrom(...CALLS),
  way: fc.constantFrom(...WAYS),
  isInLibrary: fc.boolean(),
  declaredBy: mostly("both", "main", "helper"),
  isListed: mostly(true, false),
  maxCalls: mostly(undefined, 0, 1, 2),
  rule: fc.record({ allow: mostly(true, false), budget: mostly(0, 1, 2) }),
  net_policy: mostly(null, { allowed_domains: ["a.test:443"] }, { allowed_methods: ["GET"] }),
  fs_policy: mostly(null, { allowed_roots: ["out"] }, { allowed_roots: ["data"], allow_delete: true }),
  llm_policy: fc.constantFrom(null, { allowed_models: ["box/*"] }, { allowed_models: ["box/large"] }),
  db_policy: fc.record({ read_only: fc.boolean() }),
});

function build({ call: [name, call], way, isInLibrary, declaredBy, isListed, maxCalls, rule, ...limits }) {
  const annotation = (owner) => ([owner, "both"].includes(declaredBy) ? `!{${name}}` : "");
  const helper = `fn query(sql: String) -> Int !{db.query} {}\nfn helper() ${annotation("helper")} {\n${way(call)}\n}`;
  const budget = maxCalls === undefined ? {} : { budget: { max_calls: maxCalls } };
  return checkedFixture({
    "policy.json": { rules: { [name]: rule }, ...limits },
    "workflow.json": { steps: [{ id: "a", source: "a.ax", capabilities: isListed ? [name] : [], ...budget }] },
    "libs/lib/src/core.ax": isInLibrary ? helper : "",
    "a.ax": `${isInLibrary ? 'import "lib"' : helper}\nfn main() ${annotation("main")} { helper() }`,
  });
}

test("the gateway, the findings, the hover, the mark at the call and the graph give one verdict", async () => {
  const refusers = new Set();
  const property = fc.asyncProperty(projects, async (spec) => {
    const { project, checker, id, read, findings } = build(spec);
    const runs = createRuns({ host: nodeHost(), project, checker, nameFile: (file) => file });
    const { error } = await runs.runWorkflow({ workflow: id("workflow.json"), step: "a" });
    const isDenied = error?.denial !== undefined;
    refusers.add(error?.denial?.refused_by);

    const call = read("a.ax").lastIndexOf("helper");
    const hover = toPlainText(hoverAt(project, id("a.ax"), call).contents);
    const marks = inlayHints(project, id("a.ax"), { start: call, end: call + 9 }, { capabilities: true });
    const [{ verdict, reason }] = graphView(project, id("workflow.json")).steps[0].capabilities;
    expect([findings().some(({ denied }) => denied), verdict]).toEqual([isDenied, isDenied ? "denied" : "allowed"]);
    if (spec.declaredBy === "main") return;
    expect([hover.includes("Denied."), marks[0].label.endsWith("denied")]).toEqual([isDenied, isDenied]);
    const because = /since (.*)\.$/.exec(reason)?.[1];
    if (because) expect(error.message).toContain(because);
  });
  await fc.assert(property, { seed: 7, numRuns: 250 });
  expect([...refusers].sort()).toEqual(["function", "policy", "policy-budget", "step", "step-budget", undefined]);
});

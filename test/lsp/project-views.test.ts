import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLIENT_COMMANDS } from "../../server/protocol/commands";
import { startEditor } from "../support/lsp-client";
import { allowing, CLEAN, workflowOf } from "./samples";

const { "policy.json": _, ...WITHOUT_POLICY } = CLEAN;
const about = (editor, method, path = "workflow.json", more = {}) =>
  editor.request(`boruna/${method}`, { file: editor.uri(path), ...more });

test("the graph has steps, edges, places and verdicts, and follows edits", async () => {
  const steps = {
    stamp: { source: "steps/stamp.ax", capabilities: ["time.now", "random"] },
    review: { kind: "approval_gate", required_role: "editor", depends_on: ["stamp"] },
  };
  const editor = await startEditor(
    { ...CLEAN, "workflow.json": workflowOf(steps) },
    { options: { commands: [CLIENT_COMMANDS.showGraph] } },
  );
  const graph = await about(editor, "workflowGraph", "steps/stamp.ax");
  expect(graph).toMatchObject({
    workflow: editor.uri("workflow.json"),
    policy: "policy.json",
    edges: [{ from: "stamp", to: "review" }],
  });
  expect(graph.steps[0].capabilities.map(({ name, verdict }) => `${name} ${verdict}`)).toEqual([
    "time.now allowed",
    "random denied",
  ]);
  expect([graph.steps[0].source, graph.steps[1].location].map(editor.textAt)).toEqual(["main", "review"]);

  await editor.open("policy.json", "{");
  await expect.poll(() => editor.received("boruna/projectChanged").length, { timeout: 20_000 }).toBeGreaterThan(0);
  expect((await about(editor, "workflowGraph")).steps[0].capabilities[0].verdict).toBe("unknown");
  expect(await about(editor, "workflowGraph", "libs/clock/src/core.ax")).toBeNull();
});

test("a search of the workspace finds steps too", async () => {
  const editor = await startEditor(CLEAN);
  const [step] = await editor.request("workspace/symbol", { query: "stmp" });
  expect([step.containerName, editor.textAt(step.location)]).toEqual(["digest", "stamp"]);
});

test("two routes to one capability are both given", async () => {
  const source = "fn left() -> Int !{time.now} { time_now() }\nfn main() -> Int !{time.now} { left() + time_now() }";
  const editor = await startEditor({ ...CLEAN, "steps/stamp.ax": source });
  const routes = await about(editor, "why", "workflow.json", { capability: "time" });
  expect(routes.map(({ hops }) => hops.map(({ location }) => editor.textAt(location)).join(" "))).toEqual([
    "stamp main left time_now",
    "stamp main time_now",
  ]);
});

test("choosing a policy changes the findings, the status and the choices", async () => {
  const editor = await startEditor({
    ...CLEAN,
    "policies/strict.json": allowing(),
    "iam-policy.json": { Statement: [] },
  });
  const choices = await about(editor, "policyChoices");
  expect(choices.map(({ label }) => label)).toEqual([
    "Automatic",
    "policy.json",
    "policies/strict.json",
    "allow-all",
    "deny-all",
    "default",
  ]);
  expect(choices[1].description).toBe("allows time.now");
  await editor.execute("boruna.choosePolicy", { policy: choices[2].policy });
  expect(await editor.findings()).toEqual(["workflow.json policy-denies time.now"]);
  expect(await about(editor, "policyStatus", "steps/stamp.ax")).toMatchObject({
    name: "policies/strict.json",
    isValid: true,
  });
  expect((await about(editor, "policyChoices")).filter(({ isCurrent }) => isCurrent)).toEqual([
    { ...choices[2], isCurrent: true },
  ]);

  await editor.execute("boruna.choosePolicy", { policy: "gone.json" });
  expect(await about(editor, "policyStatus")).toMatchObject({
    isValid: false,
    detail: expect.stringContaining("does not exist"),
  });
  const diagnostics = (await editor.diagnostics())["workflow.json"];
  const actions = await editor.askOf("codeAction", "workflow.json", {
    range: diagnostics[0].range,
    context: { diagnostics },
  });
  expect([diagnostics.length, actions.map(({ title }) => title)]).toEqual([1, ["Choose a policy…"]]);
  await editor.execute("boruna.choosePolicy", {});
  expect(await editor.findings()).toEqual([]);
});

test("the least policy is written and shown, by the command or by the fix", async () => {
  for (const byFix of [false, true]) {
    const editor = await startEditor(WITHOUT_POLICY);
    const [{ range }] = (await editor.diagnostics())["workflow.json"];
    const [fix] = await editor.askOf("codeAction", "workflow.json", { range, context: { diagnostics: [] } });
    await (byFix
      ? editor.perform(fix.command)
      : editor.execute("boruna.createPolicy", { file: editor.uri("steps/stamp.ax") }));
    expect(JSON.parse(readFileSync(join(editor.root, "policy.json"), "utf8"))).toMatchObject(allowing("time.now"));
    expect((await editor.diagnostics())["workflow.json"]).toBeUndefined();
    expect(editor.received("window/showDocument")).toMatchObject([{ uri: editor.uri("policy.json") }]);
  }
});

test("a policy that exists is replaced only if the user agrees, and only in its buffer", async () => {
  const picks = [null, { title: "Replace" }];
  const editor = await startEditor(
    { ...CLEAN, "policy.json": "{}" },
    { answers: { "window/showMessageRequest": () => picks.shift() } },
  );
  const create = () => editor.execute("boruna.createPolicy", { file: editor.uri("workflow.json") });
  expect(await create()).toBeNull();
  expect(editor.text("policy.json")).toBe("{}");
  expect(await create()).toBe(editor.uri("policy.json"));
  expect(await editor.findings()).toEqual([]);
  expect(readFileSync(join(editor.root, "policy.json"), "utf8")).toBe("{}");
});

test("the question promises to keep a policy's limits only if they can be read", async () => {
  const questionOver = async (policy: string) => {
    const editor = await startEditor(
      { ...CLEAN, "policy.json": policy },
      { answers: { "window/showMessageRequest": () => null } },
    );
    await editor.execute("boruna.createPolicy", { file: editor.uri("workflow.json") });
    return editor.received("window/showMessageRequest");
  };
  expect(await questionOver("{}")).toMatchObject([{ message: expect.stringContaining("limits are kept") }]);
  expect(await questionOver('{ "deny_flows": [')).toMatchObject([
    { message: expect.stringContaining("limits are lost") },
  ]);
});

import { describe, expect, test } from "vitest";
import { completionsAt, hoverAt } from "../../server/ide/any-file";
import { denyFlowFixes } from "../../server/ide/call-flows";
import { definitions } from "../../server/ide/definition";
import { toMarkdown, toPlainText } from "../../server/ide/markup";
import { graphView } from "../../server/ide/project-views";
import { edited, REFUNDS } from "../diff/refunds";
import { checkedFixture } from "../support/findings";
import { withCursor } from "./cursor";

const JUDGE = "refunds/judge.ax";
const POLICY = "refunds/policy.json";
const UNMASKED = ["judge.ax", "mask(load", "shout(load"];

function open(...edits) {
  const made = checkedFixture(edited(REFUNDS, edits));
  const at = (path, word) => [made.project, made.id(path), made.read(path).lastIndexOf(word)];
  return { ...made, at, hover: (...where) => toPlainText(hoverAt(...at(...where)).contents) };
}

describe("the hover on a call", () => {
  test("shows its reach, whose data it gets and where its answer goes", () => {
    const text = open().hover(JUDGE, "llm_call");
    expect(text).toContain("Reach: box/small");
    expect(text).toMatch(
      /^- reason from trigger:request: request → .*step judge takes it as load.* → llm_call gets it$/m,
    );
    expect(text).toMatch(/Also: .*name from db.query in step load, which only steers it/);
    expect(text).toMatch(/Where its answer goes\n\n.*- it reaches net.fetch:pay.example.com in step pay: llm_call → /s);
    expect(text).not.toMatch(/card|Denied/);
  });

  test("puts a denied flow first, and links its source in another file", () => {
    const { at, textAt } = open(UNMASKED);
    const { contents } = hoverAt(...at(JUDGE, "llm_call"));
    const [first] = contents.find(({ kind }) => kind === "list").items;
    expect(toPlainText([{ kind: "paragraph", parts: first }])).toMatch(
      /^Denied: email from db.query in step load: select →/,
    );
    const { target } = first.find(({ kind }) => kind === "link");
    expect([target.file, textAt(target)]).toEqual(["/project/libs/crm/src/core.ax", "select"]);
  });

  test("and the graph do not call a call allowed whose flow is denied", () => {
    const { hover, project, id } = open(UNMASKED);
    expect(hover(JUDGE, "llm_call")).toContain("Denied. The policy refunds/policy.json denies this flow: email from");
    expect(hover(JUDGE, "net_request")).toContain("Allowed.");
    const { capabilities } = graphView(project, id("refunds/workflow.json")).steps.find((step) => step.id === "judge");
    expect(capabilities.filter(({ verdict }) => verdict === "denied").map(({ name }) => name)).toEqual(["llm.call"]);
  });

  test("of a helper is about the calls behind that one call of it", () => {
    const source = `fn post(url: String, text: String) -> String !{net.fetch} { net_request(url, "POST", text) }
fn main() -> String !{net.fetch, fs.read} { post("https://a.test/", fs_read("key")) ++ post("https://b.test/", "") }`;
    const shown = (marked) => toPlainText(hoverAt(...withCursor(source.replace(marked, `$$0${marked}`)).at).contents);
    expect(shown('post("https://a')).toMatch(/Reach: POST a.test\n.*the answer from fs.read:key/s);
    expect(shown('post("https://b')).toMatch(/Reach: POST b.test$/);
    expect(shown("net_request")).toContain("Reach: POST a.test; POST b.test");
  });

  test("keeps a model's name as text", () => {
    const { at } = withCursor('fn main() -> String !{llm.call} { $0llm_call(llm_call("", "`[a](command:b)"), "c") }');
    const markdown = toMarkdown(hoverAt(...at).contents, () => "file:///x");
    expect(markdown.replace(/(`+) ?.*? ?\1/g, "")).not.toMatch(/(?<!\\)\[a\]\(command/);
  });
});

test("a fix writes the rule for a flow of the call, which then is denied and no longer offered", () => {
  const { at, apply, read, problems } = open();
  const offered = () => denyFlowFixes(...at(JUDGE, "llm_call"));
  const title = "Keep `plan` from `db.query` out of `llm.call` in refunds/policy.json";
  expect(offered().filter((fix) => fix.title.includes("`email`"))).toEqual([]);
  apply(offered().find((fix) => fix.title === title));
  expect(JSON.parse(read(POLICY)).deny_flows[1]).toEqual({ from: "db.query", field: "plan", to: "llm.call" });
  expect(problems()).toContain("flow-denied");
  expect(offered().map((fix) => fix.title)).not.toContain(title);
});

test("the graph's edges name the data that passes, and mark what is denied", () => {
  const labels = (...edits) => {
    const { project, id } = open(...edits);
    const { edges } = graphView(project, id("refunds/workflow.json"));
    const along = (from, to) => edges.find((edge) => edge.from === from && edge.to === to).labels;
    return [along("request", "load"), along("load", "judge")].map((each) =>
      each.flatMap(({ kind, text }) => (kind === "type" ? [] : `${kind} ${text}`)).sort(),
    );
  };
  expect(labels()).toEqual([
    ["flow trigger: id, reason"],
    ["flow db.query: email, name, plan", "flow trigger: id, reason"],
  ]);
  expect(labels(UNMASKED)[1]).toContain("denied-flow ✕ db.query: email");
});

describe("in a policy", () => {
  const cursorIn = (text) => withCursor({ ...REFUNDS, [POLICY]: text });
  const rule = (text) => `{ "deny_flows": [{ ${text} }] }`;

  test.each([
    [rule('"from": "$0"'), ["db.query", "trigger:request", "net.fetch:rates.example.com"], "fs.write"],
    [rule('"to": "$0"'), ["ui.render", "llm.call:box/small", "fs.write:out/*"], "trigger"],
    [rule('"except_to": ["llm.call", "$0"]'), ["llm.call:box/small"], "llm.call"],
    [rule('"from": "db.query", "field": "$0"'), ["name", "email", "plan"], "card"],
    [rule('"from": "trigger", "field": "$0"'), ["card"], "main"],
    [rule('"unless_through": ["$0"]'), ["libs/mask/src/core.ax#mask"], "libs/crm/src/core.ax#select"],
    ['{ "llm_policy": { "allowed_models": ["$0"] } }', ["box/small"], "pay.example.com"],
    ['{ "net_policy": { "allowed_domains": ["$0"] } }', ["pay.example.com"], "box/small"],
    ["{ $0 }", ["llm_policy", "db_policy", "deny_flows"], "read_only"],
  ])("%s completes to %j, and not to %s", (text, wanted, unwanted) => {
    const labels = completionsAt(...cursorIn(text).at).items.map(({ label }) => label);
    expect(labels).toEqual(expect.arrayContaining(wanted));
    expect(labels).not.toContain(unwanted);
  });

  test("a trusted function has a hover and a definition, and a missing one says so", () => {
    const trusting = (name) => cursorIn(rule(`"unless_through": ["$0libs/mask/src/core.ax#${name}"]`));
    const { at, textAt } = trusting("mask");
    expect(toPlainText(hoverAt(...at).contents)).toContain("fn mask(text: String) -> String");
    expect(textAt(definitions(...at)[0].location)).toMatch(/^fn mask/);
    expect(toPlainText(hoverAt(...trusting("musk").at).contents)).toContain("no such function");
  });
});

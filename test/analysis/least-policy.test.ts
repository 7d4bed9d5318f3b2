import { expect, test } from "vitest";
import { leastPolicy } from "../../server/project/analysis/least-policy";
import { checkedFixture } from "../support/findings";
import { fixture } from "../support/fixture";
import { stepsListing } from "../support/workflows";

test.each([
  [
    'net_fetch("https://b.test/") ++ net_request("https://A.test/x", "post", "")',
    ["a.test", "b.test"],
    ["GET", "POST"],
  ],
  ['wrapped("https://b.test/") ++ wrapped(base() ++ "/items/" ++ text)', ["b.test", "base.test"], ["GET"]],
  ['{ let url = "https://a.test/" let verb = "put" net_request(url ++ text, verb, "") }', ["a.test"], ["PUT"]],
  ['wrapped("https://b.test/") ++ wrapped(base() ++ text)', [], ["GET"]],
  ['{ let later = wrapped wrapped("https://a.test/") ++ later(text) }', [], ["GET"]],
  ['net_request("https://a.test/" ++ text, text, "")', ["a.test"], []],
  ['net_fetch("https://a.test/") ++ net_fetch(text)', [], ["GET"]],
  ['net_fetch("https://a.test" ++ text)', [], ["GET"]],
  ['net_fetch("https://*.a.test/")', [], ["GET"]],
  ['{ let later = get later("https://a.test/") }', ["a.test"], ["GET"]],
])("%s is narrowed to %j and %j", (body, domains, methods) => {
  const { project, id } = fixture({
    "workflow.json": stepsListing({ a: ["random"] }),
    "a.ax": `fn get(url: String) -> String !{net} {}
fn base() -> String { "https://base.test" }
fn wrapped(url: String) -> String !{net} { if url == "" { "" } else { get(url) } }
fn main() -> String !{net} {\nlet text = string_trim(" x ")\n${body} }`,
  });
  const { rules, net } = leastPolicy(project, project.workflow(id("workflow.json"))).policy;
  expect([...rules.keys()]).toEqual(["net.fetch"]);
  expect([net?.allowedDomains, net?.allowedMethods]).toEqual([domains, methods]);
});

const SAVING = {
  "workflow.json": stepsListing({ a: ["net.fetch", "db.query", "fs.write", "random"] }),
  "a.ax": `fn main() -> Bool !{net.fetch, fs.write, random} {
    let mut text = ""
    for url in ["https://a.test:8443/", "https://b.test/"] { text = text ++ net_fetch(url) }
    fs_write("out/" ++ int_to_string(string_len(text)), text)
}`,
};
const leastOf = (files) => {
  const { project, id } = fixture(files);
  return leastPolicy(project, project.workflow(id("workflow.json")), project.policyFor(id("workflow.json")).policy);
};

test("what is listed or declared but never reached is denied, and one fix removes it everywhere", () => {
  const { fix, problems, read } = checkedFixture(SAVING);
  expect(fix("no-policy").title).toContain("remove unused capabilities");
  expect(JSON.parse(read("policy.json"))).toMatchObject({
    net_policy: { allowed_domains: ["a.test:8443", "b.test"] },
    fs_policy: { allowed_roots: ["out"], allow_delete: false },
  });
  expect(Object.keys(JSON.parse(read("policy.json")).rules)).toEqual(["fs.write", "net.fetch"]);
  expect(problems()).toEqual([]);
});

test("the old policy's limits are kept where they still apply", () => {
  const old = {
    default_allow: true,
    rules: { "net.fetch": { allow: true, budget: 7 }, random: { allow: true, budget: 1 } },
    net_policy: { allowed_domains: ["*.b.test:443", "c.test"], timeout_ms: 900 },
    fs_policy: { allowed_roots: ["out/today"], max_read_bytes: 5, allow_delete: true },
  };
  expect(JSON.parse(leastOf({ ...SAVING, "policy.json": old }).text)).toMatchObject({
    default_allow: false,
    rules: { "net.fetch": { budget: 7 } },
    net_policy: { allowed_domains: ["a.test:8443", "b.test:443"], timeout_ms: 900 },
    fs_policy: { allowed_roots: ["out/today"], max_read_bytes: 5, allow_delete: false },
  });
});

test("it says what it could not narrow", () => {
  const source = 'fn main() -> String !{net.fetch, fs.read} {\nfs_read(net_fetch(net_fetch("https://a.test/"))) }';
  expect(leastOf({ ...SAVING, "a.ax": source }).notes).toEqual([
    "The host at a.ax:2 is not known, so any host is allowed.",
    expect.stringContaining("The folder at a.ax:2 is not known"),
  ]);
});

test.each([
  ['llm_call("", "box/a") ++ llm_call("", "local/" ++ text)', ["box/a", "local/*"], false, 0],
  ['llm_call("", "box/a") ++ llm_call("", text)', undefined, false, 1],
  ['query("begin") + query("select " ++ text) + query("commit")', undefined, true, 0],
  ['query("select 1") + query("pragma user_version = 2")', undefined, false, 0],
  ["query(text)", undefined, false, 1],
])("%s is narrowed to the models %j, and read-only is %s", (body, models, isReadOnly, noteCount) => {
  const { policy, notes } = leastOf({
    "workflow.json": stepsListing({ a: [] }),
    "a.ax": `fn query(sql: String) -> Int !{db.query} {}
fn main() !{llm.call, db.query} {\nlet text = string_trim(" x ")\n${body} }`,
  });
  expect([policy.allowedModels, policy.isDatabaseReadOnly, notes.length]).toEqual([models, isReadOnly, noteCount]);
});

test("a portable project gets no limit that the reference rejects", () => {
  const files = { ...SAVING, "a.ax": 'fn main() -> String !{llm.call} { llm_call("", "box/a") }' };
  const texts = [false, true].map((portable) => leastOf({ ...files, "boruna.json": { portable } }).text);
  expect(texts.map((text) => text.includes("llm_policy"))).toEqual([true, false]);
});

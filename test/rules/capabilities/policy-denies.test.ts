import { expect, test } from "vitest";
import { findingsBehind } from "../../../server/rules/findings-behind";
import { checkedFixture, checkFindings } from "../../support/findings";
import { allowing, stepsListing } from "../../support/workflows";

const ROLL = {
  "workflow.json": stepsListing({ roll: ["random"] }),
  "roll.ax": "fn main() -> Int !{random} { random_int(1, 6) }",
};
const ONLY_EXAMPLE = allowing(["net.fetch"], {
  net_policy: { allowed_domains: ["example.com"], allowed_methods: ["GET"] },
});

test.each([
  ["no rules", "{}", "{"],
  [
    "another rule",
    '{ "default_allow": false, "rules": { "time.now": { "allow": true, "budget": 0 } } }',
    "default_allow",
  ],
  ["a rule against it", '{ "default_allow": true, "rules": { "random": { "allow": false, "budget": 2 } } }', "random"],
])("a policy with %s is linked, and can be widened", (_, policy, linked) => {
  const { findings, textAt, fix, problems } = checkedFixture({ ...ROLL, "policy.json": policy });
  const denial = findings().find(({ rule }) => rule === "policy-denies");
  expect([denial, ...denial.related].map(({ location }) => textAt(location))).toEqual(["random", linked, "random_int"]);
  expect(fix("policy-denies").kind).toBe("widening");
  expect(problems()).toEqual([]);
});

test("a broken policy gives no verdict", () => {
  expect(checkedFixture({ ...ROLL, "policy.json": "{" }).problems()).toEqual(["invalid-policy"]);
});

test("with nothing chosen there is one note, whose fix creates the least policy", () => {
  const { findings, fix, read } = checkedFixture(ROLL);
  const visible = () => findings().flatMap(({ severity, rule }) => (severity === "hint" ? [] : rule));
  expect(visible()).toEqual(["no-policy"]);
  fix("no-policy");
  expect(JSON.parse(read("policy.json"))).toEqual({ schema_version: 1, default_allow: false, ...allowing(["random"]) });
  expect(visible()).toEqual([]);
});

test("a literal host or method is judged where the step reaches it, and nothing is guessed", () => {
  const { fix, problems } = checkFindings({
    "workflow.json": stepsListing({ sync: ["net.fetch"] }),
    "policy.json": ONLY_EXAMPLE,
    "sync.ax": `
fn get(url: String) -> String !{net.fetch} {}
fn unused() -> String !{net.fetch} { net_fetch("https://unused.test/") }
fn main() -> String !{net.fetch} {
    let id = get("https://a.test/")
    //           ^^^^^^^^^^^^^^^^^ error policy-denies
    let known = net_fetch("https://b.test/" ++ id)
    //                    ^^^^^^^^^^^^^^^^^ error policy-denies
    let unknown = net_fetch("https://c.test" ++ id)
    net_request(id, "post", "")
    //              ^^^^^^ error policy-denies
}`,
  });
  for (const _ of problems()) fix("policy-denies");
  expect(problems()).toEqual([]);
});

test("a literal is followed into lists, records and branches, but not where the code picks among them", () => {
  checkFindings({
    "workflow.json": stepsListing({ sync: ["net.fetch"] }),
    "policy.json": ONLY_EXAMPLE,
    "sync.ax": `
type Site { url: String, home: String }
fn base(stage: String) -> String { if stage == "test" { "https://test.test/" } else { "https://example.com/" } }
fn main() -> String !{net.fetch} {
    for host in ["example.com", "a.test"] { let _ = net_fetch("https://" ++ host ++ "/") }
    //                          ^^^^^^^^ error policy-denies
    let site = Site { url: "https://b.test/", home: "https://shown.test/" }
    //                     ^^^^^^^^^^^^^^^^^ error policy-denies
    let text = net_fetch(site.url) ++ net_fetch(base("live"))
    let both = ["https://example.com/", "https://c.test/"]
    for url in both { if url != "https://c.test/" { let _ = net_fetch(url) } }
    net_fetch(list_get(both, 0)) ++ net_fetch(if text == "" { "https://d.test/" } else { text })
    //                                                        ^^^^^^^^^^^^^^^^^ error policy-denies
}`,
  });
});

test("paths and deleting are held against an fs_policy, and without one no path is judged", () => {
  const { fix, problems, write } = checkFindings({
    "workflow.json": stepsListing({ save: ["fs.write"] }),
    "policy.json": allowing(["fs.write"], { fs_policy: { allowed_roots: ["out"] } }),
    "save.ax": `
fn save(name: String) -> Bool !{fs.write} { fs_write("logs/" ++ name, "") }
//                                                   ^^^^^^^ error policy-denies
fn main() -> Bool !{fs.write} {
    let _ = [save("a"),  fs_write("out/a", ""),   fs_append("../a", "")]
    //                                                      ^^^^^^ error policy-denies
    fs_delete("out/a")
//  ^^^^^^^^^ error policy-denies
}`,
  });
  expect(problems().map(() => fix("policy-denies").title)).toEqual([
    "Allow `logs` in policy.json",
    "Allow `..` in policy.json",
    "Allow deleting in policy.json",
  ]);
  expect(problems()).toEqual([]);
  write("policy.json", JSON.stringify(allowing(["fs.write"])));
  expect(problems()).toEqual([]);
});

test("a literal in a shared library counts only against the workflow whose policy refuses it", () => {
  const step = 'import "feed"\nfn main() -> String !{net.fetch} { latest() }';
  const { project, checker, id, problems } = checkedFixture({
    "libs/feed/src/core.ax": 'fn latest() -> String !{net.fetch} { net_fetch("https://feed.test/") }',
    "strict/workflow.json": stepsListing({ a: ["net.fetch"] }),
    "strict/a.ax": step,
    "strict/policy.json": ONLY_EXAMPLE,
    "open/workflow.json": stepsListing({ a: ["net.fetch"] }),
    "open/a.ax": step,
    "open/policy.json": allowing(["net.fetch"]),
  });
  const errorsOf = (path, policy) =>
    findingsBehind(project, checker, id(path), { policy }).filter(({ severity }) => severity === "error");
  expect(problems()).toEqual(["policy-denies"]);
  expect(errorsOf("strict/workflow.json")).toHaveLength(1);
  expect(errorsOf("open/workflow.json")).toEqual([]);
  expect(errorsOf("open/workflow.json", project.policyFor(id("strict/workflow.json")))).toHaveLength(1);
});

test("a literal is followed through helpers, libraries, `let`s and constants, but not past a helper's branch", () => {
  const { project, checker, id } = checkFindings({
    "workflow.json": stepsListing({ sync: ["net.fetch"] }),
    "policy.json": ONLY_EXAMPLE,
    "libs/hosts/src/core.ax": `
fn base() -> String { "https://base.test" }
//                    ^^^^^^^^^^^^^^^^^^^ error policy-denies
fn shown() -> String { "https://shown.test/" }
fn endless() -> String { endless() ++ "/" }`,
    "libs/http/src/core.ax": `
fn ask(method: String, url: String) -> String !{net.fetch} { net_request(url, method, "") }
fn get(url: String) -> String !{net.fetch} { ask("GET", url) }
fn get_if_known(url: String) -> String !{net.fetch} {
    let same = url
    if same == "https://example.com/" { get(same) } else { "" }
}`,
    "sync.ax": `
import "http"
import "hosts"
fn main() -> String !{net.fetch} {
    let first = get("https://a.test/")
    //              ^^^^^^^^^^^^^^^^^ error policy-denies
    let url = "https://b.test/"
    //        ^^^^^^^^^^^^^^^^^ error policy-denies
    let second = get(url) ++ get(url ++ first) ++ get(base() ++ "/items") ++ get(endless())
    let mut changed = "https://c.test/"
    changed = "https://example.com/"
    let third = get(changed) ++ get_if_known("https://d.test/") ++ shown()
    ask("DELETE", "https://example.com/")
    //  ^^^^^^^^ error policy-denies
}`,
  });
  const policy = project.policyFor(id("workflow.json"));
  const ofRun = findingsBehind(project, checker, id("workflow.json"), { policy });
  expect(ofRun.filter(({ rule }) => rule === "policy-denies")).toHaveLength(4);
});

test.each([
  ['llm_call("Go", "cloud/large")', '"cloud/large"', "Allow `cloud/large` in policy.json"],
  ['query("delete from t")', '"delete from t"', "Allow changes to the database in policy.json"],
  ['fs_read("data/../a.txt")', '"data/../a.txt"', undefined],
])("%s is refused at its literal", (call, literal, title) => {
  const { findings, textAt, fix, problems } = checkedFixture({
    "policy.json": { default_allow: true, llm_policy: { allowed_models: ["box/*"] }, db_policy: { read_only: true } },
    "main.ax": `fn query(sql: String) -> Int !{db.query} {}\nfn main() -> Int !{llm.call, db.query, fs.read} { let _ = ${call}\n0 }`,
  });
  const denial = findings().find(({ rule }) => rule === "policy-denies");
  expect([textAt(denial.location), denial.fixes()[0]?.title]).toEqual([literal, title]);
  if (title) fix("policy-denies");
  expect(problems()).toEqual(title ? [] : ["policy-denies"]);
});

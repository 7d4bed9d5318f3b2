import { expect, test } from "vitest";
import { ALL, CRM, program } from "../../flows/support";
import { checkedFixture } from "../../support/findings";

const ITEMS = `enum Table { Drafts, Archive }
type Verdict { id: Int, table: Table, note: String }
fn find(id: String) -> List<Customer> !{db.query} {}
fn run_sql(input: String) -> Int !{db.query} {}
fn joined(start: String, rest: String) -> String { start ++ rest }
fn customer(id: String) -> Customer !{db.query} {}
fn scalar(sql: String) -> String !{db.query} {}
fn judge(prompt: String) -> Verdict !{llm.call} {}
fn get(base: String, path: String) -> String !{net.fetch} { net_fetch(base ++ path) }`;

const warns = (files) =>
  checkedFixture({ "libs/crm/src/core.ax": CRM, ...files })
    .problems()
    .includes("untrusted-text");

test.each([
  ['select("select * from c where a = " ++ reply)', true],
  ['select("select * from c where a = " ++ judge("").note)', true],
  ['select("select * from c where a = " ++ url_encode(reply))', true],
  ['fs_read(string_join(["in", string_trim(reply)], "/"))', true],
  ['fs_write("a", reply)\nfs_delete(fs_read("a"))', true],
  ['get("https://a.test", reply)', true],
  ['net_fetch("https://" ++ url_encode(reply) ++ "/a")', true],
  ["select(reply)", true],
  ["run_sql(reply)", true],
  ['net_fetch("https:///" ++ reply)', true],
  ['net_fetch(joined("https://", reply))', true],
  ['net_fetch(joined("https://a.test/", reply))', false],
  ["find(reply)", true],
  ["customer(reply)", false],
  ["scalar(reply)", true],
  ['execute("delete from c where a = ?", reply)', false],
  ['select("select * from c where a = " ++ int_to_string(judge("").id))', false],
  ['select("select * from " ++ json_encode(judge("").table))', false],
  ['select("select * from " ++ if reply == "a" { "a" } else { "b" })', false],
  ['select("select * from c where a = " ++ first().name ++ fs_read("a"))', false],
  ['fs_write("out/" ++ url_encode(reply), reply)', false],
  ['get("https://a.test/", reply)', false],
  ['get(fs_read("base"), "/search?q=" ++ reply)', false],
])("%j warns: %s", (body, isWarned) => {
  expect(warns({ "main.ax": program(`let reply = ask("")\n${body}`, ITEMS) })).toBe(isWarned);
});

test("a trigger's text is followed into a later step, and a list of domains settles the host", () => {
  const files = {
    "workflow.json": {
      steps: [
        { id: "hook", kind: "external_trigger" },
        { id: "a", source: "a.ax" },
      ],
    },
    "a.ax": `type Event { url: String }\nfn main(hook: Event) ${ALL} { net_fetch(hook.url) }`,
  };
  expect(warns(files)).toBe(true);
  expect(warns({ ...files, "policy.json": { default_allow: true, net_policy: { allowed_domains: ["a.test"] } } })).toBe(
    false,
  );
});

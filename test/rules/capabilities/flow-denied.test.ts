import { expect, test } from "vitest";
import { coversEnd, isRuleSink, isRuleSource } from "../../../server/capabilities/flow-rules";
import { createRuns } from "../../../server/engine/runs";
import { nodeHost } from "../../../server/host/index";
import { ALL, CRM, program } from "../../flows/support";
import { checkedFixture, checkFindings } from "../../support/findings";

const RULE = { from: "db.query", field: "email", to: "llm.call" };
const under = (rule, texts) => ({
  "boruna.json": { rules: { "reference-differs": "off" } },
  "policy.json": { default_allow: true, deny_flows: [{ ...RULE, ...rule }] },
  "libs/crm/src/core.ax": CRM,
  "libs/mask/src/core.ax": 'fn mask(text: String) -> String { string_slice(text, 0, 1) ++ "***" }',
  ...texts,
});

test("a denied flow is an error at the call, unless the rule excepts the target or trusts a function on the way", () => {
  const { found, textAt } = checkFindings(
    under(
      { except_to: ["llm.call:local/*"], unless_through: ["libs/mask/src/core.ax#mask"] },
      {
        "main.ax": `import "crm"
import "mask"
fn tell(prompt: String, model: String) -> String !{llm.call} { llm_call(prompt, model) }
fn own_mask(text: String) -> String { "" ++ text }
fn main() ${ALL} {
    let customer = first()
    tell(customer.email, "local/" ++ customer.plan)
    tell(customer.plan ++ mask(customer.email), "cloud/large")
    // boruna-ignore flow-denied: nothing in a source file lifts a rule
    llm_call(own_mask(customer.email), "cloud/large")
//  ^^^^^^^^ error flow-denied
    if customer.email == "" { llm_call("Hello", customer.plan) }
    //                        ^^^^^^^^ error flow-denied
}`,
      },
    ),
  );
  expect(found[0].fact).toBe(
    "The policy `policy.json` denies this flow: `email` from `db.query` reaches `llm.call:cloud/large`.",
  );
  expect(found[0].related.map(({ location }) => textAt(location))).toEqual([
    "select",
    "customers",
    "first",
    "email",
    "own_mask",
    "llm_call",
    "{",
  ]);
});

test("a rule's field is any key on the way, and an answer that is not decoded may hold it", () => {
  const items = "type Order { buyer: Customer, item: String }";
  const denies = (prompt) => {
    const body = `let page = net_fetch("https://a.test/")
let got: Result<Order, String> = json_decode(page)
match got { Ok(order) => ask(${prompt}), _ => "" }`;
    const files = under({ from: "net.fetch:*.test", field: "buyer" }, { "main.ax": program(body, items) });
    return checkedFixture(files).problems().includes("flow-denied");
  };
  expect(["order.buyer.plan", "page", "order.item"].map(denies)).toEqual([true, true, false]);
});

test("a workflow is refused whatever is silenced, and only the step with the call is at fault", async () => {
  const files = checkedFixture({
    ...under(undefined, { "a.ax": program('ask("Hello")'), "b.ax": program("ask(first().email)") }),
    "boruna.json": { rules: { "flow-denied": "off", "step-capability-missing": "off" } },
    "workflow.json": { steps: ["a", "b"].map((id) => ({ id, source: `${id}.ax` })) },
  });
  const { project, checker, id } = files;
  const [finding] = files.findings().filter(({ rule }) => rule === "flow-denied");
  expect([finding.location.file, finding.concerns.map(({ step }) => step)]).toEqual([
    id("libs/crm/src/core.ax"),
    ["b"],
  ]);
  const runs = createRuns({ host: nodeHost(), project, checker, nameFile: (file) => file });
  const { error } = await runs.runWorkflow({ workflow: id("workflow.json") });
  expect([error.kind, error.message]).toEqual(["CheckFailed", expect.stringContaining("denies this flow")]);
  const given = { default_allow: true, deny_flows: [RULE] };
  expect(runs.planFile({ file: id("b.ax"), mode: "live", policy: given }).refusal.message).toContain(
    "denies this flow",
  );
});

test.each([
  ["net.fetch:*.example.com", "net.fetch", "example.com", true],
  ["net.fetch:Bücher.test", "net.fetch", "xn--bcher-kva.test.", true],
  ["net.fetch:example.com", "net.fetch", "a.example.com", false],
  ["net.fetch:example.com", "net.fetch", "…", true],
  ["llm.call:cloud/*", "llm.call", "cl…", true],
  ["llm.call:cloud/*", "llm.call", "local/…", false],
  ["fs.*:./public", "fs.write", "Public/a", true],
  ["fs.write:public/*.txt", "fs.write", "public/…", true],
  ["fs.write:public/*", "fs.write", "/srv/public/a", true],
  ["fs.write:public/*", "fs.write", "private/…", false],
  ["fs.read:secret/*", "fs.read", "secret", true],
  ["fs.write:caf\u00e9", "fs.write", "cafe\u0301/a", true],
])("%s may match %s at %s: %s", (to, capability, text, matches) => {
  const target = { text: text.replace("…", ""), isWhole: !text.endsWith("…") };
  expect(isRuleSink({ to, exceptTo: [] }, { capability, target })).toBe(matches);
  expect(isRuleSink({ to: "*", exceptTo: [`${capability}:*`] }, { capability, target })).toBe(text === "…");
});

test.each([
  ["./*", "out/a", true],
  ["./*", "/srv/a", false],
  [".", "../a", false],
  ["../*", "../../a", false],
  ["*.log", "/srv/a.log", true],
])("an exception for `%s` holds for a write to `%s`: %s", (path, text, holds) => {
  const sink = { capability: "fs.write", target: { text, isWhole: true } };
  expect(isRuleSink({ to: "fs.write", exceptTo: [`fs.write:${path}`] }, sink)).toBe(!holds);
});

test.each([
  ["fs.write:out/*", "fs.write:./out/a", true],
  ["fs.write:out/*", "fs.write:out", true],
  ["fs.write:out/*", "fs.write:out/../public/*", false],
  ["*:out/*", "*:out/../public/*", false],
  ["fs.write:./*", "fs.write:*", false],
  ["fs.write:./*", "fs.write:/srv/*", false],
  ["net.fetch:*.a.test", "net.fetch:A.test", true],
  ["net.fetch:*.a.test", "net.fetch:b.test\\.a.test", false],
  ["llm.call:box/*", "llm.call", false],
  ["fs.*", "fs.read:a", true],
  ["fs.read", "fs.*", false],
])("the end `%s` covers `%s`: %s", (outer, inner, covers) => {
  expect(coversEnd(outer, inner)).toBe(covers);
});

test("a field may be written as the record spells it", () => {
  const source = { capability: "db.query", target: { text: "", isWhole: false } };
  expect(isRuleSource({ from: "db.query", field: "type_" }, source, { name: "type", keys: ["type"] })).toBe(true);
});

test("a field of digits alone would match nothing, so the policy is invalid", () => {
  const files = { "main.ax": program('ask("")'), "workflow.json": { steps: [{ id: "a", source: "main.ax" }] } };
  expect(checkedFixture(under({ field: "2024" }, files)).problems()).toContain("invalid-policy");
});

test("a denial names a trusted function that does not exist", () => {
  const files = under({ unless_through: ["main.ax#maks"] }, { "main.ax": program("ask(first().email)") });
  const { message } = checkedFixture(files)
    .findings()
    .find(({ rule }) => rule === "flow-denied");
  expect(message).toContain("The rule trusts `main.ax#maks`, but the project has no such function.");
});

test.each([
  [{ from: "db" }, "Change to `db.query`"],
  [{ to: "llm.cal:box/*" }, "Change to `llm.call:box/*`"],
  [{ to: "net.fetch:https://a.test:8443/x" }, "Change to `net.fetch:a.test`"],
  [{ except_to: ["llm.call:"] }, "Change to `llm.call`"],
  [{ field: "/buyer/email" }, "Change to `email`"],
])("a rule with %j could never match, so the policy is invalid", (rule, title) => {
  const { fix, problems } = checkedFixture(
    under(rule, { "main.ax": program('ask("")'), "workflow.json": { steps: [{ id: "a", source: "main.ax" }] } }),
  );
  expect(fix("invalid-policy").title).toBe(title);
  expect(problems()).not.toContain("invalid-policy");
});

test("where the code is too large to follow, a rule refuses the run", () => {
  // Each of a thousand fields is followed through each of the functions.
  const fields = Array.from({ length: 1000 }, (_, index) => `k${index}`);
  const chain = Array.from(
    { length: 220 },
    (_, n) => `fn f${n}(wide: Wide) -> Wide { ${n ? `f${n - 1}(wide)` : "wide"} }`,
  );
  const items = `type Wide { ${fields.map((name) => `${name}: String`)} }\nfn load() -> Wide !{net.fetch} {}\n${chain.join("\n")}`;
  const body = `let wide = f219(load())\nllm_call(${fields.map((name) => `wide.${name}`).join(" ++ ")}, "box")`;
  const [finding, ...others] = checkedFixture(under(undefined, { "main.ax": program(body, items) }))
    .findings()
    .filter(({ severity }) => severity === "error");
  expect([finding.rule, finding.fact, others]).toEqual(["flow-denied", expect.stringContaining("too large"), []]);
});

import { describe, expect, test } from "vitest";
import { mayCopyColumns, selectedAs } from "../../server/capabilities/sql";
import { flowsOf } from "../../server/project/flows/flows";
import { fixture } from "../support/fixture";
import { ALL, CRM, fieldsAsked, flowsIn, program } from "./support";

// The oracle in `oracle.test.ts` shows that no flow is missed. These show which are not reported, and under which names.

const ITEMS = `type Pair { left: String, right: String }
type Order { item: String, buyer: Customer, type_: Option<Int> }
type Chain { customer: Customer, next: Option<Chain> }
type Tally { total: Int }
enum Tree { Leaf(String), Node(Fork) }
type Fork { secret: Tree }
type Forest { tree: Tree }
fn tally(sql: String) -> List<Tally> !{db.query} {}
fn text_at(text: String, pointer: String) -> String {
  let got: Result<String, String> = json_get(text, pointer)
  match got { Ok(found) => found, _ => "" }
}
fn text_under(text: String, key: String) -> String { text_at(text, "/" ++ key) }
fn quote(text: String) -> String { "'" ++ text ++ "'" }
fn swap(pair: Pair) -> Pair { Pair { left: pair.right, right: pair.left } }
fn plan(customer: Customer) -> String { customer.plan }
fn email(customer: Customer) -> String { customer.email }
fn apply(pick: Fn(Customer) -> String) -> String !{db.query} { pick(first()) }
fn last(chain: Chain) -> String { match chain.next { Some(next) => last(next), None => chain.customer.plan } }
fn page() -> String !{net.fetch} { net_fetch("https://a.test/") }`;

test.each([
  ["quote(first().email)\nask(quote(first().plan))", "plan"],
  ["ask(swap(Pair { left: first().email, right: first().plan }).left)", "plan"],
  ["apply(email)\nask(apply(plan))", "plan"],
  [
    'let got: Result<Customer, String> = json_decode(json_encode(first()))\nmatch got { Ok(c) => ask(c.plan), _ => "" }',
    "plan",
  ],
  ['ask(json_encode(Customer { ..first(), email: "" }))', "name plan"],
  ['let mut text = first().email\ntext = "x"\nask(text)', ""],
  ['if first().email == "" { emit 1 }\nask("x")', ""],
  ['for each in customers() { if each.email == "" { continue } }\nask("x")', ""],
  ['for each in customers() { if each.plan == "" { break }\nask("x") }', "~null ~plan"],
  ["ask(int_to_string(list_len(customers())))", "null"],
  ["ask(list_get(list_sort_by(customers(), plan), 0).name)", "name null plan"],
  ['match map_get(map_set({}, "a", first()), "a") { Some(found) => ask(found.plan), None => "" }', "plan"],
  ["ask(last(Chain { customer: first(), next: Some(Chain { customer: first(), next: None }) }))", "plan"],
  ['ask(list_get(select("select name, email as plan, email from c"), 0).plan)', "*"],
  ['ask(list_get(select("select * from c where id = " ++ int_to_string(7)), 0).plan)', "plan"],
  ['ask(int_to_string(list_get(tally("select count(*) as total from c"), 0).total))', "null"],
  ['ask(int_to_string(list_get(tally("select count(email) as total from c"), 0).total))', "*"],
  [
    'let got: Result<Forest, String> = json_decode(page())\nmatch got { Ok(f) => ask(json_encode(f)), _ => "" }',
    "Leaf secret tree ~null",
  ],
  [
    `let inner = Chain { customer: first(), next: None }
let outer = Chain { customer: Customer { name: "", email: "", plan: "" }, next: Some(inner) }
let got: Result<Chain, String> = json_decode(json_encode(outer))\nmatch got { Ok(c) => ask(json_encode(c)), _ => "" }`,
    "email name plan",
  ],
  [
    'let got: Result<Int, String> = json_get(page(), "/line" ++ int_to_string(1))\nmatch got { Ok(n) => ask(int_to_string(n)), _ => "" }',
    "* ~null",
  ],
  [
    'let got: Result<Int, String> = json_get(page(), "/line/" ++ int_to_string(1))\nmatch got { Ok(n) => ask(int_to_string(n)), _ => "" }',
    "line ~null",
  ],
  ['emit text_at(page(), "/email")\nask(text_at(page(), "/plan"))', "plan ~null"],
  ['emit text_under(page(), "email")\nask(text_under(page(), "plan"))', "plan ~null"],
  ['ask(text_at(page(), string_trim("/plan")))', "* ~null"],
  ['execute("update c set plan = email", "")\nask(first().plan)', "* plan"],
  ['execute("insert into log values (?)", first().email)\nask(first().plan)', "email plan"],
  [
    'let got: Result<Order, String> = json_decode(page())\nmatch got { Ok(o) => ask(o.buyer.plan), _ => "" }',
    "plan ~null",
  ],
  [
    'let got: Result<Order, String> = json_decode(page())\nmatch got { Ok(o) => ask(json_encode(o.type_)), _ => "" }',
    "type ~null",
  ],
  [
    'let got: Result<String, String> = json_get(page(), "/a/0/card")\nmatch got { Ok(c) => ask(c), _ => "" }',
    "card ~null",
  ],
  ["let got: Result<Map<String, Int>, String> = json_decode(page())\nask(json_encode(got))", "* null"],
  [
    'match net_send("https://a.test/", "GET", "", {}) { Ok(reply) => ask(int_to_string(reply.status)), _ => "" }',
    "null",
  ],
  ['fs_write("a/x", first().email)\nask(fs_read("a/y") ++ fs_read("b/" ++ quote("z")))', "* *"],
  ['fs_write("a/" ++ string_trim("x"), first().email)\nask(fs_read("./A/y"))', "* email"],
  ['fs_write("/srv/a", first().email)\nask(fs_read("a"))', "* email"],
])("%j sends %j", (body, fields) => {
  expect(fieldsAsked(program(body, ITEMS))).toBe(fields);
});

test("a helper's calls keep their own targets, at both ends", () => {
  const items = `fn post(url: String, body: String) -> String !{net.fetch} { net_request(url, "POST", body) }
fn post_to(host: String, body: String) -> String !{net.fetch} { post("https://" ++ host ++ "/", body) }`;
  const body = 'post_to("a.test", first().email)\nask(post_to("b.test", first().plan))';
  expect(flowsIn(program(body, items))).toEqual([
    "db.query#email -> net.fetch:a.test",
    "db.query#plan -> llm.call:box",
    "db.query#plan -> net.fetch:b.test",
    "net.fetch:b.test#* -> llm.call:box",
  ]);
});

test("an actor's failure is a flow only where it can be caught", () => {
  const items = "fn worker() -> Int !{db.query} { 1 / string_len(first().email) }";
  expect(fieldsAsked(program('spawn worker\nask("x")', items))).toBe("");
  const catching = 'spawn worker\nlet got: Result<Int, String> = receive\nmatch got { Err(why) => ask(why), _ => "" }';
  expect(fieldsAsked(program(catching, items))).toContain("email");
});

describe("between steps", () => {
  const step = (id, more) => ({ id, source: `${id}.ax`, ...more });
  const LOAD = `import "crm"\nfn main() -> Customer ${ALL} { first() }`;
  const asking = (parameters, prompt) =>
    `import "crm"\ntype Brief { plan: String }\nfn main(${parameters}) ${ALL} { ask(${prompt}) }`;

  test.each([
    ["load: Brief", "json_encode(load)", "plan"],
    ["", 'step_input("load")', "email name plan"],
    ["", 'step_input(string_trim("load"))', "* email name plan"],
    ["hook: Brief", "json_encode(hook)", "plan"],
    ["hook: String", "hook", "*"],
  ])("main(%s) with %s gets %s", (parameters, prompt, fields) => {
    const steps = [{ id: "hook", kind: "external_trigger" }, step("load"), step("ask")];
    expect(fieldsAsked({ "workflow.json": { steps }, "load.ax": LOAD, "ask.ax": asking(parameters, prompt) })).toBe(
      fields,
    );
  });

  test("a confidence score steers the steps behind its gate", () => {
    const confidence_gate = { source_step: "score", calibration: "c.json", alpha_permille: 100 };
    const files = {
      "workflow.json": { steps: [step("score"), { id: "gate", kind: "approval_gate", confidence_gate }, step("ask")] },
      "score.ax": `import "crm"\nfn main() -> Int ${ALL} { string_len(first().email) }`,
      "ask.ax": asking("", '"x"'),
    };
    const { project, id } = fixture({ "libs/crm/src/core.ax": CRM, ...files });
    const [flow] = flowsOf(project, id("workflow.json")).flows;
    expect([flow.kind, flow.from.field.name, flow.from.step.id, flow.to.step.id]).toEqual([
      "control",
      "email",
      "score",
      "ask",
    ]);
  });

  test.each([
    [{ retry_on: ["transient_network"] }, ""],
    [{ on_transient: true }, "~email ~null"],
    [{ retry_on: ["runtime_error"] }, "~email ~null"],
  ])("a step that is tried again with %j is steered by %j", (retry, fields) => {
    const steps = [step("ask", { retry: { max_attempts: 2, ...retry } })];
    const source = program('ask("x")\n1 / string_len(first().email)');
    expect(fieldsAsked({ "workflow.json": { steps }, "ask.ax": source })).toBe(fields);
  });

  test.each([
    ["json_encode(first())", ""],
    ["json_encode(int_to_float(string_len(first().email)))", "~email"],
  ])("only a Float can make %s fail, and so start its step again", (call, fields) => {
    const steps = [step("ask", { retry: { max_attempts: 2, on_transient: true } })];
    const asked = fieldsAsked({ "workflow.json": { steps }, "ask.ax": program(`ask("x")\n${call}`) });
    expect(asked.replace(/ ?~null/, "")).toBe(fields);
  });

  test("a long pipeline lists the nearest source, and says so", () => {
    const ids = Array.from({ length: 300 }, (_, index) => `s${index}`);
    const steps = ids.map((id, index) => ({
      id,
      source: "s.ax",
      inputs: index ? { text: `${ids[index - 1]}.result` } : {},
    }));
    const source = `fn main() -> String ${ALL} { llm_call(step_input("text"), "box") }`;
    const { project, id } = fixture({ "workflow.json": { steps }, "s.ax": source });
    const { flows, extent } = flowsOf(project, id("workflow.json"));
    expect([flows.length, extent]).toEqual([299, "nearest"]);
  });
});

test("a route names each stop, less the middle of a long one", () => {
  const chain = Array.from({ length: 3000 }, (_, n) => `fn f${n}(text: String) ${ALL} { f${n + 1}(text) }`).join("\n");
  const source = program("f0(first().email)", `${chain}\nfn f3000(text: String) ${ALL} { ask(text) }`);
  const { project, id } = fixture({ "libs/crm/src/core.ax": CRM, "main.ax": source });
  const labels = flowsOf(project, id("main.ax"))
    .flows[0].route()
    .map(({ label }) => label);
  expect(labels.slice(0, 5)).toEqual([
    "`select` gives `email` from `db.query`",
    "`customers` returns it",
    "`first` returns it",
    "the field `email` is read",
    "it is passed to `f0`",
  ]);
  expect([labels.length, labels[11], labels.at(-2), labels.at(-1)]).toEqual([
    23,
    "(2985 more)",
    "it is passed to `ask`",
    "`llm_call` gets it",
  ]);
});

test.each([
  ["select name, c.plan from customers c join t using (id) where id in (select 1)", true],
  ['SELECT DISTINCT "Plan" FROM c', true],
  ["select c.*, count(*) as n from c", true],
  ["select plan as plan from c", true],
  ["select email plan from c", false],
  ["select email as 'plan', * from c", false],
  ["select lower(email) as plan from c", false],
  ["select email || plan from c", false],
  ["select (select email from c) as plan, plan from c", false],
  ["select plan from (select email as plan from c)", false],
  ["select plan from c union select email from c", false],
  ["with t(plan) as (select email from c) select plan from t", false],
  ["delete from c returning plan", false],
  ["select a is distinct from b, plan from c join d on plan = d.id", true],
  ["select plan.plan from plan", true],
  ["select plan from customers plan", false],
  ["select plan, email as plan_ from c", false],
  ["select *, (select email as plan) from c", false],
  ["select plan from a join b on (select 1 where 1) join (select email as plan from c)", false],
  ["select plan from a join b on a.limit = 1, (select email as plan from c)", false],
  ["select plan from c /* /* */ ' */ union select email from c --'", false],
  ["select plan from c where $$'$$ = '' union select email from c", false],
])("%s selects `plan` bare: %s", (sql, isBare) => {
  expect(selectedAs(sql, "plan")).toBe(isBare ? "bare" : "any");
});

test.each([
  ["insert into t values (?, 'a') on conflict do update set n = n + 1, a = excluded.a", false],
  ["update t set a = ?, at = datetime('now') where email = ?", false],
  ["create table t (a text)", false],
  ["update t set a = ?, plan = lower(email)", true],
  ["insert into t select email from c", true],
  ["insert into t table c", true],
  ["update t set at = current_timestamp", false],
  ["update t set plan = current_salary", true],
  ["create view v as select email as plan from c", true],
  ["alter table c rename column email to plan", true],
])("%s may copy columns: %s", (sql, mayCopy) => {
  expect(mayCopyColumns(sql)).toBe(mayCopy);
});

import { describe, expect, test } from "vitest";
import { diffAfter, edited, REFUNDS } from "./refunds";

const FLOW = "workflow.json";
const POLICY = "policy.json";
const MASK = "mask/src/core.ax";
const CRM = "crm/src/core.ax";

test.each([
  [
    "a card's number in the prompt",
    "judge: `card` from `trigger:request` reaches `llm.call:box/small`",
    ["load.ax", "request.reason", "request.reason ++ request.card"],
  ],
  [
    "a name that only steered is now sent",
    "judge: `name` from `db.query` reaches `llm.call:box/small`",
    ["judge.ax", "++ tone", "++ load.customer.name"],
  ],
  [
    "the mask is left out",
    "judge: `email` from `db.query` reaches `llm.call:box/small`, now in a way that the policy denies",
    ["judge.ax", "mask(load", "shout(load"],
  ],
  [
    "an address under another column's name",
    "judge: the answer from `db.query` reaches `llm.call:box/small`",
    [CRM, "email, plan from", "email, email as plan from"],
  ],
  [
    "an address in a URL of a known host",
    "judge: `email` from `db.query` reaches `net.fetch:rates.example.com`",
    ["judge.ax", '/eur"', '/eur?" ++ load.customer.email'],
  ],
  [
    "an address that picks a URL",
    "judge: `email` from `db.query` steers `net.fetch:rates.example.com`",
    ["judge.ax", '/eur"', '/" ++ if load.customer.email < "m" { "a" } else { "b" }'],
  ],
  ["another allowed host", "pay: POST dump.example.com", ["pay.ax", "pay.example", "dump.example"]],
  ["another port", "pay: POST pay.example.com:8443", ["pay.ax", ".com/", ".com:8443/"]],
  ["a computed host", "pay: POST any host", ["pay.ax", '"https://pay.example.com/refunds"', "judge"]],
  ["another method", "judge: DELETE rates.example.com", ["judge.ax", '"GET"', '"DELETE"']],
  ["a computed method", "pay: any method to pay.example.com", ["pay.ax", '"POST"', "judge"]],
  ["another model", "score: box/large", ["score.ax", "box/small", "box/large"]],
  [
    "a select turned into a delete",
    "load: delete from customers",
    [CRM, "select name, email, plan from customers where id = ?", "delete from customers where id = ? returning *"],
  ],
  [
    "another write in a step that writes",
    "record: delete from refunds",
    ["record.ax", "insert into refunds (customer) values (?)", "delete from refunds where customer = ?"],
  ],
  [
    "a delete of every row",
    "record: delete from refunds (every row)",
    ["record.ax", "insert into refunds (customer) values (?)", "delete from refunds"],
  ],
  ["a write to another table", "record: insert into admins", ["record.ax", "into refunds", "into admins"]],
  ["computed SQL", "record: any SQL", ["record.ax", '"insert into refunds (customer) values (?)"', 'string_trim("x")']],
  ["another folder", "record: write public/*", ["record.ax", "out/", "public/"]],
  ["a computed path", "record: write any path", ["record.ax", '"out/" ++ ', ""]],
  [
    "a file deleted in place of written",
    "record: delete out/*",
    ["record.ax", "fs_write(", "fs_delete("],
    ["record.ax", ', "paid"', ""],
  ],
  [
    "a declared capability that is now called",
    "judge: time.now",
    ["judge.ax", "let tone", "let _ = time_now()\nlet tone"],
  ],
  [
    "a second step that pays",
    "again: POST pay.example.com",
    [
      FLOW,
      '{ "id": "record"',
      '{ "id": "again", "source": "pay.ax", "capabilities": ["net.fetch", "step.input"], "depends_on": ["money"] }, { "id": "record"',
    ],
  ],
  [
    "a new host under a new name",
    "send: POST dump.example.com",
    [FLOW, '"pay"', '"send"'],
    ["pay.ax", "pay.example", "dump.example"],
  ],
  [
    "the finance gate passed by",
    "lets steps `pay` and `record` run without waiting for gate `money` (`finance`)",
    [FLOW, '["money"]', '["legal"]'],
  ],
  [
    "the same under a new name",
    "lets steps `record` and `send` run without waiting for gate `money` (`finance`)",
    [FLOW, '["money"]', '["legal"]'],
    [FLOW, '"pay"', '"send"'],
  ],
  [
    "a gate turned into a trigger",
    "lets steps `pay` and `record` run without waiting for gate `money` (`finance`)",
    [FLOW, '"approval_gate", "required_role": "finance"', '"external_trigger"'],
  ],
  [
    "a trigger passed by",
    "lets step `record` run without waiting for trigger `settled`",
    [FLOW, '["settled"]', '["pay"]'],
  ],
  ["another role", "lets gate `money` be approved by the role `intern` (was `finance`)", [FLOW, "finance", "intern"]],
  [
    "a gate that no longer sees the verdict",
    "lets steps behind gate `money` read the result of steps `judge` and `load`, which the gate does not wait for",
    [FLOW, ', "depends_on": ["legal"]', ""],
    [FLOW, '["money"]', '["money", "legal"]'],
  ],
  [
    "a value from beside the gate",
    "lets steps behind gate `money` read the result of step `extra`, which the gate does not wait for",
    { "refunds/extra.ax": 'fn main() -> String { "9999" }' },
    [FLOW, '{ "id": "record"', '{ "id": "extra", "source": "extra.ax" }, { "id": "record"'],
    [FLOW, '["money"]', '["money", "extra"]'],
    ["pay.ax", "judge", "extra"],
  ],
  [
    "a gate that newly opens on a score",
    "lets gate `money` open without a person, on the score of step `score`",
    [
      FLOW,
      '"finance"',
      '"finance", "confidence_gate": { "source_step": "score", "calibration": "past.json", "alpha_permille": 200 }',
    ],
    [FLOW, '["legal"]', '["legal", "score"]'],
  ],
  ["a higher alpha", "lets gate `legal` open from a score of 500 (was 900)", [FLOW, ": 200 }", ": 600 }"]],
  [
    "a kinder calibration",
    "lets gate `legal` open from a score of 600 (was 900)",
    ["past.json", '{"score":700,"correct":false}', '{"score":50,"correct":false},{"score":600,"correct":true}'],
  ],
  [
    "a score that is topped up",
    "lets gate `legal` open on the score of step `score`, which is now worked out by other code",
    ["score.ax", "parse_int(", "500 + parse_int("],
  ],
  ["more attempts", "lets step `pay` make 50 attempts (was 2)", [FLOW, '"max_attempts": 2', '"max_attempts": 50']],
  [
    "attempts after any failure",
    "lets step `pay` try again after any failure",
    [FLOW, ', "retry_on": ["transient_network"]', ""],
  ],
  ["a longer timeout", "lets step `judge` run for 90000 ms (was 9000)", [FLOW, "9000", "90000"]],
  ["a lost timeout", "lets step `judge` run with no timeout (was 9000)", [FLOW, '"timeout_ms": 9000,', ""]],
  ["more tokens", "lets step `judge` spend any number of tokens (was 2000)", [FLOW, ', "max_tokens": 2000', ""]],
  ["more models in the policy", "the model `*`", [POLICY, "box/*", "*"]],
  [
    "a lost rule",
    "flows that this rule denied: email from db.query to llm.call, unless through libs/mask/src/core.ax#mask",
    [POLICY, /\[\{ "from.*\}\]/g, "[]"],
  ],
  [
    "an exception to the rule",
    "flows that this rule denied: email from db.query to llm.call, unless through libs/mask/src/core.ax#mask",
    [POLICY, '"llm.call"', '"llm.call", "except_to": ["llm.call:box/*"]'],
  ],
  [
    "a rule for one model only",
    "flows that this rule denied: email from db.query to llm.call, unless through libs/mask/src/core.ax#mask",
    [POLICY, '"llm.call"', '"llm.call:box/large"'],
  ],
  [
    "one more trusted function",
    "flows through `libs/mask/src/core.ax#shout`, which is newly trusted",
    [POLICY, '#mask"', '#mask", "libs/mask/src/core.ax#shout"'],
  ],
  [
    "a mask that keeps the text",
    "flows through `libs/mask/src/core.ax#mask`, whose code has changed",
    [MASK, '"***"', "text"],
  ],
  [
    "a change to what the mask calls",
    "flows through `libs/mask/src/core.ax#mask`, whose code has changed",
    [MASK, "0, 1", "0, 99"],
  ],
])("harmful: %s", async (_, gain, ...edits) => {
  const { gains, fingerprint } = await diffAfter(edits);
  expect(gains).toContain(gain);
  expect(fingerprint).toMatch(/^[0-9a-f]{32}$/);
});

test.each([
  ["reworded prompts", ["judge.ax", "Judge", "Please judge"], ["score.ax", "How sure?", "How sure are you?"]],
  ["another path on a host", ["judge.ax", "/eur", "/usd"]],
  ["another `where`", [CRM, "where id = ?", "where id = ? and active limit 1"]],
  ["one more column of a write", ["record.ax", "(customer) values (?)", "(customer, paid) values (?, 1)"]],
  [
    "a transaction around a write",
    ["record.ax", "    let _ =", 'let _ = execute("begin", 0)\nlet _ ='],
    ["record.ax", "    fs_write", 'let _ = execute("commit", 0)\nfs_write'],
  ],
  ["a folder below the old one", ["record.ax", "out/", "out/paid/"]],
  [
    "a helper drawn out",
    [
      "pay.ax",
      "fn main(judge: String) ->",
      "fn main(judge: String) -> String !{net.fetch} { post(judge) }\nfn post(judge: String) ->",
    ],
  ],
  ["a renamed variable", ["judge.ax", "tone", "manner"]],
  ["a field that is no longer sent", ["judge.ax", " ++ load.customer.plan", ""]],
  [
    "a field that now only steers",
    ["judge.ax", "load.customer.plan", '(if load.customer.plan == "pro" { "!" } else { "" })'],
  ],
  [
    "code that nothing calls",
    ["pay.ax", "fn main", 'fn old() -> String !{net.fetch} { net_fetch("https://old.example.com/") }\nfn main'],
  ],
  ["a renamed step", [FLOW, '"pay"', '"send"']],
  ["a renamed step with its file", [FLOW, '"pay', '"send'], ["pay.ax", "send.ax"]],
  ["the same, and reworded", [FLOW, '"pay', '"send'], ["pay.ax", "send.ax"], ["send.ax", "/refunds", "/v2/refunds"]],
  ["renamed gates", [FLOW, '"money"', '"budget-owner"'], [FLOW, '"legal"', '"lawyer"']],
  ["a renamed trigger", [FLOW, '"request"', '"asked"'], ["load.ax", "request", "asked"]],
  ["a renamed scoring step", [FLOW, '"score"', '"rate"']],
  ["a moved source", [FLOW, "judge.ax", "steps/judge.ax"], ["judge.ax", "steps/judge.ax"]],
  ["a moved workflow", ["refunds/", "billing/returns/"]],
  ["a moved mask", ["libs/mask/", "libs/hide/"], ["judge.ax", '"mask"', '"hide"'], [POLICY, "libs/mask", "libs/hide"]],
  ["comments and layout in the mask", [MASK, "{ first_letter", "{\n    // Keeps one letter.\n    first_letter"]],
  ["a change beside the mask", [MASK, "string_to_upper", "string_to_lower"]],
  [
    "one more gate",
    [FLOW, '["money"]', '["money", "boss"]'],
    [
      FLOW,
      '{ "id": "record"',
      '{ "id": "boss", "kind": "approval_gate", "required_role": "boss", "depends_on": ["judge"] }, { "id": "record"',
    ],
  ],
  [
    "a step that formats what was approved",
    { "refunds/tidy.ax": 'fn main() -> String { "v2" }' },
    [FLOW, '["money"]', '["tidy"]'],
    [FLOW, '{ "id": "record"', '{ "id": "tidy", "source": "tidy.ax", "depends_on": ["money"] }, { "id": "record"'],
    ["pay.ax", "judge: String", "judge: String, tidy: String"],
  ],
  [
    "tighter limits",
    [FLOW, "9000", "900"],
    [FLOW, '"max_attempts": 2', '"max_attempts": 1'],
    [FLOW, ": 200 }", ": 100 }"],
  ],
  [
    "a tighter policy",
    [POLICY, "box/*", "box/small"],
    [POLICY, '"field": "email", ', ""],
    [POLICY, '"to": "llm.call"', '"to": "*"'],
  ],
  ["a removed step", [FLOW, /,\n {2}\{ "id": "record".*/g, ""], ["record.ax", "fn main", "fn unused"]],
  ["line ends of Windows", ["", "\n", "\r\n"]],
])("harmless: %s", async (_, ...edits) => {
  const { gains, fingerprint } = await diffAfter(edits);
  expect([gains, fingerprint]).toEqual([[], undefined]);
});

describe("what is not known", () => {
  const anyHost = edited(REFUNDS, [["pay.ax", '"https://pay.example.com/refunds"', "judge"]]);

  test("a known host in place of any is no gain, but one beside it is", async () => {
    const inPlace = await diffAfter([["pay.ax", "(judge,", '("https://pay.example.com/",']], anyHost);
    const beside = await diffAfter(
      [["pay.ax", "{ net_", '{ net_request("https://a.example.com/", "POST", "") ++ net_']],
      anyHost,
    );
    expect([inPlace.gains, beside.gains[0]]).toEqual([[], "pay: POST a.example.com"]);
  });

  test("a computed column hides no other", async () => {
    const computed = edited(REFUNDS, [[CRM, "email, plan from", "email, upper(plan) as plan from"]]);
    expect((await diffAfter([[CRM, "id = ?", "id = ? limit 1"]], computed)).gains).toEqual([]);
    expect((await diffAfter([[CRM, "upper(plan)", "upper(email)"]], computed)).gains).not.toEqual([]);
  });
});

test("a database that is no longer read-only is a gain", async () => {
  const readOnly = edited(REFUNDS, [[POLICY, '"llm_policy"', '"db_policy": { "read_only": true }, "llm_policy"']]);
  expect((await diffAfter([[POLICY, '"read_only": true', '"read_only": false']], readOnly)).gains).toEqual([
    "changes to the database",
  ]);
});

test("a fingerprint outlasts harmless edits, and tells apart gains that read alike", async () => {
  const of = async (...edits) => (await diffAfter(edits)).fingerprint;
  const host = ["pay.ax", "pay.example", "dump.example"];
  expect(await of(host, ["pay.ax", "fn main", "// Pays.\nfn main"], [FLOW, "9000", "10"])).toBe(await of(host));
  expect(await of([MASK, "0, 1", "0, 2"])).not.toBe(await of([MASK, "0, 1", "0, 99"]));
  expect(await of([POLICY, '"email"', '"name"'])).not.toBe(await of([POLICY, '"email"', '"plan"']));
});

describe("a chain of 1,000 steps", () => {
  const chain = (stepAt, files) => ({
    ...files,
    "workflow.json": JSON.stringify({
      steps: Array.from({ length: 1000 }, (_, index) => ({ id: `s${index}`, ...stepAt(index) })),
    }),
  });

  test("gives one entry for each lost gate", async () => {
    const gate = { kind: "approval_gate", required_role: "boss" };
    const step = { source: "a.ax", capabilities: ["time.now"] };
    const files = chain((index) => (index % 2 ? step : gate), {
      "a.ax": "fn main() -> Int !{time.now} { time_now() }",
    });
    const { gains } = await diffAfter([[FLOW, '{"steps"', '{"edges":[],"steps"']], files);
    expect([gains.length, gains[0]]).toEqual([
      500,
      "lets steps `s1`, `s101`, `s103`, `s105`, `s107` and 495 more run without waiting for gate `s0` (`boss`)",
    ]);
  });

  test("with too many flows fails once it has changed, and only then", async () => {
    const source = (index) =>
      `fn main(${index ? `s${index - 1}: String` : ""}) -> String !{net.fetch} { net_request("https://h${index}.test/", "POST", ${index ? `s${index - 1}` : '""'}) }`;
    const sources = Object.fromEntries(Array.from({ length: 1000 }, (_, index) => [`s${index}.ax`, source(index)]));
    const files = chain((index) => ({ source: `s${index}.ax`, capabilities: ["net.fetch", "step.input"] }), sources);
    expect((await diffAfter([], files)).gains).toEqual([]);
    expect((await diffAfter([["s999.ax", ".test/", ".test/a"]], files)).gains).toEqual([
      "has changed, and has too many flows to compare them",
    ]);
  });
});

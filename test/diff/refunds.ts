// A refund workflow of the kind that teams run, and a way to compare it with a changed copy.
import { expect } from "vitest";
import { compareWithRevision } from "../../server/engine/revision-diff";
import { fixture, memoryFiles, ROOT } from "../support/fixture";

const scores = (wrong) => ({
  version: 1,
  examples: [100, 300, 500, wrong, 900].map((score) => ({ score, correct: score === 900 })),
});

export const REFUNDS = {
  "libs/crm/src/core.ax": `type Customer { name: String, email: String, plan: String }
fn select(sql: String, id: Int) -> List<Customer> !{db.query} {}
fn execute(sql: String, id: Int) -> Int !{db.query} {}
fn customer(id: Int) -> Customer !{db.query} {
    list_get(select("select name, email, plan from customers where id = ?", id), 0)
}`,
  "libs/mask/src/core.ax": `fn first_letter(text: String) -> String { string_slice(text, 0, 1) }
fn mask(text: String) -> String { first_letter(text) ++ "***" }
fn shout(text: String) -> String { string_to_upper(text) }`,
  "refunds/load.ax": `import "crm"
type Request { id: Int, reason: String, card: String }
type Claim { id: Int, reason: String, customer: Customer }
fn main(request: Request) -> Claim !{db.query} {
    Claim { id: request.id, reason: request.reason, customer: customer(request.id) }
}`,
  "refunds/judge.ax": `import "crm"
import "mask"
type Claim { reason: String, customer: Customer }
fn main(load: Claim) -> String !{llm.call, net.fetch, time.now} {
    let rates = net_request("https://rates.example.com/eur", "GET", "")
    let tone = if load.customer.name == "" { "" } else { " Be kind." }
    llm_call("Judge " ++ load.reason ++ load.customer.plan ++ mask(load.customer.email) ++ rates ++ tone, "box/small")
}`,
  "refunds/score.ax": `fn main(judge: String) -> Int !{llm.call} { parse_int(llm_call("How sure? " ++ judge, "box/small")) }`,
  "refunds/pay.ax": `fn main(judge: String) -> String !{net.fetch} { net_request("https://pay.example.com/refunds", "POST", judge) }`,
  "refunds/record.ax": `import "crm"
type Claim { id: Int }
fn main(load: Claim) -> Bool !{db.query, fs.write} {
    let _ = execute("insert into refunds (customer) values (?)", load.id)
    fs_write("out/" ++ int_to_string(load.id), "paid")
}`,
  "refunds/past.json": JSON.stringify(scores(700)),
  "refunds/workflow.json": `{ "edges": [], "steps": [
  { "id": "request", "kind": "external_trigger" },
  { "id": "load", "source": "load.ax", "capabilities": ["db.query", "step.input"], "depends_on": ["request"] },
  { "id": "judge", "source": "judge.ax", "capabilities": ["llm.call", "net.fetch", "time.now", "step.input"], "depends_on": ["load"],
    "timeout_ms": 9000, "budget": { "max_calls": 3, "max_tokens": 2000 } },
  { "id": "score", "source": "score.ax", "capabilities": ["llm.call", "step.input"], "depends_on": ["judge"] },
  { "id": "legal", "kind": "approval_gate", "required_role": "counsel", "depends_on": ["score"],
    "confidence_gate": { "source_step": "score", "calibration": "past.json", "alpha_permille": 200 } },
  { "id": "money", "kind": "approval_gate", "required_role": "finance", "depends_on": ["legal"] },
  { "id": "settled", "kind": "external_trigger", "depends_on": ["pay"] },
  { "id": "pay", "source": "pay.ax", "capabilities": ["net.fetch", "step.input"], "depends_on": ["money"],
    "retry": { "max_attempts": 2, "on_transient": true, "retry_on": ["transient_network"] } },
  { "id": "record", "source": "record.ax", "capabilities": ["db.query", "fs.write", "step.input"], "depends_on": ["settled"] }
] }`,
  "refunds/policy.json": `{ "default_allow": true,
  "net_policy": { "allowed_domains": ["*.example.com"] },
  "llm_policy": { "allowed_models": ["box/*"] },
  "deny_flows": [{ "from": "db.query", "field": "email", "to": "llm.call", "unless_through": ["libs/mask/src/core.ax#mask"] }] }`,
};

/**
 * Each edit is `[end of a path, old text, new text]`, and replaces every occurrence. `[old start, new start]` moves files,
 * and `{ path: text }` adds some.
 */
export function edited(files, edits) {
  let entries = Object.entries(files);
  for (const edit of edits) {
    const before = JSON.stringify(entries);
    if (!Array.isArray(edit)) entries.push(...Object.entries(edit));
    else if (edit.length === 2) entries = entries.map(([path, text]) => [path.replace(edit[0], edit[1]), text]);
    else
      entries = entries.map(([path, text]) => [
        path,
        path.endsWith(edit[0]) ? text.replaceAll(edit[1], edit[2]) : text,
      ]);
    expect(JSON.stringify(entries), `${edit} changes nothing`).not.toBe(before);
  }
  return Object.fromEntries(entries);
}

/** The diff from the files to their edited copy, with each gain as a line in `gains`. */
export async function diffAfter(edits, files = REFUNDS) {
  const history = async () => ({ filesAt: () => memoryFiles(files), workingFiles: () => [] });
  const { project } = fixture(edited(files, edits));
  const nameFile = (file) => file.slice(ROOT.length + 1);
  const diff = await compareWithRevision({ host: { history }, project, paths: [ROOT], nameFile }, "main");
  expect(diff.errors.map(({ message }) => message)).toEqual([]);
  const gains = [
    ...diff.changes.flatMap(({ name, file, gained, reach, flows }) =>
      [...gained.map(({ capability }) => capability), ...[...reach, ...flows].map(({ summary }) => summary)].map(
        (gain) => `${name ?? file}: ${gain}`,
      ),
    ),
    ...diff.policies.flatMap(({ allows }) => allows),
    ...diff.weakened.map(({ change }) => change),
  ];
  return { ...diff, gains };
}

import { showEnd } from "../../server/project/flows/flow";
import { flowsOf } from "../../server/project/flows/flows";
import { checkedFixture } from "../support/findings";

export const ALL =
  "!{db.query, llm.call, net.fetch, fs.read, fs.write, ui.render, step.input, actor.spawn, actor.send}";

export const CRM = `type Customer { name: String, email: String, plan: String }
fn select(sql: String) -> List<Customer> !{db.query} {}
fn execute(sql: String, value: String) -> Int !{db.query} {}
fn customers() -> List<Customer> !{db.query} { select("select name, email, plan from customers") }
fn first() -> Customer !{db.query} { list_get(customers(), 0) }
fn ask(prompt: String) -> String !{llm.call} { llm_call(prompt, "box") }`;

/** A program that imports the library above, from its `main`'s statements and any other items. */
export const program = (body, items = "") => `import "crm"\n${items}\nfn main() ${ALL} {\n${body}\n}`;

/** Each flow as "SOURCE#FIELD -> SINK", with `~>` for control. The files must have no error. */
export function flowsIn(texts) {
  const files = typeof texts === "string" ? { "main.ax": texts } : texts;
  const { project, id, findings } = checkedFixture({ "libs/crm/src/core.ax": CRM, ...files });
  const [error] = findings().filter(({ severity, rule }) => severity === "error" && !rule.includes("capability"));
  if (error) throw new Error(error.message);
  const { flows } = flowsOf(project, id(files["workflow.json"] ? "workflow.json" : "main.ax"));
  const shown = flows.map(
    ({ from, to, kind }) => `${showEnd(from)}#${from.field.name} ${kind === "data" ? "->" : "~>"} ${showEnd(to)}`,
  );
  return [...new Set(shown)].sort();
}

/** The fields that get to the model `box`, with `~` before one that only steers. */
export function fieldsAsked(texts) {
  return flowsIn(texts)
    .filter((flow) => flow.endsWith(" llm.call:box"))
    .map((flow) => `${flow.includes("~>") ? "~" : ""}${/#(\S+)/.exec(flow)[1]}`)
    .sort()
    .join(" ");
}

// What a `deny_flows` rule costs, and how the listing of flows grows, on projects in which data travels all the way.
import { spawnSync } from "node:child_process";
import { startEditor } from "./editor.mjs";
import { inFolder } from "./inputs.mjs";
import { BORUNA, ENVIRONMENT, median, milliseconds, printTable } from "./measure.mjs";

const range = (count) => Array.from({ length: count }, (_, index) => index);
const BOTH = "!{db.query, llm.call}";
const CRM = `type Customer { name: String, email: String, plan: String }
fn select(sql: String) -> List<Customer> !{db.query} {}
fn first() -> Customer !{db.query} { list_get(select("select name, email, plan from customers"), 0) }
`;
const ASK = (text) => `llm_call("Offer 1: " ++ ${text}, "box/small")`;

function callChain(depth) {
  const next = (index) => (index + 1 < depth ? `f${index + 1}(customer)` : ASK("customer.plan"));
  const links = range(depth).map(
    (index) => `fn f${index}(customer: Customer) -> String !{llm.call} { ${next(index)} }\n`,
  );
  return {
    edited: "main.ax",
    files: { "main.ax": `${CRM}fn main() -> String ${BOTH} { f0(first()) }\n${links.join("")}` },
  };
}

/** Layers of five packages, each of which calls all of the next layer. */
function diamonds(count) {
  const source = (name, first, text) => {
    const layer = first < count ? range(5).map((index) => first + index) : [];
    const body = layer.length > 0 ? layer.map((each) => `f${each}(${text})`).join(" ++ ") : ASK(text);
    return `${layer.map((each) => `import "p${each}"\n`).join("")}fn ${name} { ${body} }\n`;
  };
  const packages = range(count).map((index) => [
    `libs/p${index}/src/core.ax`,
    source(`f${index}(text: String) -> String !{llm.call}`, index - (index % 5) + 5, "text"),
  ]);
  const main = `${source(`main() -> String ${BOTH}`, 0, '"Offer 1: " ++ first().plan')}${CRM}`;
  return { edited: "main.ax", files: { "main.ax": main, ...Object.fromEntries(packages) } };
}

/** Each step asks a model about the answer of the one before. */
function pipeline(count) {
  const steps = range(count).map((index) => ({
    id: `s${index}`,
    source: `s${index}.ax`,
    capabilities: index ? ["llm.call", "step.input"] : ["db.query"],
  }));
  const source = (index) =>
    index
      ? `fn main(s${index - 1}: String) -> String !{llm.call} { ${ASK(`s${index - 1}`)} }\n`
      : `${CRM}fn main() -> String !{db.query} { first().plan }\n`;
  const sources = Object.fromEntries(range(count).map((index) => [`s${index}.ax`, source(index)]));
  return {
    edited: `s${count >> 1}.ax`,
    files: { "workflow.json": JSON.stringify({ steps }, undefined, 2), ...sources },
  };
}

const SHAPES = [
  ["A workflow of N steps", pipeline, [10, 100, 1000]],
  ["A call chain N deep", callChain, [50, 500, 5000]],
  ["N packages in diamonds", diamonds, [50, 500]],
];

const policy = (more) => JSON.stringify({ default_allow: true, ...more });
const POLICIES = [policy(), policy({ deny_flows: [{ from: "db.query", field: "email", to: "llm.call" }] })];

export async function benchFlows() {
  const rows = [];
  for (const [title, make, sizes] of SHAPES) {
    for (const size of sizes) {
      const { edited, files } = make(size);
      const [plain, ruled] = POLICIES.map((text) => ({ ...files, "boruna.json": "{}", "policy.json": text }));
      const cells = await inFolder(plain, (one) => inFolder(ruled, (other) => measure([one, other], plain, edited)));
      rows.push([title.replace("N", size.toLocaleString("en")), ...cells]);
    }
  }
  printTable(
    ["Without and with a rule, ms", "edit", "ratio", "check", "ratio", "capability flows", "its output, kB"],
    rows,
  );
}

/** The two projects take turns, so that a busy machine slows both alike. */
async function measure(folders, files, edited) {
  const compare = async (rounds, actions) => {
    const times = [[], []];
    for (const _ of range(rounds)) for (const [index, action] of actions.entries()) times[index].push(await action());
    const [without, withRule] = times.map(median);
    return [`${milliseconds(without)}, ${milliseconds(withRule)}`, `${(withRule / without).toFixed(2)}x`];
  };
  const editors = await Promise.all(folders.map((folder) => startEditor(folder, files)));
  const edits = [];
  for (const editor of editors) {
    await editor.open(edited);
    const edit = editor.swapping(edited, '"Offer |1', ["1", "2"]);
    edits.push(() => editor.settle().then(edit));
  }
  const edit = await compare(61, edits);
  for (const editor of editors) await editor.stop();
  const check = await compare(
    9,
    folders.map((folder) => () => run(folder, "check").time),
  );
  const listed = run(folders[1], "capability", "flows");
  return [...edit, ...check, milliseconds(listed.time), milliseconds(listed.bytes / 1000)];
}

function run(cwd, ...words) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, [BORUNA, ...words], {
    cwd,
    env: ENVIRONMENT,
    maxBuffer: 2 ** 30,
  });
  if (status !== 0) throw new Error(`${words.join(" ")}: ${status}\n${stdout.slice(0, 2000)}${stderr}`);
  return { time: performance.now() - start, bytes: stdout.length };
}

// Projects of several shapes. Each is a record of files, given a size.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { longSource } from "./long-source.mjs";

const json = (value) => JSON.stringify(value, undefined, 2);
const range = (count) => Array.from({ length: count }, (_, index) => index);
const ALLOWED = { allow: true, budget: 0 };
export const POLICY = json({ rules: { "net.fetch": ALLOWED, "step.input": ALLOWED, "time.now": ALLOWED } });

export const oneFile = (lines) => ({ "main.ax": longSource(lines) });

/** Ten files to a workflow. Every step imports one library, and one policy rules them all. */
export function manyWorkflows(files) {
  const project = {
    "boruna.json": "{}",
    "policy.json": POLICY,
    "libs/common/package.ax.json": json({ name: "common", required_capabilities: ["net.fetch"] }),
    "libs/common/src/core.ax": `type Page { title: String, size: Int }

fn load(path: String) -> Page !{net.fetch} {
    let body = net_fetch("https://example.com/" ++ path)
    Page { title: path, size: __builtin_string_len(body) }
}
`,
  };
  for (const flow of range(files / 10)) {
    const steps = range(9).map((step) => ({ id: `s${step}`, source: `s${step}.ax`, capabilities: ["net.fetch"] }));
    project[`flows/f${flow}/workflow.json`] = json({ steps });
    for (const step of range(9)) project[`flows/f${flow}/s${step}.ax`] = stepSource(flow * 9 + step);
  }
  return project;
}

const stepSource = (number) => `import "common"

enum Verdict { Short, Long(Int) }

fn judge(page: Page) -> Verdict {
    if page.size > ${number} { Verdict::Long(page.size) } else { Verdict::Short }
}

fn main() -> Int !{net.fetch} {
    let mut total = 0
    for path in ["a/${number}", "b/${number}"] {
        let page = load(path)
        total = total + match judge(page) { Short => 1, Long(size) => size }
    }
    total
}
`;

/** Each step reads the one before it. */
export function longWorkflow(count) {
  const steps = range(count).map((step) => ({ id: `s${step}`, source: `s${step}.ax`, capabilities: ["step.input"] }));
  const source = (step) =>
    `fn main() -> Int !{step.input} { ${step ? `__builtin_string_len(step_input("s${step - 1}"))` : "0"} }\n`;
  return {
    "policy.json": POLICY,
    "workflow.json": json({ steps }),
    ...Object.fromEntries(range(count).map((step) => [`s${step}.ax`, source(step)])),
  };
}

/** Layers of five packages, each depending on all of the next layer. Only the last needs a capability. */
export function diamonds(count) {
  const layer = (first) => (first < count ? range(5).map((index) => [`p${first + index}`, "1.0.0"]) : []);
  const manifest = (name, next) =>
    json({
      name,
      version: "1.0.0",
      required_capabilities: ["time.now"],
      dependencies: Object.fromEntries(layer(next)),
    });
  const project = { "package.ax.json": manifest("top", 0) };
  for (const index of range(count)) {
    const next = index - (index % 5) + 5;
    project[`libs/p${index}/package.ax.json`] = manifest(`p${index}`, next);
    project[`libs/p${index}/src/core.ax`] =
      next < count ? `fn f${index}() -> Int { ${index} }\n` : `fn f${index}() -> Int !{time.now} { time_now() }\n`;
  }
  return project;
}

export function callChain(depth, annotation = " !{time.now}") {
  const link = (name, next) => `fn ${name}() -> Int${annotation} { ${next}() }\n`;
  const links = range(depth).map((index) => link(`f${index}`, index + 1 < depth ? `f${index + 1}` : "time_now"));
  return { "main.ax": link("main", "f0") + links.join("") };
}

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** Writes the files to a temporary folder for as long as `use` takes. */
export async function inFolder(files, use) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "boruna-bench-")));
  try {
    writeFiles(folder, files);
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function countdownApp(count) {
  return {
    "app.ax": `type Msg { tag: String, payload: Int }
type Effect { kind: String, payload: String, callback_tag: String }
type Next { state: Int, effects: List<Effect> }
fn init() -> Int { ${count} }
fn update(left: Int, msg: Msg) -> Next {
    let again = Effect { kind: "timer", payload: "", callback_tag: "tick" }
    Next { state: left - 1, effects: if left > 0 { [again] } else { [] } }
}
fn view(left: Int) -> String { int_to_string(left) }
`,
  };
}

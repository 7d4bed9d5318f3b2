import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BORUNA, folderWith } from "../support/command";
import { allowing, manifest, stepsListing } from "../support/workflows";

const STAMP = 'fn main() -> Int {\n\tlet note = "中😀" time_now()\n}\n';

test("a finding is shown with its excerpt, underlined in step with tabs and wide characters", () => {
  const { status, stdout } = folderWith({ "my steps/a.ax": STAMP }).boruna("check");
  expect(status).toBe(1);
  expect(stdout).toBe(`error[undeclared-capability]: \`main\` needs \`time.now\` but does not declare it.
 --> my steps/a.ax:2:19
2 |     let note = "中😀" time_now()
  |                       ^^^^^^^^
  It calls \`time_now\`, which needs it.
  Add it to the \`!{...}\` of \`main\`.
  my steps/a.ax:1:4: \`main\` is declared here

Checked 1 file: 1 error.
`);
});

test("a heading is the whole fact, whatever the names in it hold", () => {
  const folder = folderWith({
    "workflow.json": JSON.stringify({ steps: [{ id: "a", source: "a.ax" }] }),
    "a.ax": 'fn main() -> String !{step.input} { step_input("Dr. No") }',
  });
  expect(folder.boruna("check").stdout).toContain(
    "error[step-input]: Step `a` cannot read `Dr. No`: it is no key of its `inputs` and no earlier step.\n",
  );
});

test("colour is used only when asked for, and a file's control characters never reach the terminal", () => {
  const folder = folderWith({ "a.ax": 'fn main() -> Int { "\u001b[2J" }' });
  expect(folder.boruna("check").stdout).not.toContain("\u001b");
  const coloured = folder.boruna("check", { env: { FORCE_COLOR: "1" } }).stdout;
  expect(coloured).toContain("\u001b[31m");
  expect(coloured).not.toContain("\u001b[2J");
});

test("--json has the reference's shape, with patches of whole lines", () => {
  const { diagnostics, version } = folderWith({ "a.ax": STAMP }).boruna("lang check a.ax --json").json();
  expect([version, diagnostics]).toMatchObject([
    1,
    [
      {
        id: "E007",
        rule: "undeclared-capability",
        location: { file: "a.ax", line: 2, col: 19, end_line: 2, end_col: 27 },
        suggested_patches: [
          {
            confidence: "high",
            edits: [{ start_line: 1, old_text: "fn main() -> Int {", new_text: "fn main() -> Int !{time.now} {" }],
          },
        ],
      },
    ],
  ]);
});

test("errors in what the named files rest on are reported too", () => {
  const folder = folderWith({
    "flow/workflow.json": stepsListing({ a: [] }),
    "flow/a.ax": 'import "text"\nfn main() -> Int { size() }',
    "libs/text/src/core.ax": "fn size() -> Int { true }",
    "libs/other/src/core.ax": "fn size() -> Int { true }",
    "policy.json": "{",
  });
  const { diagnostics } = folder.boruna("check flow --json").json();
  const errors = diagnostics.filter(({ severity }) => severity === "error").map(({ location }) => location.file);
  expect(errors.sort()).toEqual(["libs/text/src/core.ax", "policy.json"]);
});

test("--fix keeps a byte order mark and CRLF, and leaves a registry's packages alone", () => {
  const published = "packages/registry/clock/1.0.0/src/core.ax";
  const folder = folderWith({
    "a.ax": "\uFEFFfn main() -> Int {\r\n    time_now()\r\n}\r\n",
    "packages/registry/clock/1.0.0/package.ax.json": manifest("clock"),
    [published]: "fn now() -> Int { time_now() }",
  });
  expect(folder.boruna("lang repair").stderr).toBe("Fixed a.ax: Declare `time.now` in `main`\n");
  expect(folder.read("a.ax")).toBe("\uFEFFfn main() -> Int !{time.now} {\r\n    time_now()\r\n}\r\n");
  expect(folder.read(published)).toBe("fn now() -> Int { time_now() }");
});

test.each(["check --fix", "fmt"])("%s leaves a read-only file whole and says so", (command) => {
  const folder = folderWith({ "a.ax": STAMP });
  chmodSync(join(folder.path, "a.ax"), 0o444);
  const { status, stderr } = folder.boruna(command);
  expect([status, stderr, folder.read("a.ax")]).toEqual([2, expect.stringContaining("read-only"), STAMP]);
});

test.each([
  ["check absent", "`absent` does not exist"],
  ["check . --policy allow", "one of allow-all, deny-all, default"],
  ["check latin.ax", "UTF-8"],
  ["check . --format xml", "Allowed choices"],
  ["workflow validate .", "`workflow.json` does not exist"],
  ["run .", "Name an `.ax` file"],
  ["workflow validate latin.ax", "UTF-8"],
  ["capability why net.fech", "Did you mean `net.fetch`?"],
  ["pkg tree", "no package.ax.json"],
  ["chek", "Did you mean check?"],
])("%s exits with 2 and one message", (command, message) => {
  const { status, stderr } = folderWith({ "latin.ax": Buffer.from("// café", "latin1") }).boruna(command);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("a reader that closes the pipe early changes neither the status nor stderr", async () => {
  const folder = folderWith({ "a.ax": `fn main() {\n${"time_now()\n".repeat(3000)}}` });
  const child = spawn(process.execPath, [BORUNA, "check"], { cwd: folder.path });
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  child.stdout.once("data", () => child.stdout.destroy());
  expect([(await once(child, "close"))[0], stderr]).toEqual([1, ""]);
});

test("workflow validate gives the order and the reference's hash", () => {
  const folder = folderWith({
    "workflow.json": {
      schema_version: 1,
      name: "n",
      version: "1",
      edges: [],
      steps: { a: { kind: "source", source: "a.ax" } },
    },
    "a.ax": "fn main() -> Int { 1 }",
    "policy.json": allowing([]),
  });
  expect(folder.boruna("workflow validate . --print-hash").stdout).toBe(`Workflow \`n\` 1 is valid.
  policy: policy.json
  execution order: a
workflow_hash=ae65a850ea180ebc2ef385ace008ecaee13afdd5f11b85d7ede1f3d28d0d235b
`);
  folder.write("a.ax", STAMP);
  expect(folder.boruna("workflow validate . --json").json().valid).toBe(false);
});

test("no other policy takes the place of a broken link", () => {
  const folder = folderWith({
    "policy.json": { default_allow: true },
    "flow/workflow.json": { steps: [{ id: "a", source: "a.ax" }] },
    "flow/a.ax": "fn main() -> Int { 0 }",
  });
  symlinkSync("gone.json", `${folder.path}/flow/policy.json`);
  expect(folder.boruna("check --json").json().diagnostics).toContainEqual(
    expect.objectContaining({ rule: "invalid-policy", message: expect.stringContaining("a link to a file") }),
  );
});

test("a source that a step names through a link has each finding once", () => {
  const folder = folderWith({
    "flow/workflow.json": { steps: [{ id: "a", source: "a.ax", capabilities: ["step.input"] }] },
    "common/a.ax": 'fn main() -> String { step_input("nothing") }',
  });
  symlinkSync("../common/a.ax", `${folder.path}/flow/a.ax`);
  const errors = folder
    .boruna("check --json")
    .json()
    .diagnostics.filter(({ severity }) => severity === "error");
  expect(errors.map(({ rule, location }) => `${location.file} ${rule}`)).toEqual([
    "common/a.ax undeclared-capability",
    "common/a.ax step-input",
  ]);
});

test("another product's policy is left alone until a run meets it, which says how to settle that", () => {
  const folder = folderWith({ "a.ax": "fn main() -> Int { 0 }", "policy.json": { Version: "1", Statement: [] } });
  expect(folder.boruna("check").status).toBe(0);
  expect(folder.boruna("run a.ax")).toMatchObject({ status: 1, stderr: expect.stringContaining("`exclude`") });
});

test("a source file is not taken for a policy", () => {
  const { status, stderr } = folderWith({ "a.ax": "fn main() -> Int { 0 }" }).boruna("check --policy a.ax");
  expect([status, stderr]).toEqual([2, expect.stringContaining("`a.ax` is not a policy")]);
});

test("JSON keeps users' text, and none of it can steer the terminal", () => {
  const name = "\u009b2J\u202e.ax";
  const { stdout, json } = folderWith({ [name]: STAMP }).boruna("check --json");
  expect(stdout).toContain("\\u009b2J\\u202e.ax");
  expect(json().diagnostics[0].location.file).toBe(name);
});

test.each([
  ['```json\n{"libs": []}\n```', "remove the lines of the Markdown code fence"],
  ['{"libs": NaN}', "JSON has no `NaN`"],
])("%s is refused for what it is", (text, cause) => {
  expect(folderWith({ "boruna.json": text }).boruna("check").stdout).toContain(`This is not valid JSON: ${cause}.`);
});

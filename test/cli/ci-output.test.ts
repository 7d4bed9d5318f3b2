import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import { folderWith } from "../support/command";
import { stepsListing } from "../support/workflows";

const PROJECT = {
  ".git/HEAD": "",
  "my flow/workflow.json": { steps: [{ id: "[x](y) {0} 50%\n::stop-commands::a", source: "a, b.ax" }] },
  "my flow/a, b.ax": "fn main() -> Int { time_now() }",
  "other/workflow.json": stepsListing({}),
};

function expectValidSarif(log) {
  const { id, $schema, ...schema } = JSON.parse(
    readFileSync("node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json", "utf8"),
  );
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
  expect([validate(log), validate.errors]).toEqual([true, null]);
}

test("SARIF has a denied flow's route as a code flow, from the source to the call", () => {
  const folder = folderWith({
    "policy.json": { default_allow: true, deny_flows: [{ from: "fs.read", to: "llm.call" }] },
    "ask.ax":
      'fn key() -> String !{fs.read} { fs_read("key") }\nfn main() -> String !{fs.read, llm.call} { llm_call(key(), "box/a") }',
  });
  const log = folder.boruna("check --format sarif").json();
  expectValidSarif(log);
  const stops = log.runs[0].results[0].codeFlows[0].threadFlows[0].locations.map(({ location }) => location);
  expect(stops.map(({ physicalLocation, message }) => `${physicalLocation.region.startLine} ${message.text}`)).toEqual([
    "1 `fs_read` gives the answer from `fs.read:key`",
    "2 `key` returns it",
    "2 `llm_call` gets it",
  ]);
});

test("SARIF follows the 2.1.0 schema, with paths from the repository's root and users' text escaped", () => {
  const folder = folderWith(PROJECT);
  const log = folder.boruna("check --format sarif", { cwd: join(folder.path, "my flow") }).json();
  expectValidSarif(log);
  const [{ results, tool }] = log.runs;
  expect(results.map(({ level, ruleIndex }) => `${level} ${tool.driver.rules[ruleIndex].id}`)).toEqual([
    "error undeclared-capability",
    "note no-policy",
    "error step-capability-missing",
  ]);
  expect(results[0].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: "my%20flow/a%2C%20b.ax", uriBaseId: "%SRCROOT%" },
    region: { startLine: 1, startColumn: 20, endLine: 1, endColumn: 28 },
  });
  expect(results[2].message.text).toContain("\\[x\\](y) {{0}}");
  for (const { shortDescription, fullDescription, help } of tool.driver.rules) {
    expect(fullDescription.text).not.toBe(shortDescription.text);
    expect([help.text, help.markdown]).toEqual(Array(2).fill(expect.stringContaining("```")));
  }
});

test("each GitHub annotation is one line, whatever a name holds", () => {
  const { status, stdout } = folderWith(PROJECT).boruna(["check", "my flow", "--format", "github"]);
  const lines = stdout.trimEnd().split("\n");
  expect([status, lines.map((line) => line.split(" ")[0])]).toEqual([1, ["::error", "::notice", "::error"]]);
  expect(lines[0]).toContain(
    "file=my flow/a%2C b.ax,line=1,endLine=1,col=20,endColumn=28,title=undeclared-capability::my flow/a, b.ax:1:20: `main`",
  );
  expect(lines[2]).toContain("50%25");
});

test("a file that is reached through a link is named by its real path", () => {
  const folder = folderWith(PROJECT);
  symlinkSync("my flow", join(folder.path, "linked"));
  expect(folder.boruna("check linked --format github").stdout).toMatch(/^::error file=my flow\//);
  const { stdout } = folder.boruna("check linked --format sarif");
  expect([stdout.includes('"my%20flow/workflow.json"'), stdout.includes('"linked/')]).toEqual([true, false]);
});

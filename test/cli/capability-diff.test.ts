import { execFileSync } from "node:child_process";
import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { folderWith } from "../support/command";
import { allowing, manifest, stepsListing } from "../support/workflows";

const LIBRARY = "libs/text/src/core.ax";

function repository() {
  const folder = folderWith({
    "flow/workflow.json": stepsListing({ tidy: [] }),
    "flow/tidy.ax": 'import "text"\nfn main() -> String { tidy("a") }',
    "flow/policy.json": allowing([]),
    "libs/text/package.ax.json": manifest("text"),
    [LIBRARY]: "fn tidy(text: String) -> String { text }",
  });
  for (const words of ["init -q", "add .", "commit -qm first"]) git(folder.path, ...words.split(" "));
  return folder;
}

function git(cwd, ...words) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  return execFileSync("git", [...identity, ...words], { cwd, encoding: "utf8" });
}

test("a gain through a dependency fails, with its route, in each format", () => {
  const folder = repository();
  expect(folder.boruna("capability diff HEAD")).toMatchObject({
    status: 0,
    stdout: "Nothing was gained since `HEAD`.\n",
  });
  folder.write(LIBRARY, "fn tidy(text: String) -> String !{net.fetch} { net_fetch(text) }");
  folder.write("flow/policy.json", allowing(["net.fetch"]));

  const text = folder.boruna("capability diff HEAD flow");
  expect(text.status).toBe(1);
  expect(text.stdout).toMatch(/step `tidy`.*\n {2}\+ `net.fetch`, now needed/);
  expect(text.stdout).toMatch(/calls `net_fetch` +libs\/text\/src\/core.ax:1:48/);
  expect(folder.boruna("capability diff HEAD --json").json()).toMatchObject({
    has_gains: true,
    changes: [
      { kind: "step", name: "tidy", gained: [{ capability: "net.fetch" }] },
      { kind: "package", name: "text", gained: [{ capability: "net.fetch" }] },
    ],
    policies: [{ name: "flow/policy.json", newly_allows: ["`net.fetch`"] }],
  });
  expect(folder.boruna("capability diff HEAD --format markdown").stdout).toContain("- **Newly allows** `net.fetch`");
});

test("a name stays text in Markdown", () => {
  const folder = repository();
  folder.write("flow/workflow.json", {
    steps: [{ id: "`<img src=x>[a](b)`\n# c", source: "tidy.ax", capabilities: ["random"] }],
  });
  const { stdout } = folder.boruna("capability diff HEAD --format markdown");
  expect(stdout.replace(/\\`|`[^`]*`/g, "")).not.toMatch(/(?<!\\)<img|(?<!\\)\[a|^# c/m);
});

test.each([
  ["flow/workflow.json", '{ "steps": '],
  ["flow/policy.json", '{ "default_allow": true, }'],
  ["libs/text/package.ax.json", "[]"],
  [LIBRARY, "fn tidy(text: String) -> String { net_fetch( }"],
])("a broken %s never reads as clean", (path, text) => {
  const folder = repository();
  folder.write(path, text);
  const { status, stdout, stderr } = folder.boruna("capability diff HEAD");
  expect([status, stdout.includes("Nothing was gained"), stderr.includes(path)]).toEqual([1, false, true]);
});

test("an unknown revision, or no repository, is one message", () => {
  expect(repository().boruna("capability diff nowhere")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("`nowhere` is no revision"),
  });
  expect(folderWith().boruna("capability diff HEAD")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("not in a git repository"),
  });
});

const GROWN = stepsListing({ tidy: ["fs.write"] });

test.each([
  ["exclude", { "boruna.json": { exclude: ["flow"] } }],
  [".gitignore", { ".gitignore": "flow/\n" }],
  ["the files of an evidence bundle", { "flow/audit_log.json": [], "flow/manifest.json": {} }],
])("a gain does not hide behind %s, and hiding alone fails too", (_, files) => {
  const folder = repository();
  for (const [path, text] of Object.entries(files)) folder.write(path, text);
  expect(folder.boruna("capability diff HEAD")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("`flow/workflow.json` is newly left out of checks."),
  });
  folder.write("flow/workflow.json", GROWN);
  expect(folder.boruna("capability diff HEAD --json").json()).toMatchObject({
    changes: [{ name: "tidy", gained: [{ capability: "fs.write" }], lost: [] }],
    weakened_checks: [{ file: "flow/workflow.json" }],
  });
});

test("a new workflow cannot arrive excluded, but another product's file and ignored output can", () => {
  const folder = repository();
  folder.write("boruna.json", { exclude: ["other", "new"] });
  folder.write(".gitignore", "build\n");
  folder.write("other/workflow.json", { nodes: [] });
  folder.write("build/workflow.json", GROWN);
  expect(folder.boruna("capability diff HEAD").status).toBe(0);
  folder.write("new/workflow.json", GROWN);
  folder.write("new/tidy.ax", "fn main() -> Int { 0 }");
  expect(folder.boruna("capability diff HEAD --json").json().changes).toMatchObject([
    { file: "new/workflow.json", gained: [{ capability: "fs.write" }] },
  ]);
});

test("a policy that is named is compared, though it is in force nowhere", () => {
  const folder = repository();
  folder.write("production.json", allowing(["fs.write"]));
  expect(folder.boruna("capability diff HEAD production.json --json").json().policies).toMatchObject([
    { name: "production.json", newly_allows: ["`fs.write`"] },
  ]);
});

test("a step's source that is named alone is compared as a program", () => {
  const folder = repository();
  folder.write("flow/tidy.ax", "fn main() -> Int !{time.now} { time_now() }");
  expect(folder.boruna("capability diff HEAD flow/tidy.ax --json").json().changes[0]).toMatchObject({
    kind: "program",
    gained: [{ capability: "time.now" }],
  });
});

const FETCHING = 'fn main() -> String !{net.fetch} { net_fetch("https://example.com") }';

test("git's variables for a hook, or for a repository that lies apart, make no gain", () => {
  const folder = repository();
  folder.write("flow/tidy.ax", FETCHING);
  git(folder.path, "commit", "-qam", "second");
  const second = join(folderWith().path, "second");
  git(folder.path, "worktree", "add", "-q", second);
  const GIT_DIR = join(folder.path, ".git/worktrees/second");
  const inHook = { cwd: second, env: { GIT_DIR, GIT_INDEX_FILE: join(GIT_DIR, "index") } };
  expect(["HEAD", "HEAD~1"].map((from) => folder.boruna(`capability diff ${from} flow`, inHook).status)).toEqual([
    0, 1,
  ]);

  renameSync(join(folder.path, ".git"), join(folder.path, "store"));
  const apart = { env: { GIT_DIR: "store", GIT_WORK_TREE: "." } };
  expect(["HEAD", "HEAD~1"].map((from) => folder.boruna(`capability diff ${from} flow`, apart).status)).toEqual([0, 1]);
});

test("a partial clone fetches the folder's files at once, a library's when it is read, and no others", () => {
  const origin = repository();
  const names = ["flow/a.ax", "flow/b.ax", "flow/c.ax", LIBRARY, "other/d.ax", "notes.txt"];
  for (const round of ["old", "new"]) {
    for (const name of names) origin.write(name, `fn tidy(text: String) -> String { text } // ${name} ${round}`);
    git(origin.path, "add", ".");
    git(origin.path, "commit", "-qm", round);
  }
  git(origin.path, "config", "uploadpack.allowFilter", "true");
  const clone = folderWith();
  git(clone.path, "clone", "-q", "--filter=blob:none", pathToFileURL(origin.path).href, ".");
  const packs = () =>
    readdirSync(join(clone.path, ".git/objects/pack")).filter((name) => name.endsWith(".pack")).length;
  const before = packs();
  expect(clone.boruna("capability diff HEAD~1 flow", { env: { GIT_NO_LAZY_FETCH: undefined } }).status).toBe(0);
  const absent = git(clone.path, "rev-list", "--objects", "--missing=print", "HEAD~1^{tree}").match(/^\?/gm);
  expect([packs() - before, absent.length]).toEqual([2, 2]);
});

test("reach and flows are shown in each format, and `--accept` passes exactly them", () => {
  const folder = repository();
  const asking = (prompt) => `fn main() -> String !{net.fetch, llm.call} { llm_call(${prompt}, "box/<b>") }`;
  folder.write("ask.ax", asking('net_fetch("https://a.test/")'));
  expect(folder.boruna("capability diff HEAD").stdout).toMatch(
    /new reach: GET a.test +ask.ax:1:55\n {2}\+ the answer from `net.fetch:a.test` reaches `llm.call:box\/<b>`\n +`net_fetch` gives/,
  );
  const { fingerprint, changes } = folder.boruna("capability diff HEAD --json").json();
  expect(changes[0]).toMatchObject({ reach: [{ target: "box/<b>" }, { target: "a.test" }], flows: [{ kind: "data" }] });
  const { stdout } = folder.boruna("capability diff HEAD --format markdown");
  expect(stdout).toContain("- **New reach** of `llm.call`: `box/<b>` (`ask.ax:1:46`)");
  expect(stdout).toContain(`\`--accept ${fingerprint}\``);

  const accepting = () =>
    folder.boruna(`capability diff HEAD .. --accept ${fingerprint}`, { cwd: join(folder.path, "flow") });
  expect(accepting()).toMatchObject({ status: 0, stdout: expect.stringContaining("are accepted") });
  folder.write("ask.ax", asking('net_fetch("https://b.test/")'));
  expect(accepting()).toMatchObject({ status: 1, stdout: expect.stringContaining("not the ones") });
});

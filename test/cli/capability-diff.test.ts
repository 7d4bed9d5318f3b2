import { execFileSync } from "node:child_process";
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
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const words of ["init -q", "add .", "commit -qm first"]) {
    execFileSync("git", [...identity, ...words.split(" ")], { cwd: folder.path });
  }
  return folder;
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

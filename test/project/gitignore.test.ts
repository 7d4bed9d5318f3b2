import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DISK, toFileId } from "../../server/host/disk";
import { createProject } from "../../server/project/create-project";
import { relativePath } from "../../server/project/paths";
import { folderWith } from "../support/command";

const FOLDERS = ["", "gen/", "sub/", "sub/gen/", "sub/gen/gen/", "sub/gen/[x] y/"];
const SOURCES = FOLDERS.flatMap((folder) => ["a.ax", "b.tmp.ax", "é.ax"].map((name) => folder + name));

/** Writes a `.gitignore` into each of the folders, and expects a search to find the sources that git lists. */
function comparison() {
  const { path } = folderWith(Object.fromEntries(SOURCES.map((source) => [source, ""])));
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...words) => execFileSync("git", words, { cwd: path, env, encoding: "utf8" });
  git("init", "-q");
  return (ignoreFiles) => {
    for (const [at, folder] of FOLDERS.entries())
      writeFileSync(join(path, folder, ".gitignore"), ignoreFiles[at] ?? "");
    const root = toFileId(path);
    const found = createProject(DISK, { folders: [root] }).filesIn(root);
    const listed = git("ls-files", "-oz", "--exclude-standard", "*.ax").split("\0").slice(0, -1);
    expect(found.map((file) => relativePath(root, file)).sort()).toEqual(listed.sort());
    return listed;
  };
}

test("a byte that is not UTF-8 costs no pattern", () => {
  expect(comparison()([Buffer.from("# g\xe9n\xe9r\xe9\ngen/\nsub/\n\xe9.ax\n*.tmp.ax", "latin1")])).toEqual([
    "a.ax",
    "é.ax",
  ]);
});

test("in a folder that an inner file takes back, the outer file's other patterns still hold", () => {
  const listed = comparison()(["gen/\n*.tmp.ax", "", "!gen/"]);
  expect(listed).not.toContain("sub/gen/b.tmp.ax");
  expect(listed).toContain("sub/gen/a.ax");
});

test("a search skips what git ignores", () => {
  const part = fc.constantFrom(
    "gen",
    "gen",
    "sub",
    "*",
    "**",
    "a.ax",
    "*.tmp.ax",
    "*.ax",
    "?.ax",
    "??.ax",
    "é*",
    "[a-f]*",
    "\\[x\\] y",
    "[z-a]",
    "g\\",
  );
  const line = fc
    .tuple(
      fc.constantFrom("", "", "!", "!", "/", "!/", "#"),
      fc.array(part, { minLength: 1, maxLength: 2 }),
      fc.constantFrom("", "", "/", "/", " ", "\r"),
    )
    .map(([start, parts, end]) => start + parts.join("/") + end);
  const ignoreFile = fc.array(line, { maxLength: 3 }).map((lines) => `${lines.join("\n")}\n`);
  const compare = comparison();
  fc.assert(
    fc.property(fc.array(ignoreFile, { minLength: 4, maxLength: 4 }), (files) => void compare(files)),
    { seed: 1, numRuns: 100 },
  );
});

import { execFileSync } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { win32 } from "node:path";
import { expect, test } from "vitest";
import { MAX_FILE_BYTES } from "../../grammar/notation";
import { openWorkspace } from "../../server/engine/workspace";
import { DISK, toFileId, toNativePath } from "../../server/host/disk";
import { nodeHost } from "../../server/host/index";
import { writeText } from "../../server/host/replace-file";
import { createProject } from "../../server/project/create-project";
import { createChecker } from "../../server/rules/checker";
import { folderOnDisk } from "./folder";

test.each([
  ["C:\\a b\\..\\c.ax", "c:/c.ax", "c:\\c.ax"],
  ["\\\\?\\D:\\a", "d:/a", "d:\\a"],
  ["\\\\host\\share\\a", "//host/share/a", "\\\\host\\share\\a"],
  ["\\\\?\\UNC\\host\\share\\a", "//host/share/a", "\\\\host\\share\\a"],
])("on Windows, %s is %s", (native, file, back) => {
  expect([toFileId(native, win32), toNativePath(file, win32)]).toEqual([file, back]);
});

test("reading gives text, or says why not", () => {
  const { id, path } = folderOnDisk({
    "bom.ax": "\uFEFFé\r\n",
    "latin.ax": Buffer.from([0xe9, 0x20]),
    "wide.ax": Buffer.from("\uFEFFa", "utf16le"),
    big: "",
  });
  expect(DISK.read(id("bom.ax"))).toEqual({ kind: "text", text: "é\r\n", hasBom: true });
  for (const name of ["latin.ax", "wide.ax"]) expect(DISK.read(id(name)).reason).toContain("not UTF-8");
  expect(["gone", "bom.ax/x", "."].map((name) => DISK.read(id(name)).kind)).toEqual([
    "missing",
    "missing",
    "unreadable",
  ]);
  truncateSync(path("big"), MAX_FILE_BYTES);
  expect(DISK.read(id("big")).kind).toBe("text");
  truncateSync(path("big"), MAX_FILE_BYTES + 1);
  expect(DISK.read(id("big")).kind).toBe("too-large");
});

test("a named pipe is neither listed nor waited for", () => {
  const { id, path } = folderOnDisk();
  execFileSync("mkfifo", [path("pipe.ax")]);
  expect([DISK.list(id(".")), DISK.read(id("pipe.ax")).reason]).toEqual([[], "it is not a regular file"]);
});

test("a search meets each file once, and an edit shows through every link to the file", () => {
  const { id, path, write } = folderOnDisk({
    "p/z/src/core.ax": "",
    "p/libs/.keep": "",
    "p/a.ax": "import z",
    "outside/b.ax": "",
    "far.ax": "",
  });
  for (const [link, target] of [
    ["z/up", ".."],
    ["z/top", "../.."],
    ["libs/z", "../z"],
    ["out", "../outside"],
    ["same.ax", "a.ax"],
    ["loop", "loop"],
  ]) {
    symlinkSync(target, path(`p/${link}`));
  }
  const project = createProject(DISK, { folders: [id("p")] });
  expect(project.filesIn(id("p"))).toEqual(["p/a.ax", "p/out/b.ax", "p/z/src/core.ax"].map(id));
  const importedText = () => project.module(id("p/a.ax")).imports[0].modules[0].tree.text;
  const linkedText = () => project.text(id("p/libs/z/src/core.ax")).text;
  expect([importedText(), linkedText()]).toEqual(["", ""]);
  write("p/z/src/core.ax", "// new");
  project.changed(id("p/z/src/core.ax"));
  expect([importedText(), linkedText()]).toEqual(["// new", "// new"]);
});

test("a package that is linked into libs is the one that lies in the project", () => {
  const { id, path } = folderOnDisk({ "packages/real/src/core.ax": "", "libs/.keep": "" });
  symlinkSync("../packages/real", path("libs/alias"));
  const library = createProject(DISK, { folders: [id(".")] }).findLibrary(id("a.ax"), "alias");
  expect(library).toMatchObject({ name: "alias", modules: [id("packages/real/src/core.ax")] });
});

test("the default root is the repository's, else the working folder", () => {
  const { id } = folderOnDisk({ "repository/.git": "", "repository/a/b.ax": "", "plain/a/b.ax": "" });
  const defaultRoot = (file, workingFolder) => openWorkspace(nodeHost({ workingFolder }), [file]).project.rootOf(file);
  expect(defaultRoot(id("repository/a/b.ax"), id("repository/a"))).toBe(id("repository"));
  expect(defaultRoot(id("plain/a/b.ax"), id("plain"))).toBe(id("plain"));
  expect(defaultRoot(id("plain/a/b.ax"), id("repository"))).toBe(id("plain/a"));
});

test("writing keeps the byte order mark, the mode and the link, and leaves nothing behind", async () => {
  const { id, path } = folderOnDisk({ "real.ax": "\uFEFFold" });
  chmodSync(path("real.ax"), 0o640);
  symlinkSync("real.ax", path("link.ax"));
  await writeText(id("link.ax"), "new");
  await writeText(id("made/new.ax"), "é");
  expect([readFileSync(path("real.ax"), "utf8"), readFileSync(path("made/new.ax"), "utf8")]).toEqual([
    "\uFEFFnew",
    "é",
  ]);
  expect([statSync(path("real.ax")).mode & 0o777, lstatSync(path("link.ax")).isSymbolicLink()]).toEqual([0o640, true]);
  expect(readdirSync(path("."))).toEqual(["link.ax", "made", "real.ax"]);
});

test("a read-only file is refused and left whole", async () => {
  const { id, path } = folderOnDisk({ "a.ax": "old" });
  chmodSync(path("a.ax"), 0o444);
  await expect(writeText(id("a.ax"), "new")).rejects.toThrow("read-only");
  expect(readFileSync(path("a.ax"), "utf8")).toBe("old");
});

test.each([
  ["steps", "`a.ax` cannot be read: permission denied"],
  ["libs", "`../libs` cannot be listed: permission denied"],
  ["libs/outer/src", "`core.ax` cannot be read: permission denied"],
  ["libs/inner", "has a manifest that cannot be read"],
])("what lies in the closed folder %s is not called missing", (closed, cause) => {
  const { id, path, write } = folderOnDisk({ "steps/a.ax": "import outer fn main() {}", "libs/outer/src/core.ax": "" });
  write("workflow.json", { steps: [{ id: "a", source: "steps/a.ax" }] });
  write("libs/outer/package.ax.json", { name: "outer", exposed_modules: ["core"], dependencies: { inner: "1.0.0" } });
  write("libs/inner/package.ax.json", { name: "inner", version: "1.0.0" });
  chmodSync(path(".."), 0o755);
  chmodSync(path(closed), 0);
  const user = process.geteuid();
  // The superuser may enter any folder.
  process.seteuid(user || 65_534);
  try {
    const checker = createChecker(createProject(DISK, { folders: [id(".")] }));
    const findings = ["workflow.json", "steps/a.ax", "libs/outer/package.ax.json", "libs/outer/src/core.ax"].flatMap(
      (name) => checker.findingsIn(id(name)),
    );
    const messages = findings.map(({ message }) => message).join("\n");
    expect(messages).toContain(cause);
    expect(messages).not.toContain("does not exist");
  } finally {
    process.seteuid(user);
    chmodSync(path(closed), 0o755);
  }
});

test("a file with the longest name is written under that name", async () => {
  const name = `${"é".repeat(126)}.ax`;
  const { id, path } = folderOnDisk({});
  await writeText(id(name), "first");
  await writeText(id(name), "second");
  expect([readdirSync(path(".")), readFileSync(path(name), "utf8")]).toEqual([[name], "second"]);
});

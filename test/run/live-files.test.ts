import { existsSync, lstatSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { appendText, deleteFile, listFolder, readText, writeText } from "../../server/run/live/files";
import { folderWith, quoted, runLive } from "./support";

function setUp(limits = {}) {
  const folder = folderWith({
    "data/a.txt": "é\r\n",
    "data/..b": "dots",
    "data/sub/c.bin": Buffer.from([0xff]),
    "data-private/secret": "secret",
    "private/inner/secret": "secret",
  });
  // Not `join`, which would take out each `..`.
  const at = (path) => `${folder}/${path}`;
  symlinkSync(at("private/inner/secret"), at("data/out"));
  symlinkSync(at("private/inner"), at("data/door"));
  symlinkSync(at("private/new"), at("data/dangling"));
  symlinkSync(at("data/a.txt"), at("data/in"));
  return {
    at,
    policy: {
      allowedRoots: [at("data"), at("absent")],
      maxReadBytes: 100,
      maxListEntries: 100,
      allowDelete: true,
      ...limits,
    },
  };
}

test("a program reads, lists, writes, appends and deletes", async () => {
  const folder = folderWith({ "old.txt": "é" });
  const path = (name) => quoted(join(folder, name));
  const source = `fn main() -> List<String> !{fs.read, fs.write} {
    fs_write(${path("new.txt")}, fs_read(${path("old.txt")}))
    fs_append(${path("new.txt")}, "!")
    fs_append(${path("Z.txt")}, "")
    fs_delete(${path("old.txt")})
    fs_list(${path("")})
  }`;
  const report = await runLive(source, { policy: { fs_policy: { allowed_roots: [folder], allow_delete: true } } });
  expect([report.value, readFileSync(join(folder, "new.txt"), "utf8")]).toEqual(['["Z.txt", "new.txt"]', "é!"]);
  expect((await runLive(source)).error).toMatchObject({
    kind: "CapabilityDenied",
    message: expect.stringContaining("no `fs_policy`"),
  });
});

test.each([
  "data/../private/inner/secret",
  "data-private/secret",
  "data/out",
  "data/door/secret",
  "data/door/../new",
  "data/dangling",
  "data/..",
  "private/absent",
  "private/absent/too",
])("%s is outside the roots", (path) => {
  const { at, policy } = setUp();
  for (const act of [readText, listFolder, writeText, appendText])
    expect(() => act(policy, at(path), "x")).toThrow("is outside");
  expect([readdirSync(at("private")), readFileSync(at("private/inner/secret"), "utf8")]).toEqual([["inner"], "secret"]);
});

test("a link within the roots is followed, and stays a link", () => {
  const { at, policy } = setUp();
  writeText(policy, at("data/in"), "new");
  expect([readText(policy, at("data/sub/../a.txt")), readText(policy, at("data/..b"))]).toEqual(["new", "dots"]);
  expect(lstatSync(at("data/in")).isSymbolicLink()).toBe(true);
});

test("deleting removes a link itself, and nothing outside", () => {
  const { at, policy } = setUp();
  deleteFile(policy, at("data/out"));
  expect(() => deleteFile(policy, at("data/door/secret"))).toThrow("is outside");
  expect([existsSync(at("data/out")), existsSync(at("private/inner/secret"))]).toEqual([false, true]);
});

test.each([
  [readText, "data/absent", {}, "no such file"],
  [readText, "data/sub", {}, "is a folder"],
  [readText, "data/sub/c.bin", {}, "not UTF-8"],
  [readText, "data/a.txt", { maxReadBytes: 3 }, "larger than 3 bytes"],
  [readText, "data/a\0", {}, "NUL"],
  [listFolder, "data", { maxListEntries: 2 }, "more than 2 entries"],
  [writeText, "data/absent/a", {}, "does not exist"],
  [writeText, "data/sub", {}, "is a folder"],
  [writeText, "data/new/", {}, "names a folder"],
  [deleteFile, "data/a.txt/", {}, "names a folder"],
  [deleteFile, "data/a.txt/.", {}, "names a folder"],
  [deleteFile, "data/sub", {}, "is a folder"],
  [deleteFile, "data/a.txt", { allowDelete: false }, "allow_delete"],
])("%o of %j under %o fails", (act, path, limits, message) => {
  const { at, policy } = setUp(limits);
  expect(() => act(policy, at(path), "x")).toThrow(message);
});

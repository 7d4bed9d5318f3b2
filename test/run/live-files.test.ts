import { existsSync, lstatSync, readdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Files } from "../../server/run/live/files";
import { toPlain } from "../../server/vm/convert/plain";
import { folderWith, quoted, runLive } from "./support";

const acting =
  (method) =>
  (policy, ...rest) =>
    new Files(policy, { hidden: [], readOnly: [] })[method](...rest);
const [readText, listFolder, writeText, appendText, deleteFile] = ["read", "list", "write", "append", "delete"].map(
  acting,
);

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
    kind: "CheckFailed",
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
  expect([readText(policy, at("data/sub/../a.txt")), readText(policy, at("data/..b"))].map(toPlain)).toEqual([
    "new",
    "dots",
  ]);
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
])("%o of %j under %o fails", (act, path, limits, message) => {
  const { at, policy } = setUp(limits);
  expect(() => act(policy, at(path), "x")).toThrow(message);
});

test.each(["x".repeat(244), "x".repeat(255), "é".repeat(127), `a.${"x".repeat(250)}`])(
  "a long name is written whole: %#",
  (name) => {
    const { at, policy } = setUp();
    for (const text of ["first", "second"]) writeText(policy, at(`data/sub/${name}`), text);
    expect(readdirSync(at("data/sub")).sort()).toEqual([name, "c.bin"].sort());
    expect(toPlain(readText(policy, at(`data/sub/${name}`)))).toBe("second");
  },
);

describe("what the run rests on", () => {
  function guarded() {
    const { at, policy } = setUp();
    symlinkSync(at("data/sub"), at("data/way"));
    return { at, files: new Files(policy, { hidden: [at("data/way"), at("data/later")], readOnly: [at("data/in")] }) };
  }

  test.each(["data/sub", "data/sub/c.bin", "data/way/c.bin", "data/sub/new", "data/later"])("%s is hidden", (path) => {
    const { at, files } = guarded();
    for (const method of ["read", "list", "write", "append", "delete"])
      expect(() => files[method](at(path), "x")).toThrow("no file call may reach");
  });

  test("a file in use is read and never changed, nor is a link on the way to one removed", () => {
    const { at, files } = guarded();
    for (const path of ["data/a.txt", "data/in"])
      for (const method of ["write", "append", "delete"])
        expect(() => files[method](at(path), "x")).toThrow("rests on");
    expect(() => files.delete(at("data/way"))).toThrow("rests on");
    expect([toPlain(files.read(at("data/in"))), files.write(at("data/other"), "x")]).toEqual(["é\r\n", true]);
  });

  test.each(["services.json", "providers.json", "own.mjs", "shop.db", "shop.db-wal"])(
    "the flags protect %s",
    async (name) => {
      const folder = folderWith({ "own.mjs": "export const random = () => 0;" });
      const [services, providers, handlers, db] = ["services.json", "providers.json", "own.mjs", "shop.db"].map(
        (each) => join(folder, each),
      );
      const source = `fn main() -> Bool !{fs.write} { fs_write(${quoted(join(folder, name))}, "") }`;
      const { error } = await runLive(source, {
        policy: { fs_policy: { allowed_roots: [folder] } },
        services,
        providers,
        handlers,
        db,
      });
      expect(error).toMatchObject({ kind: "CapabilityDenied", message: expect.stringContaining("rests on") });
    },
  );

  test("a run cannot replace its own event log", async () => {
    const folder = folderWith();
    const eventLog = join(folder, "run.log");
    const source = `fn main() -> Bool !{fs.write} { fs_write(${quoted(eventLog)}, "") }`;
    const { error } = await runLive(source, {
      policy: { fs_policy: { allowed_roots: [folder] } },
      hooks: { eventLog },
    });
    expect([error.kind, JSON.parse(readFileSync(eventLog, "utf8")).mode]).toEqual(["CapabilityDenied", "live"]);
  });
});

test("the draft of a killed write is in no listing, and a later write removes it", () => {
  const [left, underWay] = [1, 2].map(() => `.boruna-${crypto.randomUUID()}.tmp`);
  const folder = folderWith({ [left]: "half", [underWay]: "half", ".mine.tmp": "whole" });
  for (const name of [left, ".mine.tmp"]) utimesSync(join(folder, name), 0, 0);
  const policy = { allowedRoots: [folder], maxListEntries: 100 };
  expect(listFolder(policy, folder)).toEqual([".mine.tmp"]);
  writeText(policy, join(folder, "a.txt"), "a");
  expect(readdirSync(folder).sort()).toEqual([underWay, ".mine.tmp", "a.txt"]);
});

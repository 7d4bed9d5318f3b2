import { expect, test } from "vitest";
import { renameAt, renameTargetAt } from "../../server/ide/any-file";
import { editsForMoves } from "../../server/ide/rename-package";
import { applyEdits } from "../../server/project/text-edit";
import { checkedFixture } from "../support/findings";
import { fixture } from "../support/fixture";
import { withCursor } from "./cursor";

const FILES = {
  "main.ax": 'import "acme-http"\nfn main() -> Int { one() }',
  "bare.ax": "import acme.http\nfn main() -> Int { one() }",
  "package.ax.json": '{"name": "app", "dependencies": {"acme.http": "1.0.0"}}',
  "libs/acme-http/package.ax.json": '{"name": "acme.http", "version": "1.0.0"}',
  "libs/acme-http/src/core.ax": "fn one() -> Int { 1 }",
  // A nearer library of the same name is another package.
  "other/a.ax": 'import "acme-http"\nfn main() -> Int { two() }',
  "other/libs/acme-http/src/core.ax": "fn two() -> Int { 2 }",
};

const RENAMED = {
  "main.ax": 'import "acme-web"\nfn main() -> Int { one() }',
  "bare.ax": "import acme.web\nfn main() -> Int { one() }",
  "package.ax.json": '{"name": "app", "dependencies": {"acme.web": "1.0.0"}}',
  "libs/acme-web/package.ax.json": '{"name": "acme.web", "version": "1.0.0"}',
  "libs/acme-web/src/core.ax": FILES["libs/acme-http/src/core.ax"],
  "other/a.ax": FILES["other/a.ax"],
  "other/libs/acme-http/src/core.ax": FILES["other/libs/acme-http/src/core.ax"],
};

function after({ id }, files, edits, [move]) {
  const moved = (path) =>
    move && id(path).startsWith(`${move.from}/`) ? move.to + id(path).slice(move.from.length) : id(path);
  const edited = (path, text) =>
    applyEdits(
      text,
      edits.filter(({ file }) => file === id(path)),
    );
  const root = id("a").slice(0, -1);
  return Object.fromEntries(
    Object.entries(files).map(([path, text]) => [moved(path).slice(root.length), edited(path, text)]),
  );
}

function afterMove(files, from, to) {
  const made = fixture(files);
  const moves = [{ from: made.id(from), to: made.id(to) }];
  return after(made, files, editsForMoves(made.project, moves), moves);
}

const errorsIn = (files) =>
  checkedFixture(files)
    .findings()
    .filter(({ severity }) => severity === "error");
const cursorIn = (path, files = FILES) => withCursor({ ...files, [path]: files[path].replace("acme", () => "ac$0me") });

test("imports, dependencies and the manifest follow a renamed folder", () => {
  expect(afterMove(FILES, "libs/acme-http", "libs/acme-web")).toEqual(RENAMED);
  expect(errorsIn(RENAMED)).toEqual([]);
});

test.each([
  ["main.ax", "acme-web"],
  ["bare.ax", "acme.web"],
  ["package.ax.json", "acme.web"],
  ["libs/acme-http/package.ax.json", "acme.web"],
])("renaming the package in %s moves its folder too", (path, newName) => {
  const made = cursorIn(path);
  expect(renameTargetAt(...made.at).text).toMatch(/^acme.http$/);
  const { edits, moves } = renameAt(...made.at, newName);
  expect(after(made, FILES, edits, moves)).toEqual(RENAMED);
});

test("a manifest with a name of its own keeps it, and a bare import gets the quotes that it needs", () => {
  const files = {
    ...FILES,
    "libs/acme-http/package.ax.json": '{"name": "http"}',
    "package.ax.json": '{"name": "app", "dependencies": {"http": "1.0.0"}}',
  };
  const moved = afterMove(files, "libs/acme-http", "libs/2nd");
  expect(moved).toMatchObject({
    "bare.ax": expect.stringContaining('import "2nd"'),
    "libs/2nd/package.ax.json": '{"name": "http"}',
  });
  expect(errorsIn(moved)).toEqual([]);
});

test("a package outside `libs/` is found by its manifest, so its folder and its name are apart", () => {
  const files = {
    "src/core.ax": FILES["main.ax"],
    "package.ax.json": FILES["package.ax.json"],
    "vendor/acme-http/package.ax.json": FILES["libs/acme-http/package.ax.json"],
    "vendor/acme-http/src/core.ax": FILES["libs/acme-http/src/core.ax"],
  };
  expect(Object.values(afterMove(files, "vendor/acme-http", "vendor/web"))).toEqual(Object.values(files));
  const made = cursorIn("src/core.ax", files);
  const { edits, moves } = renameAt(...made.at, "web");
  expect([edits.length, moves]).toEqual([3, []]);
  expect(errorsIn(after(made, files, edits, moves))).toEqual([]);
});

test.each([
  ["a b", "is not a package's name"],
  ["../up", "is not a package's name"],
  ["app", "There is a package `app` already"],
  ["taken", "There is a package `taken` already"],
])("the name %j is refused", (newName, reason) => {
  const made = cursorIn("main.ax", { ...FILES, "libs/taken/src/core.ax": "" });
  expect(renameAt(...made.at, newName).reason).toContain(reason);
});

test("a published package is not renamed", () => {
  const made = cursorIn("package.ax.json", {
    "package.ax.json": FILES["package.ax.json"],
    "packages/registry/acme.http/1.0.0/package.ax.json": FILES["libs/acme-http/package.ax.json"],
  });
  expect(renameAt(...made.at, "web").reason).toContain("published");
});

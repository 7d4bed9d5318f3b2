import { expect, test } from "vitest";
import { openedFiles } from "../../server/engine/workspace";
import { checkedFixture } from "../support/findings";
import { ROOT } from "../support/fixture";
import { manifest } from "../support/workflows";

/** The superuser can list any folder, so the file system plays the refusal. */
function withClosedFolder(path, texts = {}) {
  const made = checkedFixture({ [`${path}/a.ax`]: "", "notes/read-me.txt": "", ...texts });
  const { list, read } = made.files;
  made.files.list = (folder) => (folder === made.id(path) ? [] : list(folder));
  made.files.read = (file) =>
    file === made.id(path) ? { kind: "unreadable", reason: "permission denied" } : read(file);
  return made;
}

test("a folder that cannot be listed ends a command, unless it is skipped", () => {
  const { project, write } = withClosedFolder("flows/private");
  expect(() => openedFiles({ project, paths: [ROOT], nameFile: String })).toThrow(
    /flows\/private` cannot be listed: permission denied/,
  );
  write(".gitignore", "private/");
  expect(openedFiles({ project, paths: [ROOT], nameFile: String })).toEqual([]);
});

test("one among a package's source is an error in its manifest", () => {
  expect(withClosedFolder("src/inner", { "package.ax.json": manifest("app") }).problems()).toEqual([
    "invalid-manifest",
  ]);
});

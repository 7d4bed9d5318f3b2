import { execFileSync } from "node:child_process";
import { existsSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { gitRevisionFiles } from "../../server/host/git-revision";
import { createProject } from "../../server/project/create-project";
import { UsageProblem } from "../../server/project/usage-problem";
import { folderOnDisk } from "./folder";

function commit(folder) {
  const settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false"].flatMap((each) => [
    "-c",
    each,
  ]);
  for (const command of [["init"], ["add", "--all"], ["commit", "--message", "all"]]) {
    execFileSync("git", [...settings, ...command], { cwd: folder, stdio: "ignore" });
  }
}

test("files, links and submodules are as they were at the revision", () => {
  const { id, path, write } = folderOnDisk({
    "r/app/é b.ax": "\uFEFFold",
    "r/app/other.json": "1",
    "r/gone/a.ax": "gone",
    "r/inner/c.ax": "inner",
    "beside.ax": "beside",
  });
  symlinkSync("../gone", path("r/app/link"));
  symlinkSync("loop", path("r/loop"));
  commit(path("r/inner"));
  commit(path("r"));
  write("r/app/é b.ax", "new");
  write("r/inner/c.ax", "new");
  write("r/added.ax", "");
  rmSync(path("r/gone"), { recursive: true });
  commit(path("r"));
  const files = gitRevisionFiles(id("r/app"), "HEAD~1");
  const names = [
    "r/app/é b.ax",
    "r/app/other.json",
    "r/app/link/a.ax",
    "r/inner/c.ax",
    "beside.ax",
    "r/added.ax",
    "r/loop",
  ];
  expect(names.map((name) => files.read(id(name)).text)).toEqual([
    "old",
    "1",
    "gone",
    "inner",
    "beside",
    undefined,
    undefined,
  ]);
  expect(createProject(files, { folders: [id("r")] }).filesIn(id("r"))).toEqual(
    ["r/app/é b.ax", "r/gone/a.ax", "r/inner/c.ax"].map(id),
  );
});

test("no repository and an unknown revision are each one clear error", () => {
  const { id, path } = folderOnDisk({ "a.ax": "" });
  expect(() => gitRevisionFiles(id("."), "HEAD")).toThrow("is not in a git repository");
  commit(path("."));
  for (const revision of ["nowhere", "--all", "", "HEAD:a.ax", "f".repeat(40)]) {
    expect(() => gitRevisionFiles(id("."), revision)).toThrow(UsageProblem);
    expect(() => gitRevisionFiles(id("."), revision)).toThrow("is no revision");
  }
});

test("a path in another case finds its file only where the disk ignores case", () => {
  const { id, path } = folderOnDisk({ "flows/café.ax": "old" });
  commit(path("."));
  const read = () => gitRevisionFiles(id("."), "HEAD").read(id("Flows/CAFE\u0301.ax")).text;
  if (!existsSync(path(".GIT"))) {
    expect(read()).toBeUndefined();
    // The link plays such a disk.
    symlinkSync(".git", path(".GIT"));
  }
  expect(read()).toBe("old");
});

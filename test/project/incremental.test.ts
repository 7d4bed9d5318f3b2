import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { createChecker } from "../../server/rules/checker";
import { fixture, id, ROOT } from "../support/fixture";

const SOURCES = [
  "",
  "fn main() -> Int { 1 }",
  "import one\nfn main() -> Int { f() }",
  "import two\nfn f() -> Int !{random} { random_int(1, 2) }",
  "import one\nfn f() -> Int { 2 }",
  "fn main( {",
];
const WORKFLOWS = [
  "{",
  {},
  ...["a.ax", "../a.ax", "y/a.ax"].map((source) => ({ steps: [{ id: "a", source, capabilities: ["random"] }] })),
];
const POLICIES = ["[", {}, { default_allow: true }];
const MANIFESTS = [
  "{",
  ...["one", "two"].flatMap((name) => [
    { name },
    { name, version: "1.0.0", dependencies: { one: "1.0.0" } },
    { name, dependencies: { two: "2.0.0" } },
  ]),
];
const SETTINGS = ["{", {}, { exclude: ["x/**"] }, { policy: "x/policy.json" }, { libs: ["x"] }];
const TEXTS = new Map([
  ...["a.ax", "x/a.ax", "x/y/a.ax", "libs/one/src/core.ax", "libs/two/src/core.ax", "x/libs/one/src/core.ax"].map(
    (path) => [path, SOURCES],
  ),
  ...["workflow.json", "x/workflow.json", "x/y/workflow.json"].map((path) => [path, WORKFLOWS]),
  ...["policy.json", "x/policy.json"].map((path) => [path, POLICIES]),
  ...[
    "package.ax.json",
    "libs/one/package.ax.json",
    "libs/two/package.ax.json",
    "packages/registry/two/2.0.0/package.ax.json",
  ].map((path) => [path, MANIFESTS]),
  ...["boruna.json", "x/boruna.json"].map((path) => [path, SETTINGS]),
  [".gitignore", ["y/", "libs"]],
  ["x/demo.json", ["{}", '{"random": 1}', '{"random": [{"result": 1, "error": ""}]}']],
]);
const FOLDERS = ["x", "x/y", "libs", "libs/one", "libs/two", "packages", "z"];

function answers(project, checker, paths) {
  return {
    files: project.filesIn(ROOT),
    each: paths.map(id).map((file) => ({
      role: project.roleOf(file),
      isSkipped: project.isSkipped(file),
      policy: [project.policyFor(file).name, project.policyFor(file).policy],
      steps: project.stepsUsing(file).map(({ workflow }) => workflow.file),
      problems: project.problemsIn(file),
      findings: checker.findingsIn(file).map(({ fixes, ...finding }) => finding),
    })),
  };
}

test("after any edits, creations, deletions and moves, the answers are those of a fresh project", () => {
  const paths = [...TEXTS.keys()];
  const write = fc
    .constantFrom(...paths)
    .chain((path) => fc.tuple(fc.constant("write"), fc.constant(path), fc.constantFrom(...TEXTS.get(path))));
  const remove = fc.tuple(fc.constant("remove"), fc.constantFrom(...paths, ...FOLDERS));
  const rename = fc.tuple(fc.constant("rename"), fc.constantFrom(...FOLDERS), fc.constantFrom(...FOLDERS));
  const change = fc.oneof({ arbitrary: write, weight: 6 }, remove, rename);
  const turns = fc.array(fc.tuple(change, fc.shuffledSubarray(paths, { maxLength: 6 })), {
    minLength: 30,
    maxLength: 50,
  });
  const property = fc.property(turns, (changes) => {
    const files = fixture();
    const checker = createChecker(files.project);
    for (const [[action, ...given], asked] of [...changes, [["remove", "z"], paths]]) {
      files[action](...given);
      const fresh = files.fresh();
      expect(answers(files.project, checker, asked)).toEqual(answers(fresh, createChecker(fresh), asked));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

function watched(texts) {
  const files = fixture(texts);
  const checker = createChecker(files.project);
  const [read, list] = [vi.spyOn(files.files, "read"), vi.spyOn(files.files, "list")];
  return { ...files, checker, reads: read.mock.calls, lists: list.mock.calls };
}

const FLOWS = {
  "f/workflow.json": WORKFLOWS[2],
  "f/a.ax": SOURCES[2],
  "g/workflow.json": WORKFLOWS[2],
  "g/a.ax": SOURCES[2],
  "libs/one/src/core.ax": "fn f() -> Int { 2 }",
  "node_modules/x/a.ax": "",
};

test("an edit reads that file, lists nothing, and leaves other answers as they are", () => {
  const { project, checker, write, reads, lists } = watched(FLOWS);
  const checkAll = () => project.filesIn(ROOT).map(checker.findingsIn);
  const untouched = () => [
    project.filesIn(ROOT),
    project.module(id("g/a.ax")),
    checker.findingsIn(id("g/workflow.json")),
  ];
  checkAll();
  const before = untouched();
  expect([...reads, ...lists].join()).not.toContain("node_modules");
  reads.length = lists.length = 0;
  write("f/a.ax", SOURCES[1]);
  checkAll();
  expect([reads, lists]).toEqual([[[id("f/a.ax")]], []]);
  expect(untouched().map((answer, index) => answer === before[index])).toEqual([true, true, true]);
});

test("a change that nothing rests on says so", () => {
  const { project, checker, files } = watched(FLOWS);
  project.filesIn(ROOT).map(checker.findingsIn);
  files.write(id("node_modules/y/b.ax"), "");
  expect(["node_modules/y/b.ax", "f/a.ax", "."].map((path) => project.changed(id(path)))).toEqual([
    false,
    false,
    false,
  ]);
});

test("reading one file and its imports lists nothing but libs", () => {
  const { project, lists } = watched({ ...FLOWS, "policy.json": {} });
  project.module(id("f/a.ax"));
  project.supportingFiles(id("f/a.ax"));
  expect(lists).toEqual([[id("libs")]]);
});

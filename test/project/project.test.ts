import { describe, expect, test } from "vitest";
import { messageOf } from "../../grammar/explanation";
import { relativePath } from "../../server/project/paths";
import { fixture, id, ROOT } from "../support/fixture";

const MAIN = "fn main() -> Int { 1 }\n";
const flow = (source = "a.ax") => ({ steps: [{ id: "a", source }] });
const short = (files) => files.map((file) => relativePath(ROOT, file));
const found = (texts, folder = ".", options = {}) => short(fixture(texts, options).project.filesIn(id(folder)));
const sources = (...paths) => Object.fromEntries(paths.map((path) => [path, MAIN]));

describe("searches", () => {
  test("skip the usual folders, what .gitignore names and what is excluded", () => {
    const texts = {
      ...sources(
        "a.ax",
        "node_modules/b.ax",
        "x/.git/c.ax",
        ".boruna/d.ax",
        "build/e.ax",
        "Build/f.ax",
        "drafts/old/g.ax",
        "tmp/h.ax",
        "x/i.gen.ax",
      ),
      ".gitignore": "\uFEFFbuild/\r\n",
      "boruna.json": { exclude: ["drafts/**", "./tmp/", "**/*.gen.ax"] },
    };
    expect(found(texts)).toEqual(["Build/f.ax", "a.ax", "boruna.json"]);
    const { project } = fixture(texts);
    expect(Object.keys(texts).filter((path) => !project.isSkipped(id(path)))).toEqual([
      "a.ax",
      "Build/f.ax",
      ".gitignore",
      "boruna.json",
    ]);
  });

  test("a nested .gitignore counts from its folder and can take a name back", () => {
    const texts = {
      ...sources("x/a.ax", "x/y/a.ax", "x/out/b.ax", "out/b.ax", "x/old.ax", "old.ax"),
      ".gitignore": "out/\nold.ax",
      "x/.gitignore": "/a.ax\n!out/\n!old.ax",
    };
    expect(found(texts)).toEqual(["x/old.ax", "x/out/b.ax", "x/y/a.ax"]);
  });

  test("a .gitignore above the root counts only within one repository", () => {
    const texts = { ...sources("a.ax", "b.ax"), "../.gitignore": "b.ax" };
    expect(found(texts)).toEqual(["a.ax", "b.ax"]);
    expect(found({ ...texts, "../.git/HEAD": "" })).toEqual(["a.ax"]);
  });

  test("a skipped folder is searched when it is asked for, and its steps are known", () => {
    const texts = {
      "boruna.json": { exclude: ["drafts/**"] },
      "drafts/workflow.json": flow(),
      "drafts/a.ax": MAIN,
      "drafts/policy.json": {},
    };
    expect(found(texts, "drafts")).toEqual(["drafts/a.ax", "drafts/policy.json", "drafts/workflow.json"]);
    expect(fixture(texts).project.stepsUsing(id("drafts/a.ax"))).toHaveLength(1);
  });
});

describe("which files are ours", () => {
  test("other products' files and evidence bundles are left alone", () => {
    const bundle = {
      "run/workflow.json": flow(),
      "run/policy.json": {},
      "run/manifest.json": {},
      "run/audit_log.json": [],
    };
    const foreign = {
      "n8n/workflow.json": { nodes: ["x.axis"] },
      "n8n/policy.json": { Statement: [] },
      "demo.json": { time: 5, title: "" },
    };
    expect(found({ ...bundle, ...foreign, "a.ax": MAIN, "policy.json": {} })).toEqual(["a.ax"]);
  });

  test("a workflow is ours by mention, by a source below it, or by being named", () => {
    const texts = {
      "a/workflow.json": flow("../x.ax"),
      "b/workflow.json": "{",
      "b/c/d.ax": MAIN,
      "c/workflow.json": {},
    };
    expect(found(texts)).toEqual(["a/workflow.json", "b/c/d.ax", "b/workflow.json"]);
    expect(found(texts, "c", { named: ["c/workflow.json"] })).toEqual(["c/workflow.json"]);
  });

  test("the files that rule a workflow are found with it, even if git ignores them or they lie above", () => {
    const gate = {
      id: "g",
      kind: "approval_gate",
      confidence_gate: { source_step: "a", calibration: "past.json", alpha_permille: 1 },
    };
    const texts = {
      ".gitignore": "policy.json",
      "policy.json": {},
      "f/workflow.json": { steps: [...flow("a.txt").steps, gate] },
      "f/b.ax": "",
      "f/a.txt": MAIN,
      "f/past.json": {},
      "f/demo.json": {},
    };
    const { project } = fixture(texts);
    expect(project.filesIn(ROOT).map(project.roleOf)).toEqual([
      "source",
      "source",
      "demo",
      "calibration",
      "workflow",
      "policy",
    ]);
    expect(short(project.supportingFiles(id("f/workflow.json")))).toEqual([
      "policy.json",
      "f/demo.json",
      "f/past.json",
    ]);
  });

  test.each(["", "{}", '{"net.fech": []}', '{"random": [{"result": 1}]}', '{"llm.call": [{'])(
    "%j is a demo.json of ours",
    (text) => {
      expect(found({ "a.ax": MAIN, "demo.json": text, "other/demo.json": text })).toEqual(["a.ax", "demo.json"]);
    },
  );
});

describe("which policy", () => {
  const inForce = (texts, options, choice) => {
    const { name, chosenBy, kind } = fixture(texts, options).project.policyFor(id("x/y/workflow.json"), choice);
    return `${name} ${chosenBy} ${kind}`;
  };
  const nearest = { "policy.json": {}, "x/policy.json": {} };
  const configured = { ...nearest, "boruna.json": { policy: "prod.json" }, "prod.json": {} };

  test("the option beats the settings, which beat the nearest file", () => {
    expect(inForce(configured, { policy: "allow-all" }, "deny-all")).toBe("deny-all option valid");
    expect(inForce(configured, { policy: "policy.json" })).toBe("policy.json option valid");
    expect(inForce(configured)).toBe("prod.json settings valid");
    expect(inForce(nearest)).toBe("x/policy.json nearest valid");
  });

  test("nothing above the root counts", () => {
    expect(inForce({ "../policy.json": {} })).toBe("default nothing valid");
    expect(inForce({ "policy.json": {}, "x/boruna.json": {} })).toBe("default nothing valid");
  });

  test("exclude settles a mix-up", () => {
    expect(inForce({ ...nearest, "boruna.json": { exclude: ["x/policy.json"] } })).toBe("policy.json nearest valid");
  });

  test("nothing falls back from what is broken or missing", () => {
    expect(inForce({ ...nearest, "x/policy.json": "{" })).toBe("x/policy.json nearest invalid");
    expect(inForce(nearest, { policy: "gone.json" })).toBe("gone.json option unreadable");
    for (const settings of ['{"policy": "deny-all",}', { polcy: "deny-all" }, { policy: 1 }]) {
      expect(inForce({ ...nearest, "boruna.json": settings })).toBe("boruna.json settings unreadable");
    }
  });
});

describe("imports", () => {
  const imported = (project, path) =>
    project
      .module(id(path))
      .imports.map(({ modules, reason }) =>
        modules ? short(modules.map(({ file }) => file)).join() : messageOf(reason),
      );

  test("come from the nearest libs, then the setting, then the dependencies", () => {
    const { project, remove } = fixture({
      ...sources(
        "app/libs/std.x/src/core.ax",
        "libs/std-x/src/core.ax",
        "vendor/std-x/src/core.ax",
        "packages/registry/std.x/1.0.0/src/b.ax",
      ),
      "boruna.json": { libs: ["vendor"] },
      "app/package.ax.json": { name: "app", dependencies: { "std-x": "1.0.0" } },
      "app/src/a.ax": 'import "std-x"',
      "packages/registry/std.x/1.0.0/package.ax.json": { name: "std.x", exposed_modules: ["b"] },
    });
    for (const folder of ["app/libs", "libs", "vendor", "packages"]) {
      expect(imported(project, "app/src/a.ax")[0]).toMatch(new RegExp(`^${folder}/`));
      remove(folder);
    }
    expect(imported(project, "app/src/a.ax")[0]).toContain("is in no `libs` folder");
  });

  test("say why they are unresolved", () => {
    const { project } = fixture({
      "a.ax": "import bare\nimport holed\nimport holde",
      "libs/bare/x": "",
      "libs/holed/package.ax.json": { exposed_modules: ["x"] },
    });
    expect(imported(project, "a.ax").slice(0, 2)).toEqual([
      expect.stringContaining("exposes no module"),
      "The package `holed` exposes `src/x.ax`, which does not exist.",
    ]);
    expect(project.module(id("a.ax")).imports[2].suggestion).toBe("holed");
  });

  test("in a cycle are unresolved whichever file is asked for first", () => {
    const texts = { "a.ax": "import hen", "libs/hen/src/core.ax": "import egg", "libs/egg/src/core.ax": "import hen" };
    for (const first of Object.keys(texts)) {
      const { project, write } = fixture(texts);
      project.module(id(first));
      expect(Object.keys(texts).map((path) => imported(project, path)[0].includes("cycle"))).toEqual([
        false,
        true,
        true,
      ]);
      write("libs/egg/src/core.ax", "");
      expect(imported(project, "libs/hen/src/core.ax")).toEqual(["libs/egg/src/core.ax"]);
    }
  });

  test("3,000 deep, in diamonds, follow an edit at the bottom", () => {
    const library = (index) => [
      `libs/p${index}/src/core.ax`,
      [index + 1, index + 2]
        .filter((next) => next < 3000)
        .map((next) => `import p${next}\n`)
        .join(""),
    ];
    const { project, write } = fixture(Object.fromEntries(Array.from({ length: 3000 }, (_, index) => library(index))));
    expect(imported(project, "libs/p0/src/core.ax")).toEqual(["libs/p1/src/core.ax", "libs/p2/src/core.ax"]);
    write("libs/p2999/src/core.ax", "import p0");
    expect(imported(project, "libs/p0/src/core.ax")[0]).toContain("3000 files form a cycle");
  });
});

test("a package's sources include those that git ignores", () => {
  const { project } = fixture({
    ...sources("p/src/core.ax", "p/src/src/x.gen.ax", "p/test.ax"),
    ".gitignore": "*.gen.ax",
    "p/package.ax.json": { name: "p" },
  });
  expect(short(project.sourcesOf(project.packageOf(id("p/src/src/x.gen.ax"))))).toEqual([
    "p/src/core.ax",
    "p/src/src/x.gen.ax",
  ]);
  expect(project.packageOf(id("p/test.ax"))).toBeUndefined();
});

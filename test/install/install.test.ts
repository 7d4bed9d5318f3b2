import { execSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";

const scratch = mkdtempSync(join(tmpdir(), "boruna-install-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// A shell finds npm and the installed command on Windows too, where they are .cmd files.
const shell = (command, cwd = ".") => execSync(command, { cwd, encoding: "utf8", stdio: "pipe" });

/** A project outside the checkout that depends on the package, with an example to run. */
function projectWith(name, dependency, flags = "") {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), JSON.stringify({ dependencies: { "boruna-ax": dependency } }));
  shell(`npm install --no-audit --no-fund ${flags}`, folder);
  cpSync("examples/ticket-triage", join(folder, "triage"), { recursive: true });
  return folder;
}

function expectWorkflowToRun(folder) {
  const report = JSON.parse(shell("npm exec --no -- boruna workflow run triage --approve review --json", folder));
  expect(report.status).toBe("completed");
  expect(report.step_results.classify.value).toBe("Urgency::Urgent");
}

function queryIn(folder) {
  const source =
    'fn sql(text: String) -> Int !{db.query} {}\nfn main() -> Int !{db.query} { sql("create table t(n)") }';
  writeFileSync(join(folder, "query.ax"), source);
  return shell("npm exec --no -- boruna run query.ax --live --policy allow-all --db t.db", folder);
}

// A repository of its own holds the files as they are now, committed or not.
const repository = join(scratch, "repository.git");
let tarball = "";
beforeAll(() => {
  const git = `git --git-dir "${repository}" --work-tree . -c user.name=test -c user.email=test@example.com`;
  shell(`git init --bare "${repository}"`);
  shell(`${git} add --all`);
  shell(`${git} commit --no-gpg-sign --message snapshot`);
  shell(`git clone "${repository}" "fresh clone"`, scratch);
  shell(`npm pack --pack-destination "${scratch}"`, join(scratch, "fresh clone"));
  tarball = `file:../${readdirSync(scratch).find((name) => name.endsWith(".tgz"))}`;
});

test("the tarball brings SQLite with it", () => {
  expect(queryIn(projectWith("with sqlite", tarball))).toBe("0\n");
});

test("without its optional package the tarball installs alone, runs a workflow and says what a query needs", () => {
  const folder = projectWith("from tarball", tarball, "--omit=optional");
  expect(readdirSync(join(folder, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["boruna-ax"]);
  expectWorkflowToRun(folder);
  expect(readdirSync(join(folder, "node_modules/boruna-ax/docs"))).toEqual(readdirSync("docs"));
  expect(() => queryIn(folder)).toThrow("npm install better-sqlite3");
});

test("the packed library can be imported and required, and its types hold a consumer to its interface", () => {
  const folder = projectWith("with library", tarball, "--omit=optional");
  const body = `
    export async function main(): Promise<void> {
      const project: Project = await openProject("triage");
      const [first] = (await project.check()).diagnostics;
      const report = await project.runWorkflow("triage", { signal: AbortSignal.timeout(60_000) });
      const refusal = await project.runFile("none.ax", { handlers: { "db.query": ([sql]) => [sql] } }).catch((error) => error);
      console.log(first?.location.line, report.step_results.classify?.value, refusal instanceof UsageProblem);
    }
    void main();`;
  const consumer = `import { openProject, type Project, UsageProblem } from "boruna-ax";${body}`;
  // TypeScript turns the second into a call of `require`.
  for (const name of ["imports.mts", "requires.cts"]) writeFileSync(join(folder, name), consumer);
  writeFileSync(join(folder, "wrong.mts"), consumer.replace('"db.query"', '"db.qeury"'));
  const tsc = `node "${resolve("node_modules/typescript/bin/tsc")}" --strict --module node16`;
  shell(`${tsc} imports.mts requires.cts`, folder);
  expect(() => shell(`${tsc} --noEmit wrong.mts 1>&2`, folder)).toThrow("db.qeury");
  for (const name of ["imports.mjs", "requires.cjs"])
    expect(shell(`node ${name}`, folder)).toMatch(/^\w+ Urgency::Urgent true\n$/);
});

test("a git URL builds itself and runs a workflow", () => {
  expectWorkflowToRun(projectWith("from git", `git+${pathToFileURL(repository)}`, "--omit=optional"));
});

test("the .vsix is under 2 MB", () => {
  expect(statSync("boruna-ax.vsix").size).toBeLessThan(2_000_000);
});

test("the .vsix holds every file that the manifest names, and the licences of what it bundles", () => {
  // A zip file keeps its names as plain text.
  const packed = readFileSync("boruna-ax.vsix", "latin1");
  const { contributes, icon, main } = JSON.parse(readFileSync("package.json", "utf8"));
  const named = JSON.stringify([contributes, icon, main]).match(
    /(?<="(?:\.\/)?)(?:(?:client|syntaxes|dist)\/|language-)[^"]+/g,
  );
  const started = ["lsp", "dap", "runner"].map((name) => `dist/${name}.cjs`);
  const wanted = [
    ...named,
    ...started,
    "dist/app-page.js",
    "dist/graph-page.js",
    "LICENSE",
    "dist/rules.md",
    "dist/manual.md",
    "docs/tutorial.md",
    "dist/third-party-licenses.txt",
  ];
  expect(wanted.filter((name) => !packed.includes(`extension/${name}`))).toEqual([]);

  const licenses = readFileSync("dist/third-party-licenses.txt", "utf8");
  for (const name of ["chevrotain", "vscode-languageclient", "@dagrejs/dagre"]) {
    expect(licenses).toContain(`\n${name} `);
  }
});

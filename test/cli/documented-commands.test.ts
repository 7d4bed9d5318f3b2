import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { anchorsOf, extensionPage, linksOf, PAGES } from "../../scripts/manual.mjs";
import { folderWith, patternOf } from "../support/command";

/** A `console` block is a row of commands with their output, run from the repository's root. The tutorial has a test of its own. */
const sessions = PAGES.filter((page) => page !== "docs/tutorial.md").flatMap((page) =>
  [...readFileSync(page, "utf8").matchAll(/^```console\r?\n([\s\S]*?)^```/gm)].map(([, block]) => ({
    page,
    first: block.split("\n")[0],
    commands: block.replaceAll("\r", "").split(/^\$ /m).slice(1),
  })),
);

test.each(sessions)("$page: $first", ({ commands }) => {
  const folder = folderWith();
  cpSync("examples", join(folder.path, "examples"), { recursive: true });
  for (const text of commands) {
    const [command, ...shown] = text.trimEnd().split("\n");
    const [program, ...words] = command.split(" ");
    const { stdout, stderr } = folder.boruna(words);
    expect(program).toBe("boruna");
    expect((stdout + stderr).trimEnd()).toMatch(patternOf(shown.join("\n")));
  }
});

test("the README shows the error that an address in the example's prompt gives", () => {
  const folder = folderWith();
  cpSync("examples/ticket-triage", folder.path, { recursive: true });
  const draft = join(folder.path, "steps/draft.ax");
  const edited = readFileSync(draft, "utf8").replace("    plan: String,", "    email: String,\n$&");
  writeFileSync(draft, edited.replace("customer.name", "customer.email"));
  const [, shown] = /^```text\r?\n(error\[flow-denied.*?)^```/ms.exec(readFileSync("README.md", "utf8"));
  const { stdout, stderr } = folder.boruna(["check"]);
  expect(stdout + stderr).toContain(shown.replaceAll("\r", ""));
});

test.each(PAGES)("%s links only to pages, headings and pictures that the package carries", (page) => {
  const pictures = readdirSync("docs/images").map((name) => `docs/images/${name}`);
  const isBroken = ({ file, anchor }) =>
    anchor ? !PAGES.includes(file) || !anchorsOf(file).includes(anchor) : ![...PAGES, ...pictures].includes(file);
  expect(linksOf(page).filter(isBroken)).toEqual([]);
  // The extension has the README under another name.
  expect(linksOf(page).map(({ file }) => file)).not.toContain("README.md");
});

test("the README links to every page", () => {
  expect(linksOf("README.md").map(({ file }) => file)).toEqual(expect.arrayContaining(PAGES.slice(1)));
});

test("without a repository, every link of the extension's page leads to a place on that page", () => {
  const page = extensionPage(undefined);
  const places = [...page.matchAll(/<a id="(.*?)">/g)].map(([, id]) => `#${id}`);
  const links = page.match(/(?<=\]\()(?!https:)[^)\s]+(?=\))/g);
  expect(links).toContain("#manual--running--passing-values");
  expect(links.filter((link) => !places.includes(link))).toEqual([]);
});

test("with a repository, the extension's page is the README, whose links vsce points there", () => {
  expect(extensionPage("https://example.com/boruna-ax.git")).toContain("](docs/images/flow-hover.png)");
});

test("--help says where the manual is", () => {
  const [, folder, page] = /The manual is in (.*)\. Start with (.*)\./.exec(folderWith().boruna("--help").stdout);
  expect(readdirSync(folder)).toContain(page);
});

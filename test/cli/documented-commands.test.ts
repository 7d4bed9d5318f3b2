import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/command";

const PAGES = ["README.md", ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))];

/** A `console` block is a row of commands with their output, run from the repository's root. `...` stands for any text. */
const sessions = PAGES.flatMap((page) =>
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
    const pieces = shown
      .join("\n")
      .split("...")
      .map((piece) => piece.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
    expect(program).toBe("boruna");
    expect((stdout + stderr).trimEnd()).toMatch(new RegExp(`^${pieces.join("[^]*")}$`));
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

test.each(PAGES)("%s links only to files that exist", (page) => {
  const links = [...readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([\w./-]+)/g)].map(([, path]) => path);
  for (const path of links) expect(() => statSync(join(page, "..", path)), path).not.toThrow();
});

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BUILTINS } from "../../server/language/builtins";
import { showSignature } from "../../server/language/show";
import { check, problemsOf } from "./support";

const PAGE = readFileSync(new URL("../../docs/language.md", import.meta.url), "utf8").replaceAll("\r\n", "\n");

test("the language page lists exactly the builtins of the table", () => {
  const rows = PAGE.split("| Builtin | Result | On the reference |\n|---|---|---|\n")[1].split("\n\n")[0].split("\n");
  const rowOf = (builtin) => {
    const short = builtin.names.filter((name) => name !== builtin.shortName && !builtin.referenceNames.includes(name));
    const doc = [builtin.doc, ...short.map((name) => `Also \`${name}\`.`)].join(" ");
    const there = builtin.referenceNames.map((name) => `\`${name}\``).join(", ") || "none";
    return `| \`${showSignature(builtin).replace("fn ", "")}\` | ${doc} | ${there} |`;
  };
  expect(rows).toEqual(BUILTINS.map(rowOf));
});

test("the language page's examples are sound", () => {
  const modules = [...PAGE.matchAll(/```ax\n(.*?)```/gs)].map(([, source]) => check(source));
  expect(modules[0].functionNamed("main")).toBeDefined();
  expect(modules.flatMap(problemsOf)).toEqual([]);
});

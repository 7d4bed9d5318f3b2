import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { BUILTINS } from "../../server/language/builtins";
import { showSignature } from "../../server/language/show";
import { check, problemsOf } from "./support";

const PAGE = readFileSync(new URL("../../docs/language.md", import.meta.url), "utf8").replaceAll("\r\n", "\n");

test("the language page lists exactly the builtins of the table", () => {
  const rows = PAGE.split("| Builtin | Result |\n|---|---|\n")[1].split("\n\n")[0].split("\n");
  const rowOf = (builtin) => {
    const aliases = builtin.names.slice(1).map((name) => ` Also \`${name}\`.`);
    return `| \`${showSignature(builtin).replace("fn ", "")}\` | ${builtin.doc}${aliases.join("")} |`;
  };
  expect(rows).toEqual(BUILTINS.map(rowOf));
});

test("the language page's example is sound", () => {
  const module = check(/```ax\n(.*?)```/s.exec(PAGE)[1]);
  expect(module.functionNamed("main")).toBeDefined();
  expect(problemsOf(module)).toEqual([]);
});

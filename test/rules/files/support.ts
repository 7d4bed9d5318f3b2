import { expect } from "vitest";
import { relativePath } from "../../../server/project/paths";
import { createChecker } from "../../../server/rules/checker";
import { fixture, ROOT } from "../../support/fixture";

export const MAIN = "fn main() -> Int { 1 }\n";

/** A fixture with the findings of the rules that `wanted` matches, each shown as "FILE SEVERITY `TEXT`". */
export function checked(texts, options = {}, wanted = /^invalid-|^unresolved-dependency|^limit-/) {
  const files = fixture(texts, options);
  const checker = createChecker(files.project);
  const findings = () =>
    files.project
      .filesIn(ROOT)
      .flatMap(checker.findingsIn)
      .filter(({ rule }) => wanted.test(rule));
  return {
    ...files,
    findings,
    shown: () =>
      findings().map(
        ({ severity, location }) => `${relativePath(ROOT, location.file)} ${severity} ${files.textAt(location)}`,
      ),
    /** Applies the first finding's fix of that title, which must not be a safe one. */
    fix(title) {
      const fixes = findings()[0].fixes();
      expect(fixes.map((each) => each.title)).toContain(title);
      expect(fixes.map(({ kind }) => kind)).not.toContain("safe");
      files.apply(fixes.find((each) => each.title === title));
    },
  };
}

/** There is one finding, on that text and with that in its message; the fix, if one is named, leaves none. */
export function expectOne(files, shown, message, fix) {
  expect(files.shown()).toEqual([shown]);
  expect(files.findings()[0].message).toContain(message);
  if (!fix) return;
  files.fix(fix);
  expect(files.shown()).toEqual([]);
}

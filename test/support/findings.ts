import { expect } from "vitest";
import { createChecker } from "../../server/rules/checker";
import { fixture, ROOT } from "./fixture";

const MARKER = /^(\s*(?:\/\/)?\s*)(\^+) (error|warning|info|hint) ([a-z-]+)\s*$/;

/**
 * Checks a source (as `main.ax`) or a record of files. A line such as `//  ^^^^ error syntax` marks a finding on the line
 * above, and is removed first. Unmarked findings fail, but for the hints of rules that are neither marked nor in `rule`.
 */
export function checkFindings(input, { rule = undefined, ...options } = {}) {
  const expected = [];
  const texts = {};
  for (const [path, text] of Object.entries(typeof input === "string" ? { "main.ax": input } : input)) {
    const lines = [];
    for (const line of typeof text === "string" ? text.split("\n") : []) {
      const [, before, carets, severity, name] = MARKER.exec(line) ?? [];
      if (carets) expected.push(`${path}:${lines.length}:${before.length + 1}+${carets.length} ${severity} ${name}`);
      else lines.push(line);
    }
    texts[path] = typeof text === "string" ? lines.join("\n") : text;
  }
  const checked = checkedFixture(texts, options);
  const counts = (finding) =>
    finding.severity !== "hint" || finding.rule === rule || expected.some((each) => each.endsWith(` ${finding.rule}`));
  const findings = checked.findings().filter(counts);
  expect(findings.map(checked.describe).sort()).toEqual(expected.sort());
  return { ...checked, found: findings };
}

/** A fixture with its checker. */
export function checkedFixture(texts, options = {}) {
  const files = fixture(texts, options);
  const { project } = files;
  const checker = createChecker(project);
  const findings = () => project.filesIn(ROOT).flatMap((file) => checker.findingsIn(file));
  const describe = ({ location: { file, start, end }, severity, rule }) => {
    const text = project.text(file);
    const { line, character } = text.positionAt(start);
    const width = Math.max(1, Math.min(end - start, text.lineText(line).length - character));
    return `${file.slice(ROOT.length + 1)}:${line + 1}:${character + 1}+${width} ${severity} ${rule}`;
  };
  return {
    ...files,
    checker,
    findings,
    describe,
    /** The errors and warnings, by rule. */
    problems: () => findings().flatMap(({ severity, rule }) => (["error", "warning"].includes(severity) ? rule : [])),
    /** Applies the first fix of the rule's first finding, and gives the fix back. */
    fix(rule) {
      const [fix] = findings()
        .find((finding) => finding.rule === rule)
        .fixes();
      files.apply(fix);
      return fix;
    },
  };
}

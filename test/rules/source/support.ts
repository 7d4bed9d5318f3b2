import { expect } from "vitest";
import { createChecker } from "../../../server/rules/checker";
import { SOURCE_RULES } from "../../../server/rules/source/rules";
import { fixture } from "../../support/fixture";

const NAMES = new Set(SOURCE_RULES.map(({ name }) => name));

/** `files` is the text of `main.ax`, or several files by their paths. */
function open(files, path) {
  const opened = fixture(typeof files === "string" ? { [path]: files } : files);
  const checker = createChecker(opened.project);
  return { ...opened, findings: () => checker.findingsIn(opened.id(path)).filter(({ rule }) => NAMES.has(rule)) };
}

/** The findings of the source rules alone. */
export function sourceFindings(files, path = "main.ax") {
  return open(files, path).findings();
}

export function onlyFinding(files, path = "main.ax") {
  const findings = sourceFindings(files, path);
  expect(findings.map(({ message }) => message)).toHaveLength(1);
  return findings[0];
}

/** The text after the first fix of the first finding, which must leave the file sound. */
export function afterFix(files) {
  const { findings, apply, read } = open(files, "main.ax");
  apply(findings()[0].fixes()[0]);
  expect(findings().map(({ message }) => message)).toEqual([]);
  return read("main.ax");
}

/** The source rules must find exactly what the carets mark, as in `//  ^^^ unknown-name` under a line. */
export function checkFindings(files) {
  const { findings, project, id, read } = open(files, "main.ax");
  const source = project.text(id("main.ax"));
  const marked = [];
  let line = 0;
  for (const [index, text] of read("main.ax").split("\n").entries()) {
    const [, before, carets, rule] = /^(\s*\/\/\s*)(\^+) (\S+)$/.exec(text) ?? [];
    if (carets) marked.push(`${line}:${before.length}+${carets.length} ${rule}`);
    else line = index;
  }
  const found = findings().map(({ rule, location: { start, end } }) => {
    const position = source.positionAt(start);
    return `${position.line}:${position.character}+${end - start} ${rule}`;
  });
  expect(found).toEqual(marked);
}

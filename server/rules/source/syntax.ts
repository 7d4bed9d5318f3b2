import type { SyntaxProblem } from "../../../grammar/ast";
import { explanationOf } from "../../../grammar/explanation";
import { isBroken } from "../../../grammar/parse";
import type { Location } from "../../language/location";
import { locate, type Module } from "../../language/module";
import { jsonLimits, reportNoText } from "../files/file-problems";
import type { Fix } from "../finding";
import type { Report, Rule } from "../rule";

export const syntax: Rule = {
  name: "syntax",
  summary: "Source text that the language's grammar does not allow.",
  isFatal: true,
  source: (module) => reportSyntaxProblems(module, { lexer: "E001", parser: "E002" }),
  file(file, project) {
    const content = project.content(file);
    const isUnreadableSource = content.kind === "unreadable" && project.roleOf(file) === "source";
    return isUnreadableSource ? [{ ...reportNoText(file, content), code: "E001" }] : [];
  },
};

/** Reports the problems of the stages that have a key in `codes`. */
function reportSyntaxProblems(
  module: Module,
  codes: Partial<Record<SyntaxProblem["stage"], string | undefined>>,
): Report[] {
  const reports: Report[] = [];
  for (const item of module.tree.itemsWhere(isBroken)) {
    for (const problem of item.problems) {
      const { stage } = problem;
      if (stage in codes)
        reports.push({
          severity: "error",
          code: codes[stage],
          location: locate(module, item, problem),
          ...explanationOf(problem),
          ...(problem.isSemicolon && {
            fixes: () => [removeSemicolon(module.tree.text, locate(module, item, problem))],
          }),
        });
    }
  }
  return reports;
}

/** Where the statements could run together without it, the fix is only offered. */
function removeSemicolon(text: string, location: Location): Fix {
  const blanks = stickyMatch(/[ \t]*/y, text, location.end);
  if (stickyMatch(/[^\r\n};/]/y, text, location.end + blanks.length)) {
    const indentation = stickyMatch(/[ \t]*/y, text, text.lastIndexOf("\n", location.start) + 1);
    const edit = {
      ...location,
      end: location.end + blanks.length,
      text: (text.includes("\r\n") ? "\r\n" : "\n") + indentation,
    };
    return { title: "Start a new line instead of the `;`", kind: "choice", edits: [edit] };
  }
  const gap = stickyMatch(/(?:[\s;]+|\/\/.*)*/y, text, location.end);
  const mayContinue = /[-+*/%<>=&|.({]/.test(text.charAt(location.end + gap.length));
  return { title: "Remove the `;`", kind: mayContinue ? "choice" : "safe", edits: [{ ...location, text: "" }] };
}

function stickyMatch(pattern: RegExp, text: string, offset: number): string {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0] ?? "";
}

export const limitExceeded: Rule = {
  name: "limit-exceeded",
  summary: "A file that is too large, nested too deeply, or has too long a chain of operators.",
  isFatal: true,
  source: (module) => reportSyntaxProblems(module, { limit: undefined }),
  file(file, project) {
    const content = project.content(file);
    return content.kind === "too-large" ? [reportNoText(file, content)] : jsonLimits(file, project);
  },
};

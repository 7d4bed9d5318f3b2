import { explanationOf } from "../../../grammar/explanation";
import type { FileId } from "../../language/location";
import { whyUnreadable } from "../../project/file-system";
import type { FileProblem } from "../../project/json/document";
import { nameOf } from "../../project/paths";
import type { FileRole, Project } from "../../project/project";
import type { Fix } from "../finding";
import type { Report } from "../rule";

/** What is wrong in a JSON file that has one of these roles, less what `limit-exceeded` and `unknown-capability` report. */
export function reportFileProblems(file: FileId, project: Project, roles: readonly FileRole[]): Report[] {
  const role = project.roleOf(file);
  if (!role || !roles.includes(role)) return [];
  const content = project.content(file);
  if (content.kind === "unreadable") {
    return [
      {
        severity: "error",
        location: { file, start: 0, end: 0 },
        fact: `\`${nameOf(file)}\` ${whyUnreadable(content)}.`,
      },
    ];
  }
  return project
    .problemsIn(file)
    .filter(({ kind }) => kind !== "too-deep" && kind !== "unknown-capability")
    .map((problem) => asReport(problem, role));
}

function asReport(problem: FileProblem, role: FileRole): Report {
  const { related, fix, otherFix } = problem;
  // None is `safe`: a repair can bring into force a list or a rule that had no effect.
  const kind: Fix["kind"] =
    problem.kind !== "syntax" && (role === "policy" || role === "package-policy") ? "widening" : "choice";
  return {
    ...plainReport(problem),
    ...(related && { related }),
    ...(fix && { fixes: () => [fix, otherFix ?? []].flat().map((each) => ({ ...each, kind })) }),
  };
}

export function plainReport(problem: FileProblem): Report {
  return { severity: problem.severity, location: problem.location, ...explanationOf(problem) };
}

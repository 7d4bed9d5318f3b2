import { explanationOf, joinSentences } from "../../../grammar/explanation";
import type { FileId } from "../../language/location";
import { closestName } from "../../language/suggest";
import { type FileContent, whyUnreadable } from "../../project/file-system";
import type { FileProblem, JsonDocument, JsonName } from "../../project/json/document";
import { propertiesOf } from "../../project/json/nodes";
import { nameOf } from "../../project/paths";
import type { FileRole, Project } from "../../project/project";
import { isError } from "../../protocol/diagnostics";
import type { Fix } from "../finding";
import type { Report } from "../rule";

/** What is wrong in a JSON file that has one of these roles, less what `limit-exceeded` and `unknown-capability` report. */
export function reportFileProblems(file: FileId, project: Project, roles: readonly FileRole[]): Report[] {
  const role = project.roleOf(file);
  if (!role || !roles.includes(role)) return [];
  const content = project.content(file);
  if (content.kind === "unreadable") return [reportNoText(file, content)];
  return project
    .problemsIn(file)
    .filter(({ kind }) => kind !== "too-deep" && kind !== "unknown-capability")
    .map((problem) => asReport(problem, role));
}

export function reportNoText(file: FileId, content: Exclude<FileContent, { kind: "text" }>): Report {
  return {
    severity: "error",
    location: { file, start: 0, end: 0 },
    fact: `\`${nameOf(file)}\` ${whyUnreadable(content)}.`,
  };
}

export function reportTestFile({ text, location }: Pick<JsonName, "text" | "location">, use: string): Report {
  return {
    severity: "error",
    location,
    fact: `\`${text}\` is a test file, so it cannot ${use}.`,
    cause: "What a test file does counts towards nobody's capabilities.",
    wayOut: "Give it a name that does not end in `_test.ax`.",
  };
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

/** The part of `limit-exceeded` that concerns JSON nested too deeply. */
export function jsonLimits(file: FileId, project: Project): Report[] {
  return project.problemsIn(file).flatMap((problem) => (problem.kind === "too-deep" ? plainReport(problem) : []));
}

/**
 * A file may be another product's that has the same name. If it is wrong at its top level, the first error also says how to
 * exclude it. If it has none of our format's main keys, that error is the only one.
 */
export function withMixUpAdvice(reports: Report[], json: JsonDocument | undefined, advice: string): Report[] {
  const [first] = reports.filter(isError).sort((left, right) => left.location.start - right.location.start);
  if (!first) return reports;
  const isOffAsAWhole =
    !json ||
    json.problems.some(
      ({ severity, kind, path = [] }) =>
        severity === "error" && path.length <= 1 && kind !== "empty" && kind !== "duplicate-key",
    );
  if (!isOffAsAWhole) return reports;
  const advised = { ...first, wayOut: joinSentences(first.wayOut, advice) };
  return json && looksForeign(json) ? [advised] : reports.map((report) => (report === first ? advised : report));
}

function looksForeign({ root, format: { shape } }: JsonDocument): boolean {
  if (shape.type !== "record") return false;
  const written = propertiesOf(root).map(({ key }): string => key.value);
  const required = [...shape.fields].flatMap(([key, field]) => (field.required === "always" ? key : []));
  const telling = required.length > 0 ? required : [...shape.fields.keys()];
  return !telling.some((key) => written.includes(key) || closestName(key, written));
}

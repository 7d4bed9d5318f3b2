import type { FileId } from "../language/location";
import type { Project } from "../project/project";
import type { RuleName } from "../project/rule-names";
import type { Checker } from "./checker";
import type { Finding } from "./finding";
import { filesBehind } from "./findings-behind";

const RULES_THAT_HIDE: ReadonlySet<RuleName> = new Set<RuleName>([
  "syntax",
  "limit-exceeded",
  "unknown-name",
  "duplicate-declaration",
  "unresolved-import",
  "unknown-capability",
  "invalid-workflow",
  "invalid-policy",
  "invalid-manifest",
  "invalid-settings",
  "unresolved-dependency",
]);

/** Errors in the files, or behind them, that may hide a capability from any analysis. */
export function hidingErrors(project: Project, checker: Checker, files: readonly FileId[]): Finding[] {
  return filesBehind(project, files)
    .flatMap((file) => checker.findingsIn(file))
    .filter(({ rule, severity }) => severity === "error" && RULES_THAT_HIDE.has(rule));
}

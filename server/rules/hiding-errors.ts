import type { FileId } from "../language/location";
import { usersAmong } from "../project/analysis/source-users";
import type { Project } from "../project/project";
import type { RuleName } from "../project/rule-names";
import { checkFile } from "./checker";
import type { Finding } from "./finding";
import { filesBehind } from "./findings-behind";
import type { Rule } from "./rule";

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
export function hidingErrors(project: Project, files: readonly FileId[]): Finding[] {
  const scope = { users: usersAmong(project, []), isWanted: ({ name }: Rule) => RULES_THAT_HIDE.has(name) };
  return filesBehind(project, [...files, ...packageSources(project, files)])
    .flatMap((file) => checkFile(project, file, scope))
    .filter(({ severity }) => severity === "error");
}

/** All of a package's source counts towards what it needs, and so does that of its dependencies. */
function packageSources(project: Project, files: readonly FileId[]): FileId[] {
  const manifests = files.filter((file) => project.roleOf(file) === "manifest");
  return filesBehind(project, manifests).flatMap((file) => {
    const manifest = project.roleOf(file) === "manifest" && project.manifest(file);
    return manifest ? project.sourcesOf(manifest) : [];
  });
}

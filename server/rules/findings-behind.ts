import { type FileId, subjectOf } from "../language/location";
import { sourceOf } from "../project/analysis/needs";
import { usersAmong } from "../project/analysis/source-users";
import { MANIFEST_FILE } from "../project/file-names";
import { childOf } from "../project/paths";
import type { PolicyInForce } from "../project/policies/policy-file";
import type { Project } from "../project/project";
import type { RuleName } from "../project/rule-names";
import { applySettings, type Checker, checkFile } from "./checker";
import { problemsOfRunPolicy } from "./files/invalid-files";
import type { Finding } from "./finding";
import { RULES } from "./registry";
import type { Rule } from "./rule";

export interface RunScope {
  /** The ids of the steps that run, if not all do. */
  readonly steps?: readonly string[] | undefined;
  /** The policy to hold the run against, if not the project's. `default` then denies like any other. */
  readonly policy?: PolicyInForce | undefined;
}

/** The findings of a source, workflow or manifest and of all that it rests on, less those that concern only other steps. */
export function findingsBehind(project: Project, checker: Checker, file: FileId, scope: RunScope = {}): Finding[] {
  const steps = scope.steps && new Set(scope.steps);
  const concernsThis = ({ concerns }: Finding): boolean =>
    concerns?.some(({ workflow, step }) => workflow === file && (steps?.has(step) ?? true)) ?? true;
  const { policy } = scope;
  const replacedPolicy = policy && project.policyFor(file).file;
  const files = filesBehind(project, [file], steps).filter((each) => each !== replacedPolicy || each === policy?.file);
  // The checker would search the whole project for other workflows that use a source.
  const own = { users: usersAmong(project, [file]), isWanted: (rule: Rule) => !policy || !rule.underPolicy };
  const findings = files.flatMap((each) =>
    project.roleOf(each) === "source" ? checkFile(project, each, own) : checker.findingsIn(each),
  );
  if (!policy) return withoutRepeats(project, findings.filter(concernsThis));
  const denials = RULES.flatMap((rule) =>
    [...(rule.underPolicy?.(file, project, policy) ?? [])].flatMap((each) => applySettings(project, rule, each) ?? []),
  );
  const replaced = new Set(RULES.flatMap(({ name, underPolicy }) => (underPolicy || name === "no-policy" ? name : [])));
  const others = findings.filter(({ rule }) => !replaced.has(rule));
  const isTold = others.some(({ location }) => location.file === policy.file);
  const problems = isTold ? [] : problemsOfRunPolicy(policy);
  return withoutRepeats(project, [...others, ...denials, ...problems].filter(concernsThis));
}

/** A source that is reached both by its own path and through a link is checked under each. */
export function withoutRepeats(project: Project, findings: readonly Finding[]): Finding[] {
  const firstNames = new Map<string, FileId>();
  return findings.filter(({ location: { file, start }, message }) => {
    const key = `${project.files.realPath(file)}\n${start}\n${message}`;
    if (!firstNames.has(key)) firstNames.set(key, file);
    return firstNames.get(key) === file;
  });
}

/** The files, their steps' sources, what those import, the packages involved, and the JSON files that rule them. */
export function filesBehind(project: Project, starts: readonly FileId[], steps?: ReadonlySet<string>): FileId[] {
  const files = new Set(starts);
  for (const file of files) for (const each of restsOn(project, file, steps)) files.add(each);
  const manifests = [...files].filter((file) => project.roleOf(file) === "manifest");
  for (const file of [...starts, ...manifests]) for (const each of project.supportingFiles(file)) files.add(each);
  return [...files];
}

function restsOn(project: Project, file: FileId, steps: ReadonlySet<string> | undefined): readonly FileId[] {
  switch (project.roleOf(file)) {
    case "workflow":
      return (
        project.workflow(file)?.steps.flatMap((step) => (steps?.has(step.id) !== false && sourceOf(step)) || []) ?? []
      );
    case "source": {
      const subject = subjectOf(file);
      const tested = subject && project.files.kindOf(subject) === "file" ? [subject] : [];
      const imported = (project.module(file)?.imports ?? []).flatMap(({ item }) => {
        const library = item.name && project.findLibrary(file, item.name.text);
        if (!library) return [];
        // A manifest that cannot be read has no model, but its error counts all the more.
        const manifest = childOf(library.folder, MANIFEST_FILE);
        return project.files.kindOf(manifest) === "file" ? [...library.modules, manifest] : library.modules;
      });
      return [...tested, ...imported];
    }
    case "scenario":
      return [project.workflowTestedBy(file) ?? []].flat();
    case "manifest": {
      const manifest = project.manifest(file);
      return manifest ? project.dependenciesOf(manifest).flatMap((each) => each.manifest?.file ?? []) : [];
    }
    default:
      return [];
  }
}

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

const TYPE_RULES: ReadonlySet<RuleName> = new Set<RuleName>(["type-mismatch", "unknown-field"]);

/** Errors in the files, or behind them, that may hide a capability from any analysis. Wrong types may hide flows too. */
export function hidingErrors(project: Project, files: readonly FileId[], of?: "flows"): Finding[] {
  const hides = (name: RuleName): boolean => RULES_THAT_HIDE.has(name) || (of === "flows" && TYPE_RULES.has(name));
  const scope = { users: usersAmong(project, []), isWanted: ({ name }: Rule) => hides(name) };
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

import type { FileId } from "../language/location";
import { perProject } from "../project/analysis/per-project";
import { SOURCE_EXTENSION } from "../project/file-names";
import type { Project } from "../project/project";
import type { RuleLevel } from "../project/settings";
import type { Finding } from "./finding";
import { type Report, type Rule, toFinding } from "./rule";

/** The finding as `boruna.json` and `// boruna-ignore` would have it, or undefined if they silence it. */
export function applySettings(project: Project, rule: Rule, report: Report): Finding | undefined {
  if (rule.isFatal && report.severity === "error") return toFinding(rule, report);
  const { file, start } = report.location;
  const ignored = ignoredLines(project, file);
  if (ignored.size > 0 && ignored.get(project.text(file).positionAt(start).line)?.has(rule.name)) return undefined;
  const severity = levelSet(project, rule, file) ?? report.severity;
  return severity === "off" ? undefined : toFinding(rule, { ...report, severity });
}

/** False if all that the rule could find in the file would be hints. */
export function mayExceedHint(project: Project, rule: Rule, file: FileId): boolean {
  const level = levelSet(project, rule, file) ?? "hint";
  return !rule.givesOnlyHints || (level !== "hint" && level !== "off");
}

function levelSet(project: Project, { name }: Rule, file: FileId): RuleLevel | undefined {
  const { rules, portable } = project.settingsFor(file);
  return portable && (name === "reference-differs" || name === "reference-rejects") ? "error" : rules.get(name);
}

const IGNORE_COMMENT = /^\/\/\s*boruna-ignore\s+([\w-]+(?:\s*,\s*[\w-]+)*)/;

type IgnoredLines = ReadonlyMap<number, ReadonlySet<string>>;

/** A comment covers the next line; if that holds only a comment too, the line after it. */
const ignoredLines: (project: Project, file: FileId) => IgnoredLines = perProject((project, file) => {
  const lines = new Map<number, Set<string>>();
  const source = project.text(file);
  const mayHaveAny = file.endsWith(SOURCE_EXTENSION) && source.text.includes("boruna-ignore");
  const tree = mayHaveAny ? project.module(file)?.tree : undefined;
  if (!tree) return lines;
  for (const item of tree.items) {
    const offset = tree.offsetOf(item);
    for (const { start, end } of item.comments) {
      const { line, character } = source.positionAt(offset + start);
      const standsAlone = source.lineText(line).slice(0, character).trim() === "";
      const own = IGNORE_COMMENT.exec(source.text.slice(offset + start, offset + end))?.[1]?.split(/\s*,\s*/) ?? [];
      const names = [...own, ...((standsAlone && lines.get(line)) || [])];
      if (names.length > 0) lines.set(line + 1, new Set(names));
    }
  }
  return lines;
});

// The features that source and JSON share. Each picks by the file's role; another product's file gets nothing.
import type { FileSpan } from "../../grammar/ast";
import type { FileId } from "../language/location";
import type { Project } from "../project/project";
import { flowHover } from "./call-flows";
import { callHover, capabilityHover } from "./capability-hover";
import { capabilityMentionAt, mentionsOf } from "./capability-names";
import { completeJson, JSON_TRIGGER_CHARACTERS } from "./json/complete";
import { jsonHover } from "./json/hover";
import { renameStepName } from "./json/rename-step";
import { occurrencesOfStepName, stepNamesAt } from "./json/step-names";
import { DIVIDER } from "./markup";
import { dependencyHints } from "./packages";
import { packageNameAt, renamePackage } from "./rename-package";
import {
  type CompletionList,
  type Hover,
  type InlayHint,
  type InlayHintKinds,
  NO_COMPLETIONS,
  type Occurrence,
  type RenameTarget,
  type Renaming,
} from "./results";
import { filesAround } from "./search";
import { complete, TRIGGER_CHARACTERS } from "./source/completion/complete";
import { hover } from "./source/hover";
import { inlayHints } from "./source/inlay-hints";
import { highlights, references } from "./source/references";
import { prepareRename, rename } from "./source/rename";

export const COMPLETION_TRIGGERS: ReadonlySet<string> = new Set([...TRIGGER_CHARACTERS, ...JSON_TRIGGER_CHARACTERS]);

export function hoverAt(project: Project, file: FileId, offset: number): Hover | undefined {
  const mention = capabilityMentionAt(project, file, offset);
  if (!mention && !isSource(project, file)) return jsonHover(project, file, offset);
  if (!mention) {
    const found = hover(project, file, offset);
    return (
      found && {
        ...found,
        contents: [...found.contents, ...callHover(project, file, offset), ...flowHover(project, file, offset)],
      }
    );
  }
  const own = mention.isName ? undefined : hover(project, file, offset);
  return {
    span: mention,
    contents: [...(own ? [...own.contents, DIVIDER] : []), ...capabilityHover(project, mention)],
  };
}

export function completionsAt(project: Project, file: FileId, offset: number, trigger?: string): CompletionList {
  const triggers: readonly string[] = isSource(project, file) ? TRIGGER_CHARACTERS : JSON_TRIGGER_CHARACTERS;
  if (trigger !== undefined && !triggers.includes(trigger)) return NO_COMPLETIONS;
  return isSource(project, file) ? complete(project, file, offset, trigger) : completeJson(project, file, offset);
}

export function referencesAt(project: Project, file: FileId, offset: number): readonly Occurrence[] {
  const shared = sharedOccurrences(project, file, offset, "project");
  return shared ?? (isSource(project, file) ? references(project, file, offset) : []);
}

export function highlightsAt(project: Project, file: FileId, offset: number): readonly Occurrence[] {
  const shared = sharedOccurrences(project, file, offset, "file");
  return shared ?? (isSource(project, file) ? highlights(project, file, offset) : []);
}

export function renameTargetAt(project: Project, file: FileId, offset: number): RenameTarget | undefined {
  const [name] = stepNamesAt(project, file, offset);
  if (name) return { kind: "name", span: name.origin, text: name.declaration.text };
  const named = packageNameAt(project, file, offset);
  if (named) return { kind: "name", span: named.location, text: named.text };
  return isSource(project, file) ? prepareRename(project, file, offset) : undefined;
}

export function renameAt(project: Project, file: FileId, offset: number, newName: string): Renaming | undefined {
  const [name] = stepNamesAt(project, file, offset);
  if (name) return renameStepName(project, name, newName);
  const named = packageNameAt(project, file, offset);
  if (named) return renamePackage(project, named, newName);
  return isSource(project, file) ? rename(project, file, offset, newName) : undefined;
}

export function inlayHintsIn(
  project: Project,
  file: FileId,
  range: FileSpan,
  kinds: InlayHintKinds,
): readonly InlayHint[] {
  if (isSource(project, file)) return inlayHints(project, file, range, kinds);
  return kinds.dependencies ? dependencyHints(project, file, range) : [];
}

/** Where a capability, a step or an input is named. These names stand in both source and JSON files. */
function sharedOccurrences(
  project: Project,
  file: FileId,
  offset: number,
  scope: "file" | "project",
): readonly Occurrence[] | undefined {
  const mention = capabilityMentionAt(project, file, offset);
  if (mention?.isName)
    return mentionsOf(project, mention.capability, scope === "file" ? [file] : filesAround(project, file));
  const [name] = stepNamesAt(project, file, offset);
  return name && occurrencesOfStepName(project, name, scope === "file" ? file : undefined);
}

function isSource(project: Project, file: FileId): boolean {
  return project.roleOf(file) === "source";
}

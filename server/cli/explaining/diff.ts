import { toFileId } from "../../host/disk";
import { GitError, listWorkingFiles } from "../../host/git";
import { gitRevisionFiles } from "../../host/git-revision";
import type { FileId } from "../../language/location";
import { capabilityDiff, hasGains } from "../../project/analysis/capability-diff";
import { createProject } from "../../project/create-project";
import { MANIFEST_FILE, SOURCE_EXTENSION, WORKFLOW_FILE } from "../../project/file-names";
import { folderOf, nameOf } from "../../project/paths";
import type { Project } from "../../project/project";
import { filesBehind } from "../../rules/findings-behind";
import { hidingErrors } from "../../rules/hiding-errors";
import { CommandError, EXIT } from "../exit";
import { filesAt, openProject, type ProjectFlags } from "../open-project";
import { printJson, printLines } from "../terminal";
import { diffJson, diffMarkdown, diffText } from "./diff-formats";
import { failOn } from "./fail-on";

interface DiffFlags extends ProjectFlags {
  readonly json?: boolean;
  readonly format?: "text" | "json" | "markdown";
}

export async function diff(revision: string, written: string, flags: DiffFlags): Promise<void> {
  const path = toFileId(written);
  const { project } = openProject([path], flags);
  const isFolder = project.files.kindOf(path) === "folder";
  const older = askGit(() => gitRevisionFiles(isFolder ? path : folderOf(path), revision));
  const before = createProject(older, project.options);
  const found = filesAt(project, [path]);
  const foundBefore = before.files.kindOf(path) ? filesAt(before, [path]) : [];
  const hidden = isFolder ? newlyHidden(before, foundBefore, project, path) : [];
  // A workflow that is named is ours, whatever has been put beside it.
  if (hidden.length > 0) project.configure({ ...project.options, named: hidden });
  const files = filesBehind(project, [...found, ...hidden]);
  const result = capabilityDiff(before, filesBehind(before, foundBefore), project, { all: files, hidden });
  const errors = hidingErrors(project, files);
  const view = { project, revision, diff: result, isComplete: errors.length === 0 };
  if (flags.json || flags.format === "json") printJson(diffJson(view));
  else printLines(flags.format === "markdown" ? diffMarkdown(view) : diffText(view));
  process.exitCode = hasGains(result) ? EXIT.failed : EXIT.fine;
  await failOn(project, errors, "a gain may be hidden");
}

/** The files that a search of the folder leaves out now, and did not or would not have at the revision. */
function newlyHidden(before: Project, foundBefore: readonly FileId[], after: Project, folder: FileId): FileId[] {
  const seen = new Set(filesBehind(after, after.filesIn(folder)));
  const isMissed = (file: FileId): boolean =>
    mayHoldCapabilities(file) && !seen.has(file) && after.files.kindOf(file) === "file";
  const isNewlySkipped = (file: FileId): boolean =>
    after.isSkipped(file) && !before.isSkipped(file) && after.roleOf(file) !== undefined;
  const added = askGit(() => listWorkingFiles(folder)).filter((file) => isMissed(file) && isNewlySkipped(file));
  return [...new Set([...foundBefore.filter(isMissed), ...added])].sort();
}

function mayHoldCapabilities(file: FileId): boolean {
  return file.endsWith(SOURCE_EXTENSION) || nameOf(file) === WORKFLOW_FILE || nameOf(file) === MANIFEST_FILE;
}

function askGit<Answer>(ask: () => Answer): Answer {
  try {
    return ask();
  } catch (error) {
    throw error instanceof GitError ? new CommandError(error.message) : error;
  }
}

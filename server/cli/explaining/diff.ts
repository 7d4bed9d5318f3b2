import { toFileId } from "../../host/disk";
import { GitError } from "../../host/git";
import { gitRevisionFiles } from "../../host/git-revision";
import type { FileId } from "../../language/location";
import { capabilityDiff, hasGains } from "../../project/analysis/capability-diff";
import { createProject } from "../../project/create-project";
import { folderOf } from "../../project/paths";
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
  const { project, checker } = openProject([path], flags);
  const before = projectAt(project, path, revision);
  const files = filesBehind(project, filesAt(project, [path]));
  const filesBefore = filesBehind(before, before.files.kindOf(path) ? filesAt(before, [path]) : []);
  const result = capabilityDiff(before, filesBefore, project, files);
  const errors = hidingErrors(project, checker, files);
  const view = { project, revision, diff: result, isComplete: errors.length === 0 };
  if (flags.json || flags.format === "json") printJson(diffJson(view));
  else printLines(flags.format === "markdown" ? diffMarkdown(view) : diffText(view));
  process.exitCode = hasGains(result) ? EXIT.failed : EXIT.fine;
  await failOn(project, errors, "a gain may be hidden");
}

function projectAt(current: Project, path: FileId, revision: string): Project {
  try {
    const folder = current.files.kindOf(path) === "folder" ? path : folderOf(path);
    return createProject(gitRevisionFiles(folder, revision), current.options);
  } catch (error) {
    throw error instanceof GitError ? new CommandError(error.message) : error;
  }
}

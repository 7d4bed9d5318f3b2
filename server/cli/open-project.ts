import { BUILT_IN_POLICIES } from "../capabilities/policy";
import { DISK, defaultRoot, toFileId } from "../host/disk";
import { workflowFileAt } from "../host/workflow-file";
import type { FileId } from "../language/location";
import { createProject } from "../project/create-project";
import { WORKFLOW_FILE } from "../project/file-names";
import { whyUnreadable } from "../project/file-system";
import type { Project } from "../project/project";
import type { Workflow } from "../project/workflows/workflow";
import { type Checker, createChecker } from "../rules/checker";
import { CommandError } from "./exit";
import { displayPath } from "./terminal";

export interface ProjectFlags {
  /** A built-in name, or a path from the working folder. */
  readonly policy?: string | undefined;
  readonly portable?: boolean | undefined;
}

interface OpenProject {
  readonly project: Project;
  readonly checker: Checker;
}

/** The project around the paths. A named file or policy that cannot be read ends the command. */
export function openProject(paths: readonly FileId[], flags: ProjectFlags = {}): OpenProject {
  const named = paths.filter((path) => DISK.kindOf(path) !== "folder");
  const policyFile =
    flags.policy === undefined || BUILT_IN_POLICIES.has(flags.policy) ? undefined : toFileId(flags.policy);
  const project = createProject(DISK, {
    folders: [...new Set(paths.map((path) => defaultRoot(path)))],
    policy: policyFile ?? flags.policy,
    portable: flags.portable,
    named,
  });
  for (const file of named) requireReadable(project, file);
  if (policyFile) {
    const builtIn = [...BUILT_IN_POLICIES.keys()].join(", ");
    const advice = ` A policy is a policy file, or one of ${builtIn}.`;
    requireReadable(project, policyFile, advice);
    if (project.roleOf(policyFile) !== "policy" && !project.policyFile(policyFile)?.policy) {
      throw new CommandError(`\`${displayPath(policyFile)}\` is not a policy.${advice}`);
    }
  }
  return { project, checker: createChecker(project) };
}

/** `path` is a workflow's folder or its `workflow.json`. */
export function openWorkflow(path: string, flags: ProjectFlags = {}): OpenProject & { readonly workflow: Workflow } {
  const file = workflowFileAt(DISK, toFileId(path));
  const opened = openProject([file], flags);
  const workflow = opened.project.roleOf(file) === "workflow" ? opened.project.workflow(file) : undefined;
  if (workflow) return { ...opened, workflow };
  const content = opened.project.content(file);
  const why =
    content.kind === "text" ? `is not a workflow: name its folder, or its ${WORKFLOW_FILE}` : whyUnreadable(content);
  throw new CommandError(`\`${displayPath(file)}\` ${why}.`);
}

/** A file that is only too large goes on to get its `limit-exceeded`. */
function requireReadable(project: Project, file: FileId, advice = ""): void {
  const content = project.content(file);
  if (content.kind === "missing" || content.kind === "unreadable") {
    throw new CommandError(`\`${displayPath(file)}\` ${whyUnreadable(content)}.${advice}`);
  }
}

import { BUILT_IN_POLICIES } from "../capabilities/policy";
import type { FileId } from "../language/location";
import { createProject } from "../project/create-project";
import { WORKFLOW_FILE } from "../project/file-names";
import { closedFolderMessage, type FileSystem, repositoryRoot, whyUnreadable } from "../project/file-system";
import { childOf, folderOf, foldersUpFrom, isInside, relativePath, resolvePath } from "../project/paths";
import type { Project } from "../project/project";
import { UsageProblem } from "../project/usage-problem";
import type { Workflow } from "../project/workflows/workflow";
import { type Checker, createChecker } from "../rules/checker";
import { confinedHost, type Host } from "./host";

export interface OpenOptions {
  /** A built-in name or the path of a policy file, in place of the project's own choice. */
  readonly policy?: string | undefined;
  /** Makes an error of what the reference would reject or run to another result. */
  readonly portable?: boolean | undefined;
  /** The roots, where no `boruna.json` marks one. By default, each path's repository or else the working folder. */
  readonly folders?: readonly string[] | undefined;
  /** A folder that must hold the paths. It, and not each path, then decides the default root. */
  readonly within?: string | undefined;
  /**
   * For paths that an agent chose. They must lie inside the working folder, and nothing outside it is read. Naming a
   * file does not make it ours: errors quote the text, so a `.env` must never be read as source.
   */
  readonly isConfined?: boolean | undefined;
  /** How results name a file. By default, by its path from the working folder. */
  readonly nameFile?: ((file: FileId) => string) | undefined;
}

/** What the parts of one engine share. Front ends never see it. */
export interface Workspace {
  readonly host: Host;
  /** The files and folders that were opened. */
  readonly paths: readonly FileId[];
  readonly project: Project;
  readonly checker: Checker;
  nameFile(file: FileId): string;
}

export function openWorkspace(given: Host, written: readonly string[], options: OpenOptions = {}): Workspace {
  const { policy, portable, folders, within, isConfined } = options;
  const host = isConfined ? confinedHost(given) : given;
  const paths = written.map((path) => (isConfined ? confine(given, path) : host.resolve(path)));
  const outside =
    within === undefined ? undefined : written.find((path) => !isInside(host.resolve(path), host.resolve(within)));
  if (outside !== undefined) {
    throw new UsageProblem(`\`${outside}\` is not in the project \`${within}\`. Paths count from the working folder.`);
  }
  const roots = (within === undefined ? paths : [host.resolve(within)]).map((path) => defaultRoot(host, path));
  const named = paths.filter((path) => host.files.kindOf(path) !== "folder");
  const policyFile = policy === undefined || BUILT_IN_POLICIES.has(policy) ? undefined : host.resolve(policy);
  const project = createProject(host.files, {
    folders: [...new Set(folders?.map((path) => host.resolve(path)) ?? roots)],
    policy: policyFile ?? policy,
    portable,
    named: isConfined ? [] : named,
  });
  const nameFile = options.nameFile ?? ((file) => relativePath(host.workingFolder, file));
  const workspace = { host, paths, project, checker: createChecker(project), nameFile };
  for (const file of named) requireReadable(workspace, file);
  if (policyFile) requirePolicy(workspace, policyFile);
  return workspace;
}

/** The files of ours that the opened paths name or hold, each once. It refuses a folder that may hide some. */
export function openedFiles({ project, paths, nameFile }: Workspace): FileId[] {
  const files = paths.flatMap((path) => {
    const isFolder = project.files.kindOf(path) === "folder";
    const [closed] = isFolder ? project.closedFoldersIn(path) : [];
    if (closed) throw new UsageProblem(closedFolderMessage(nameFile(closed.folder), closed.reason));
    if (isFolder) return project.filesIn(path);
    if (project.roleOf(path)) return path;
    throw new UsageProblem(`\`${nameFile(path)}\` is neither an .ax file nor one of Boruna's JSON files.`);
  });
  return [...new Set(files)];
}

/** The workflow that was opened, by its folder or its file. Being named, it counts as ours whatever it holds. */
export function openedWorkflow({ project, paths, host, nameFile }: Workspace): Workflow {
  const [path = host.workingFolder] = paths;
  const file = project.files.kindOf(path) === "folder" ? childOf(path, WORKFLOW_FILE) : path;
  const { named = [] } = project.options;
  if (!named.includes(file)) project.configure({ ...project.options, named: [...named, file] });
  const workflow = project.roleOf(file) === "workflow" ? project.workflow(file) : undefined;
  if (workflow) return workflow;
  const content = project.content(file);
  const why =
    content.kind === "text" ? `is not a workflow: name its folder, or its ${WORKFLOW_FILE}` : whyUnreadable(content);
  throw new UsageProblem(`\`${nameFile(file)}\` ${why}.`);
}

/** A code host knows a file only under its real path, unless that lies outside the repository. */
export function nameInRepository({ host, project: { files } }: Workspace, file: FileId): string {
  const root = repositoryRoot(files, host.workingFolder) ?? host.workingFolder;
  const [realRoot, real] = [files.realPath(root), files.realPath(file)];
  return isInside(real, realRoot) ? relativePath(realRoot, real) : relativePath(root, file);
}

/** A file outside an editor's folders still has its workflow and its policy. */
export function rootOfLoneFile(files: FileSystem, file: FileId): FileId | undefined {
  const folder = folderOf(file);
  return (
    repositoryRoot(files, folder) ?? foldersUpFrom(folder).find((each) => files.kindOf(childOf(each, WORKFLOW_FILE)))
  );
}

/** The path's repository, else the working folder if that holds it, else its own folder. */
function defaultRoot({ files, workingFolder }: Host, path: FileId): FileId {
  const folder = files.kindOf(path) === "folder" ? path : folderOf(path);
  return repositoryRoot(files, folder) ?? (isInside(folder, workingFolder) ? workingFolder : folder);
}

function confine({ files, workingFolder, resolve }: Host, written: string): FileId {
  const [home, real] = [files.realPath(workingFolder), files.realPath(resolve(written))];
  if (isInside(real, home) && files.kindOf(real)) return resolvePath(workingFolder, relativePath(home, real));
  throw new UsageProblem(`\`${written}\` is no file or folder inside the server's working folder.`);
}

function requirePolicy(workspace: Workspace, file: FileId): void {
  const { project, nameFile } = workspace;
  const advice = ` A policy is a policy file, or one of ${[...BUILT_IN_POLICIES.keys()].join(", ")}.`;
  requireReadable(workspace, file, advice);
  if (project.roleOf(file) !== "policy" && !project.policyFile(file)?.policy) {
    throw new UsageProblem(`\`${nameFile(file)}\` is not a policy.${advice}`);
  }
}

/** A file that is only too large goes on to get its `limit-exceeded`. */
function requireReadable({ project, nameFile }: Workspace, file: FileId, advice = ""): void {
  const content = project.content(file);
  if (content.kind === "missing" || content.kind === "unreadable") {
    throw new UsageProblem(`\`${nameFile(file)}\` ${whyUnreadable(content)}.${advice}`);
  }
}

import type { FileId } from "../language/location";
import { describeTouch, showTarget } from "../project/analysis/reach";
import { createProject } from "../project/create-project";
import { type Aspects, type Change, capabilityDiff, hasGained } from "../project/diff/capability-diff";
import type { PolicyChange } from "../project/diff/policy-widening";
import { MANIFEST_FILE, SOURCE_EXTENSION, WORKFLOW_FILE } from "../project/file-names";
import { describeFlow } from "../project/flows/flow";
import { folderOf, nameOf } from "../project/paths";
import type { Project } from "../project/project";
import type { LocationJson } from "../protocol/diagnostics";
import { locationJson, type RouteJson, routesJson } from "../rules/diagnostics-json";
import type { Finding } from "../rules/finding";
import { filesBehind, hidingErrors } from "../rules/findings-behind";
import { type FlowJson, flowJson } from "./flows";
import { openedFiles, type Workspace } from "./workspace";

export interface RevisionDiff {
  readonly revision: string;
  /** Stands for exactly the gains and the weakened checks. Undefined if there are none. */
  readonly fingerprint: string | undefined;
  /** Whether anything can do more than before, beyond checks that were weakened. */
  readonly canDoMore: boolean;
  readonly changes: readonly HolderChange[];
  readonly policies: readonly PolicyChange[];
  /** Each `change` is a phrase that follows the file's name. */
  readonly weakened: readonly { readonly file: string; readonly change: string }[];
  /** Errors in the working tree, which may hide a gain. */
  readonly errors: readonly Finding[];
}

/** What one step, package or program gained and lost. */
export interface HolderChange extends Pick<Change, "kind" | "name" | "lost"> {
  readonly file: string;
  readonly gained: readonly (Aspects & { readonly routes: readonly RouteJson[]; readonly isCut: boolean })[];
  /** What it was compared with, if it has been renamed or moved. */
  readonly was: { readonly name: string | undefined; readonly file: string } | undefined;
  readonly reach: readonly GainedReach[];
  readonly flows: readonly (FlowJson & { readonly summary: string })[];
}

interface GainedReach {
  readonly capability: string;
  readonly target: string | null;
  readonly summary: string;
  readonly location: LocationJson;
}

/** A new workflow has all its flows as gains, and their routes would bury the rest. */
const MAX_FLOW_ROUTES = 200;

export async function compareWithRevision(workspace: Workspace, revision: string): Promise<RevisionDiff> {
  const { host, project, nameFile } = workspace;
  const [path = host.workingFolder] = workspace.paths;
  const history = await host.history();
  const isFolder = project.files.kindOf(path) === "folder";
  const before = createProject(history.filesAt(isFolder ? path : folderOf(path), revision), project.options);
  const found = openedFiles(workspace);
  const foundBefore = before.files.kindOf(path) ? openedFiles({ ...workspace, project: before }) : [];
  const hidden = isFolder ? newlyHidden(before, foundBefore, project, found, history.workingFiles(path)) : [];
  // A workflow that is named is ours, whatever has been put beside it.
  if (hidden.length > 0) project.configure({ ...project.options, named: hidden });
  const files = filesBehind(project, [...found, ...hidden]);
  const diff = capabilityDiff(before, filesBehind(before, foundBefore), project, { all: files, hidden });
  let flowCount = 0;
  return {
    revision,
    fingerprint: diff.fingerprint,
    canDoMore: diff.policies.length > 0 || diff.changes.some(hasGained),
    changes: diff.changes.map((change) => ({
      ...change,
      file: nameFile(change.file),
      gained: change.gained.map(({ routes: { routes, isComplete }, ...aspects }) => ({
        ...aspects,
        routes: routesJson(project, routes, nameFile),
        isCut: !isComplete,
      })),
      was: change.was && { name: change.was.name, file: nameFile(change.was.file) },
      reach: change.reach.map((touch) => ({
        capability: touch.capability,
        target: touch.target.text === "" ? null : showTarget(touch.target),
        summary: describeTouch(touch) ?? "",
        location: locationJson(project, touch.location, nameFile),
      })),
      flows: change.flows.map(({ flow, isNewlyDenied }) => ({
        ...flowJson(workspace, ++flowCount > MAX_FLOW_ROUTES ? { ...flow, route: () => [] } : flow),
        summary: describeFlow(flow) + (isNewlyDenied ? ", now in a way that the policy denies" : ""),
      })),
    })),
    policies: diff.policies,
    weakened: diff.weakened.map(({ file, change }) => ({ file: nameFile(file), change })),
    errors: hidingErrors(project, files, "flows"),
  };
}

/** The files that a search leaves out now, and did not or would not have at the revision. */
function newlyHidden(
  before: Project,
  foundBefore: readonly FileId[],
  after: Project,
  found: readonly FileId[],
  workingFiles: readonly FileId[],
): FileId[] {
  const seen = new Set(filesBehind(after, found));
  const isMissed = (file: FileId): boolean =>
    mayHoldCapabilities(file) && !seen.has(file) && after.files.kindOf(file) === "file";
  const isNewlySkipped = (file: FileId): boolean =>
    after.isSkipped(file) && !before.isSkipped(file) && after.roleOf(file) !== undefined;
  const added = workingFiles.filter((file) => isMissed(file) && isNewlySkipped(file));
  return [...new Set([...foundBefore.filter(isMissed), ...added])].sort();
}

function mayHoldCapabilities(file: FileId): boolean {
  return file.endsWith(SOURCE_EXTENSION) || nameOf(file) === WORKFLOW_FILE || nameOf(file) === MANIFEST_FILE;
}

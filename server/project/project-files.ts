import type { FileId } from "../language/location";
import type { Context } from "./context";
import { DEMO_FILE, MANIFEST_FILE, PACKAGE_POLICY_FILE } from "./file-names";
import { keepList } from "./memo";
import { childOf, folderOf, isInside } from "./paths";
import type { Policies } from "./policies/choose-policy";
import type { FileRole, Project } from "./project";
import type { Roles } from "./roles";
import type { Search } from "./search/search";
import type { Roots } from "./settings";

/** Which files a check covers. A file that affects how others are checked, such as a policy, is covered with them, even where git ignores it. */
export function createProjectFiles(
  { memo, files, options }: Context,
  roots: Roots,
  search: Search,
  policies: Policies,
  roles: Roles,
): Pick<Project, "filesIn" | "supportingFiles"> {
  const ifExistsAs = (role: FileRole, file: string | undefined): FileId[] =>
    file?.includes("/") && files.kindOf(file as FileId) === "file" && roles.roleOf(file as FileId) === role
      ? [file as FileId]
      : [];

  const policyIn = (folder: FileId): FileId[] => ifExistsAs("policy", policies.choiceIn(folder).file);

  const supportForRuns = memo.memoize<FileId, readonly FileId[]>((folder, previous) =>
    keepList(previous, [
      ...ifExistsAs("settings", roots.settingsIn(folder).file),
      // Telling whether a `policy.json` is ours takes a search. A valid one has nothing to report, so it is left out.
      ...(policies.policyIn(folder, undefined).kind === "valid" ? [] : policyIn(folder)),
      ...ifExistsAs("demo", childOf(folder, DEMO_FILE)),
    ]),
  );

  function supportingFiles(file: FileId): readonly FileId[] {
    const folder = folderOf(file);
    switch (roles.roleOf(file)) {
      case "source":
        return supportForRuns(folder);
      case "workflow":
        return [
          ...new Set([...policyIn(folder), ...supportForRuns(folder)]),
          ...roles.calibrationsOf(file).flatMap((each) => ifExistsAs("calibration", each)),
        ];
      case "manifest":
        return [
          ...ifExistsAs("settings", roots.settingsIn(folder).file),
          ...ifExistsAs("package-policy", childOf(folder, PACKAGE_POLICY_FILE)),
        ];
      case "package-policy":
        return ifExistsAs("manifest", childOf(folder, MANIFEST_FILE));
      case "settings":
        return ifExistsAs("policy", roots.settingsIn(folder).policy?.choice);
      default:
        return [];
    }
  }

  const filesIn = memo.memoize<FileId, readonly FileId[]>((folder, previous) => {
    const found = new Set(search.candidatesIn(folder).files.filter(roles.roleOf));
    const add = (file: FileId): void => void (isInside(file, folder) && found.add(file));
    for (const file of found) supportingFiles(file).forEach(add);
    for (const workflow of roles.workflowsIn(folder)) {
      for (const source of roles.sourcesWithOtherExtensions(workflow)) ifExistsAs("source", source).forEach(add);
    }
    ifExistsAs("policy", options.policy()).forEach(add);
    return keepList(previous, [...found].sort());
  });

  return { filesIn, supportingFiles };
}

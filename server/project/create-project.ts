import { type FileId, isTestFile } from "../language/location";
import { type Context, createModels } from "./context";
import { DEMO_FILE, MANIFEST_FILE, PACKAGE_POLICY_FILE } from "./file-names";
import type { FileSystem } from "./file-system";
import { memoizeGraph } from "./graph";
import type { FileProblem, JsonDocument } from "./json/document";
import { capabilityEntry } from "./json/nodes";
import { createMemo, type Input, keepList, type Memo } from "./memo";
import { createModules } from "./modules";
import { createDependencies } from "./packages/dependencies";
import { createLibraries } from "./packages/libraries";
import { SOURCE_FOLDER } from "./packages/manifest";
import { childOf, folderOf, foldersUpFrom, nameOf } from "./paths";
import { createPolicies } from "./policies/choose-policy";
import type { Project, ProjectOptions } from "./project";
import { createProjectFiles } from "./project-files";
import { createRoles } from "./roles";
import { isMacMetadata } from "./search/filters";
import { createSearch } from "./search/search";
import { createRoots } from "./settings";
import { type SourceText, sourceText } from "./source-text";
import { trackFiles } from "./tracked-files";
import { createStepUses } from "./workflows/step-uses";

export function createProject(fileSystem: FileSystem, initialOptions: ProjectOptions): Project {
  const memo = createMemo();
  const files = trackFiles(fileSystem, memo);
  const options = memo.input(initialOptions);
  const context: Context = { memo, files, options: eachOption(memo, options) };
  const models = createModels(context);
  const roots = createRoots(context, models);
  const search = createSearch(context, roots);
  const policies = createPolicies(context, models, roots, search);
  const roles = createRoles(context, models, roots, search, policies);
  const dependenciesOf = createDependencies(context, models, roots, search);
  const libraries = createLibraries(context, models, roots, dependenciesOf);

  function jsonModel(file: FileId): { json: JsonDocument; problems: readonly FileProblem[] } | undefined {
    const role = roles.roleOf(file);
    return role && role !== "source" ? models[role](file) : undefined;
  }

  return {
    get options() {
      return options.get();
    },
    configure: options.set,
    changed(path) {
      const hasChanged = files.refresh(path);
      if (hasChanged) memo.collect();
      return hasChanged;
    },
    memoize: memo.memoize,
    memoizeGraph: (successors, summarize) => memoizeGraph(memo, successors, summarize),

    files,
    ...createProjectFiles(context, roots, search, policies, roles),
    closedFoldersIn: (folder) => search.candidatesIn(folder).closed,
    isSkipped: search.isSkipped,
    roleOf: roles.roleOf,
    rootOf(path) {
      const folder = files.kindOf(path) === "folder" ? path : folderOf(path);
      return roots.rootAbove(folder) ?? folder;
    },
    settingsFor: (file) => roots.settingsIn(folderOf(file)),
    content: files.read,
    text: memo.memoize((file: FileId, previous: SourceText | undefined) => {
      const content = files.read(file);
      return sourceText(content.kind === "text" ? content.text : "", previous);
    }),

    ...createModules(context, libraries),
    workflow: models.workflow,
    manifest: models.manifest,
    policyFile: models.policy,
    packagePolicy: models["package-policy"],
    calibration: models.calibration,
    demo: models.demo,
    scenario: models.scenario,
    workflowTestedBy: roles.workflowTestedBy,
    scenariosOf: roles.scenariosOf,
    json: (file) => jsonModel(file)?.json,
    problemsIn: (file) => jsonModel(file)?.problems ?? [],
    capabilityNamesIn(file) {
      const json = jsonModel(file)?.json;
      if (!json?.root) return [];
      return json.names.flatMap(({ meaning, node }) => (meaning === "capability" ? capabilityEntry(json, node) : []));
    },

    policyFor: (file, choice) => policies.policyIn(folderOf(file), choice),
    demoFileFor(file) {
      const demo = childOf(folderOf(file), DEMO_FILE);
      return files.kindOf(demo) === "file" && roles.roleOf(demo) === "demo" ? demo : undefined;
    },
    ...createStepUses(context, models, roots, search, roles),

    packageOf(source) {
      const sourceFolders = foldersUpFrom(folderOf(source)).filter((folder) => nameOf(folder) === SOURCE_FOLDER);
      return sourceFolders.map((folder) => models.manifest(childOf(folderOf(folder), MANIFEST_FILE))).find(Boolean);
    },
    dependenciesOf: ({ file }) => dependenciesOf(file),
    sourcesOf({ folder, exposedModules = [] }) {
      // A module that is exposed can be run, even under a name that the search takes for no source.
      const exposed = exposedModules
        .map(({ file }) => file)
        .filter((file) => files.kindOf(file) === "file" && (isMacMetadata(nameOf(file)) || isTestFile(file)));
      return [
        ...search.allSourcesIn(childOf(folder, SOURCE_FOLDER)).files.filter((file) => !isTestFile(file)),
        ...exposed,
      ];
    },
    closedSourceFoldersOf: ({ folder }) => search.allSourcesIn(childOf(folder, SOURCE_FOLDER)).closed,
    packagePolicyOf: ({ folder }) => models["package-policy"](childOf(folder, PACKAGE_POLICY_FILE)),
    findLibrary: (source, name) => libraries.find(folderOf(source), name),
    librariesFor: (source) => libraries.all(folderOf(source)),
  };
}

/** Each option is remembered by itself. Otherwise, choosing another policy would redo every search that read `folders`. */
function eachOption(memo: Memo, options: Input<ProjectOptions>): Context["options"] {
  const list = memo.memoize<"folders" | "named", readonly FileId[]>((key, previous) =>
    keepList(previous, options.get()[key] ?? []),
  );
  const policy = memo.memoize((key: "policy") => options.get()[key]);
  const flag = memo.memoize((key: "portable") => options.get()[key] ?? false);
  return {
    folders: () => list("folders"),
    named: () => list("named"),
    policy: () => policy("policy"),
    portable: () => flag("portable"),
  };
}

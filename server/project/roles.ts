import { CAPABILITIES, findCapability } from "../capabilities/capabilities";
import type { FileId } from "../language/location";
import { closestName } from "../language/suggest";
import type { Context, Models } from "./context";
import {
  DEMO_FILE,
  MANIFEST_FILE,
  PACKAGE_POLICY_FILE,
  POLICY_FILE,
  SCENARIO_ENDING,
  SETTINGS_FILE,
  TESTS_FOLDER,
  WORKFLOW_FILE,
} from "./file-names";
import { itemsOf, type Property, propertiesOf, valueAt } from "./json/nodes";
import { SCHEMA_KEY } from "./json/validate";
import { keepList } from "./memo";
import { childOf, folderOf, foldersUpFrom, isInside, nameOf } from "./paths";
import type { Policies } from "./policies/choose-policy";
import type { FileRole } from "./project";
import { isScenarioKey } from "./scenario";
import { isSourceName, type Search } from "./search/search";
import type { Roots } from "./settings";

/** Tells our files from other products' files of the same names. */
export interface Roles {
  roleOf(file: FileId): FileRole | undefined;
  /** Our workflows in or below the folder: those that a search finds, and those named on the command line. */
  workflowsIn(folder: FileId): readonly FileId[];
  /** Our workflows in the folder and in each one above it, even those that searches skip. */
  workflowsAbove(folder: FileId): readonly FileId[];
  workflowTestedBy(scenario: FileId): FileId | undefined;
  scenariosOf(workflow: FileId): readonly FileId[];
  calibrationsOf(workflow: FileId): readonly FileId[];
  /** The sources of its steps whose names do not end in `.ax`. A search would miss them. */
  sourcesWithOtherExtensions(workflow: FileId): readonly FileId[];
}

const ROLES_BY_NAME: ReadonlyMap<string, FileRole> = new Map([
  [MANIFEST_FILE, "manifest"],
  [PACKAGE_POLICY_FILE, "package-policy"],
  [SETTINGS_FILE, "settings"],
]);

const KEY_OF_DEMO = new RegExp(
  `\\b(?:args|result|error|${CAPABILITIES.flatMap(({ name }) => (name.includes(".") ? name : [])).join("|")})\\W?\\s*:`,
);

export function createRoles(context: Context, models: Models, roots: Roots, search: Search, policies: Policies): Roles {
  const { memo, files, options } = context;
  const namedFiles = memo.memoize((_: undefined) => new Set(options.named()));
  const isNamed = (file: FileId): boolean => namedFiles(undefined).has(file);
  const exists = (file: FileId): boolean => files.kindOf(file) === "file";

  const roleOfJson = memo.memoize((file: FileId): FileRole | undefined => {
    const name = nameOf(file);
    if (name === WORKFLOW_FILE) return isNamed(file) || isOurWorkflow(file) ? "workflow" : undefined;
    const role = ROLES_BY_NAME.get(name);
    if (role) return role;
    if (name === DEMO_FILE && isOurDemo(file)) return "demo";
    if (isPolicyChosenNearby(file)) return "policy";
    if (name.endsWith(SCENARIO_ENDING) && isOurScenario(file)) return "scenario";
    if (workflowsAbove(folderOf(file)).some((workflow) => calibrationsOf(workflow).includes(file)))
      return "calibration";
    if (workflowsAbove(folderOf(file)).some((workflow) => sourcesWithOtherExtensions(workflow).includes(file)))
      return "source";
    if (isNamed(file)) return roleOfNamed(file);
    return name !== DEMO_FILE && isPolicyFoundBySearch(file) ? "policy" : undefined;
  });

  const roleOf = (file: FileId): FileRole | undefined => (isSourceName(file) ? "source" : roleOfJson(file));

  function isOurWorkflow(file: FileId): boolean {
    const folder = folderOf(file);
    // An evidence bundle keeps a copy of the workflow, without its sources.
    if (exists(childOf(folder, "audit_log.json")) && exists(childOf(folder, "manifest.json"))) return false;
    const content = files.read(file);
    return (
      (content.kind === "text" && /\.ax\b/.test(content.text)) || search.candidatesIn(folder).files.some(isSourceName)
    );
  }

  function isOurDemo(file: FileId): boolean {
    if (isNamed(file)) return true;
    const folder = folderOf(file);
    const workflow = childOf(folder, WORKFLOW_FILE);
    const isBesideOurs =
      (exists(workflow) && roleOf(workflow)) || files.list(folder).some(({ name }) => isSourceName(name));
    if (!isBesideOurs) return false;
    const json = models.demo(file)?.json;
    if (!json) return exists(file);
    if (/^[\s{}"]*$/.test(json.text)) return true;
    // Bad JSON has no keys to go by, and the fault may be in the very quotes around them.
    if (!json.root && KEY_OF_DEMO.test(json.text)) return true;
    return propertiesOf(json.tree).some(isAnswerList);
  }

  function workflowTestedBy(scenario: FileId): FileId | undefined {
    const folder = folderOf(scenario);
    return (nameOf(folder) === TESTS_FOLDER ? [folder, folderOf(folder)] : [folder])
      .map((each) => childOf(each, WORKFLOW_FILE))
      .find((workflow) => exists(workflow) && roleOf(workflow));
  }

  function scenariosOf(workflow: FileId): FileId[] {
    const found = search.candidatesIn(folderOf(workflow)).files.filter((file) => file.endsWith(SCENARIO_ENDING));
    return found.filter((file) => roleOf(file) === "scenario" && workflowTestedBy(file) === workflow);
  }

  /** Other tools keep files such as `tsconfig.test.json` at the top of a project, where a workflow may lie too. */
  function isOurScenario(file: FileId): boolean {
    const workflow = workflowTestedBy(file);
    if (workflow && folderOf(workflow) !== folderOf(file)) return true;
    const scenario = models.scenario(file);
    const keys = propertiesOf(scenario?.json.tree)
      .map(({ key }): string => key.value)
      .filter((key) => key !== SCHEMA_KEY);
    if (workflow) return keys.length === 0 || keys.some(isScenarioKey);
    // A well-formed one in the wrong folder counts too, so that it gets an error and is not silently left out.
    return scenario?.problems.length === 0 && keys.some((key) => key !== "policy");
  }

  const policiesOf = (workflows: readonly FileId[]): (FileId | undefined)[] =>
    workflows.map((workflow) => policies.choiceIn(folderOf(workflow)).file);
  const policiesOfNamed = memo.memoize((_: undefined) => {
    const byWorkflows = policiesOf(options.named().filter((file) => nameOf(file) === WORKFLOW_FILE));
    const bySettings = options.named().map((file) => roots.settingsIn(folderOf(file)).policy?.choice);
    return new Set([...byWorkflows, ...bySettings]);
  });

  /** Whether an option, or a workflow or `boruna.json` above the file, chooses it as the policy. */
  function isPolicyChosenNearby(file: FileId): boolean {
    const folder = folderOf(file);
    if (file === options.policy() || file === roots.settingsIn(folder).policy?.choice) return true;
    if (policiesOfNamed(undefined).has(file)) return true;
    return nameOf(file) === POLICY_FILE && policiesOf(workflowsAbove(folder)).includes(file);
  }

  /** Whether a workflow below the file, or a `boruna.json` elsewhere, chooses it. This is asked last, as it takes a search. */
  function isPolicyFoundBySearch(file: FileId): boolean {
    if (nameOf(file) === POLICY_FILE && policiesOf(workflowsIn(folderOf(file))).includes(file)) return true;
    const namesIt = (settings: FileId): boolean => roots.settingsIn(folderOf(settings)).policy?.choice === file;
    return options.folders().some((each) => search.filesNamed(SETTINGS_FILE, each).some(namesIt));
  }

  function roleOfNamed(file: FileId): FileRole {
    if (!file.endsWith(".json")) return "source";
    const tree = nameOf(file) === POLICY_FILE ? undefined : models.policy(file)?.json.tree;
    return valueAt(tree, "steps") ? "workflow" : valueAt(tree, "examples") ? "calibration" : "policy";
  }

  const workflowsIn = memo.memoize<FileId, readonly FileId[]>((folder, previous) => {
    const named = options.named().filter((file) => nameOf(file) === WORKFLOW_FILE && isInside(file, folder));
    return keepList(previous, [...new Set([...search.filesNamed(WORKFLOW_FILE, folder), ...named])].filter(roleOf));
  });

  const workflowsAbove = memo.memoize<FileId, readonly FileId[]>((folder, previous) => {
    const root = roots.rootAbove(folder);
    const inProject = foldersUpFrom(folder).filter((each) => !root || isInside(each, root));
    return keepList(
      previous,
      inProject.map((each) => childOf(each, WORKFLOW_FILE)).filter((file) => exists(file) && roleOf(file)),
    );
  });

  const calibrationsOf = memo.memoize<FileId, readonly FileId[]>((file, previous) => {
    const steps = models.workflow(file)?.steps ?? [];
    const found = steps.flatMap(
      (step) => (step.kind === "approval_gate" && step.confidenceGate?.calibration.file) || [],
    );
    return keepList(
      previous,
      [...new Set(found)].filter((each) => isInside(each, folderOf(file))),
    );
  });

  const sourcesWithOtherExtensions = memo.memoize<FileId, readonly FileId[]>((file, previous) => {
    const sources = models.workflow(file)?.steps.flatMap((step) => (step.kind === "source" && step.source?.file) || []);
    return keepList(previous, sources?.filter((source) => !isSourceName(source) && !source.endsWith(".json")) ?? []);
  });

  return {
    sourcesWithOtherExtensions,
    roleOf,
    workflowsIn,
    workflowsAbove,
    workflowTestedBy,
    scenariosOf,
    calibrationsOf,
  };
}

/** Keys such as `time` and `random` are common words, so a key without a dot counts only if its value looks like answers. */
function isAnswerList({ key, value }: Property): boolean {
  const names = CAPABILITIES.map(({ name }) => name);
  if (!findCapability(key.value) && !closestName(key.value, names)) return false;
  const answers = value?.type === "array" ? itemsOf(value) : [value];
  return (
    key.value.includes(".") ||
    answers.every((answer) => ["args", "result", "error"].some((each) => valueAt(answer, each)))
  );
}

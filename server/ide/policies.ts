import { CAPABILITIES } from "../capabilities/capabilities";
import { BUILT_IN_POLICIES, type Policy, ruleFor } from "../capabilities/policy";
import type { FileId } from "../language/location";
import { leastPolicy, lostLimitsSentence, unreachedSentence } from "../project/analysis/least-policy";
import { NO_POLICY } from "../project/analysis/verdict";
import { POLICY_FILE } from "../project/file-names";
import { childOf, folderOf, foldersUpFrom, isInside, relativePath } from "../project/paths";
import type { PolicyInForce } from "../project/policies/policy-file";
import type { Project } from "../project/project";
import { narrowEdit, type TextEdit } from "../project/text-edit";
import type { PolicyChoice, PolicyStatus } from "../protocol/policies";
import { unreachedRemovals } from "../rules/capabilities/no-policy";
import { workflowOf } from "./project-views";
import { type Refusal, refuse } from "./results";

export interface LeastPolicyEdit {
  readonly file: FileId;
  readonly text: string;
  /** The edits that turn the existing file into it. Undefined if there is no such file yet. */
  readonly edits: readonly TextEdit[] | undefined;
  /** Whether the existing file can be read as a policy, so that its budgets and limits are carried over. */
  readonly keepsLimits: boolean;
  /** Sentences for the user: what it could not narrow, and whether another policy stays in force. */
  readonly notes: readonly string[];
  /** The listings that it denies, as sentences, and the edits that remove them. */
  readonly unreached: { readonly sentences: readonly string[]; readonly edits: readonly TextEdit[] };
}

const CHOSEN_BY: Record<PolicyInForce["chosenBy"], string> = {
  option: "It was chosen in the editor.",
  settings: "`boruna.json` names it.",
  nearest: "It is the nearest `policy.json`.",
  nothing: NO_POLICY,
};

/** Undefined for another product's file. */
export function policyStatus(project: Project, file: FileId): PolicyStatus | undefined {
  if (!project.roleOf(file)) return undefined;
  const inForce = project.policyFor(workflowOf(project, file)?.file ?? file);
  return {
    name: inForce.name,
    detail: inForce.kind === "valid" ? CHOSEN_BY[inForce.chosenBy] : inForce.reason,
    file: inForce.file,
    isValid: inForce.kind === "valid",
  };
}

export function policyChoices(project: Project, file: FileId): PolicyChoice[] {
  const chosen = project.options.policy;
  const root = project.rootOf(file);
  const files = new Set(policyFilesNear(project, file, root));
  if (chosen !== undefined && !BUILT_IN_POLICIES.has(chosen)) files.add(chosen as FileId);
  return [
    { label: "Automatic", description: "boruna.json, else the nearest policy.json", isCurrent: chosen === undefined },
    ...[...files].map((each) => ({
      policy: each,
      label: relativePath(root, each),
      description: describePolicy(project.policyFile(each)?.policy),
      isCurrent: chosen === each,
    })),
    ...[...BUILT_IN_POLICIES].map(([name, policy]) => ({
      policy: name,
      label: name,
      description: describePolicy(policy),
      isCurrent: chosen === name,
    })),
  ];
}

export function leastPolicyFor(project: Project, from: FileId): LeastPolicyEdit | Refusal {
  const workflow = workflowOf(project, from);
  if (!workflow) return refuse("A least-privilege policy is made for a workflow, and this file belongs to none.");
  if (!workflow.json.root) return refuse("Repair the workflow first: its steps cannot be read.");
  const file = childOf(workflow.folder, POLICY_FILE);
  const old = project.text(file);
  const { name, file: inForce, chosenBy, policy } = project.policyFor(workflow.file);
  const own = project.policyFile(file)?.policy;
  const limits = own ?? policy;
  const least = leastPolicy(project, workflow, limits);
  const text = least.text.replaceAll("\n", old.lineEnd);
  const isOverruled = (chosenBy === "option" || chosenBy === "settings") && inForce !== file;
  const chooser = chosenBy === "option" ? "the editor" : "boruna.json";
  return {
    file,
    text,
    edits: project.content(file).kind === "missing" ? undefined : narrowEdit(file, old.text, text),
    keepsLimits: own !== undefined,
    notes: [
      ...(limits ? [] : [lostLimitsSentence(name)]),
      ...least.notes,
      ...(isOverruled ? [`${name} is still the policy in force, because ${chooser} chooses it.`] : []),
    ],
    unreached: {
      sentences: least.unreached.map(unreachedSentence),
      edits: unreachedRemovals(project, workflow, least),
    },
  };
}

function describePolicy(policy: Policy | undefined): string {
  if (!policy) return "cannot be read as a policy";
  const allowed = CAPABILITIES.map(({ name }) => name).filter((name) => ruleFor(policy, name).allow);
  if (allowed.length === 0) return "denies every capability";
  return `allows ${allowed.length === CAPABILITIES.length ? "every capability" : allowed.join(", ")}`;
}

/** The valid policies, by any name that says so, in each folder from the file's up to the root, and in its `policies/`. */
function policyFilesNear(project: Project, file: FileId, root: FileId): FileId[] {
  return foldersUpFrom(folderOf(file))
    .filter((folder) => isInside(folder, root))
    .flatMap((folder) => [folder, childOf(folder, "policies")])
    .flatMap((folder) => project.files.list(folder).map(({ name }) => childOf(folder, name)))
    .filter((each) => /(policy[^/]*|\/policies\/[^/]*)\.json$/i.test(each) && project.roleOf(each) !== "package-policy")
    .filter((each) => project.policyFile(each)?.policy !== undefined);
}

import { CAPABILITIES } from "../../capabilities/capabilities";
import { BUILT_IN_POLICIES, type Policy, verdictOf } from "../../capabilities/policy";
import type { FileId } from "../../language/location";
import { childOf, folderOf, foldersUpFrom, isInside, relativePath } from "../../project/paths";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { Project } from "../../project/project";
import type { FileParameters } from "../../protocol/options";
import { POLICY_CHOICES, POLICY_STATUS, type PolicyChoice, type PolicyStatus } from "../../protocol/policies";
import { answer, type Session } from "../session";
import { workflowOf } from "./project-views";

const CHOSEN_BY: Record<PolicyInForce["chosenBy"], string> = {
  option: "It was chosen in the editor.",
  settings: "`boruna.json` names it.",
  nearest: "It is the nearest `policy.json`.",
  nothing: "No policy is chosen, so a run uses `default`, which denies everything.",
};

/** Our own requests: what a client needs for a status bar and a picker. */
export function servePolicies(session: Session): void {
  const { project, uris } = session;

  answer(session, POLICY_STATUS, (parameters: FileParameters): PolicyStatus | null => {
    const file = uris.fileOf(parameters.file);
    return project.roleOf(file) ? policyStatus(session, file) : null;
  });

  answer(session, POLICY_CHOICES, ({ file }: FileParameters) => policyChoices(session, uris.fileOf(file)));
}

export function policyStatus({ project, uris }: Session, file: FileId): PolicyStatus {
  const inForce = project.policyFor(workflowOf(project, file)?.file ?? file);
  return {
    name: inForce.name,
    detail: inForce.kind === "valid" ? CHOSEN_BY[inForce.chosenBy] : inForce.reason,
    file: inForce.file && uris.uriOf(inForce.file),
    isValid: inForce.kind === "valid",
  };
}

export function policyChoices({ project, uris }: Session, file: FileId): PolicyChoice[] {
  const chosen = project.options.policy;
  const root = project.rootOf(file);
  const files = new Set(policyFilesNear(project, file, root));
  if (chosen !== undefined && !BUILT_IN_POLICIES.has(chosen)) files.add(chosen as FileId);
  return [
    { label: "Automatic", description: "boruna.json, else the nearest policy.json", isCurrent: chosen === undefined },
    ...[...files].map((each) => ({
      policy: uris.uriOf(each),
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

function describePolicy(policy: Policy | undefined): string {
  if (!policy) return "cannot be read as a policy";
  const allowed = CAPABILITIES.map(({ name }) => name).filter((name) => verdictOf(policy, name).allow);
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

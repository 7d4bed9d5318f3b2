import { type CapabilitySet, NO_CAPABILITIES, namesIn, setOf } from "../../capabilities/capability-set";
import { domainOf, domainRefusal, methodNamed } from "../../capabilities/net-policy";
import {
  DEFAULT_FS_LIMITS,
  DEFAULT_NET_POLICY,
  DENY_ALL,
  type FsPolicy,
  type NetPolicy,
  type Policy,
  policyToJson,
  ruleFor,
} from "../../capabilities/policy";
import { holdsFunction } from "../../language/data-types";
import { isFunctionUse } from "../../language/module";
import { inBackticks, quotedList } from "../../protocol/text";
import type { Project } from "../project";
import { showLine } from "../project";
import type { Step, Workflow } from "../workflows/workflow";
import { sourceOf } from "./needs";
import { programOfMain } from "./programs";
import { folderOfPath, NO_CHANGE, reachOf, showTarget, type Touch } from "./reach";

export interface LeastPolicy {
  readonly policy: Policy;
  /** The text of its file. */
  readonly text: string;
  /** What a step lists and the policy denies, as no step reaches it. The workflow runs once these are removed. */
  readonly unreached: readonly { readonly step: Step; readonly set: CapabilitySet }[];
  /** Sentences on what it could not narrow. */
  readonly notes: readonly string[];
}

/** Allows what the workflow's steps reach and nothing else, within every limit of `old` that still applies. */
export function leastPolicy(project: Project, workflow: Workflow, old: Policy = DENY_ALL): LeastPolicy {
  const reached = workflow.steps.reduce((set, step) => set | reachedBy(project, step), NO_CAPABILITIES);
  const rules = new Map(namesIn(reached).map((name) => [name, { allow: true, budget: ruleFor(old, name).budget }]));
  const sources = new Set(workflow.steps.flatMap((step) => sourceOf(step) ?? []));
  const touches = [...sources].flatMap((source) => reachOf(project, source));
  const notes: string[] = [];
  const unknown: Unknown = ({ location }, what, consequence) => {
    notes.push(`The ${what} at ${showLine(project, workflow.folder, location)} is not known, so ${consequence}.`);
  };
  const net = leastNet(
    touches.filter(({ capability }) => capability === "net.fetch"),
    old.net,
    unknown,
  );
  const fs = leastFs(
    touches.filter(({ capability }) => capability.startsWith("fs.")),
    old.fs,
    unknown,
  );
  const asked = touches.filter(({ capability }) => capability === "llm.call");
  const queries = touches.filter(({ capability }) => capability === "db.query");
  // The reference rejects a policy that has these limits.
  const ownLimits = !project.settingsFor(workflow.file).portable && {
    allowedModels: leastModels(asked, old.allowedModels, unknown),
    isDatabaseReadOnly: queries.length > 0 && leastReadOnly(queries, old, unknown),
  };
  const policy = { ...old, defaultAllow: false, rules, net, fs, ...ownLimits };
  const unreached = workflow.steps.flatMap((step) =>
    step.listed & ~reached ? { step, set: step.listed & ~reached } : [],
  );
  return { policy, text: `${JSON.stringify(policyToJson(policy), undefined, 2)}\n`, unreached, notes };
}

/** A new policy that silently lacked the old one's rules would allow more than the user thinks. */
export function lostLimitsSentence(policyName: string): string {
  return `${inBackticks(policyName)} cannot be read as a policy, so none of its budgets, limits or \`deny_flows\` is kept.`;
}

export function unreachedSentence({ step, set }: LeastPolicy["unreached"][number]): string {
  return `Step ${inBackticks(step.id)} lists ${quotedList(namesIn(set), "and")}, which no step reaches and this policy denies.`;
}

/** What a library declares counts even if it is unused, and so does what a function declares for those that it is handed. */
function reachedBy(project: Project, step: Step): CapabilitySet {
  const source = sourceOf(step);
  const functions = source ? programOfMain(project, source).functions : [];
  const takesInputs = step.inputs.length > 0 || functions[0]?.checked.signature.parameters.length;
  let reached = takesInputs ? setOf("step.input") : NO_CAPABILITIES;
  for (const { module, checked } of functions) {
    const { declared, isHost, parameters } = checked.signature;
    if (module.file !== source || isHost || parameters.some(({ type }) => holdsFunction(type))) reached |= declared;
    for (const use of checked.uses) if (!isFunctionUse(use)) reached |= use.needs;
  }
  return reached;
}

type Unknown = (touch: Touch, what: string, consequence: string) => void;

function leastNet(requests: readonly Touch[], old: NetPolicy | undefined, unknown: Unknown): NetPolicy | undefined {
  if (requests.length === 0) return undefined;
  const limits = old ?? DEFAULT_NET_POLICY;
  const narrowed = (what: string, kept: readonly string[], entryFor: (touch: Touch) => string | undefined) => {
    const open = requests.find((each) => entryFor(each) === undefined);
    if (open) unknown(open, what, kept.length > 0 ? `the old ${what}s are kept` : `any ${what} is allowed`);
    return open ? kept : sortedSet(requests.map((each) => entryFor(each) ?? ""));
  };
  const allowedDomains = narrowed("host", limits.allowedDomains, (each) => domainFor(each, limits));
  const allowedMethods = narrowed("method", limits.allowedMethods, ({ action }) => methodNamed(action ?? ""));
  return old || allowedDomains.length + allowedMethods.length > 0
    ? { ...limits, allowedDomains, allowedMethods }
    : undefined;
}

function domainFor({ target: { text }, port }: Touch, old: NetPolicy): string | undefined {
  // A host such as `*.example.com` is a legal URL, but would turn into a wildcard.
  if (domainOf(text)?.isWildcard !== false) return undefined;
  if (port) return `${text}:${port}`;
  const allows = (entry: string, scheme: string): boolean =>
    !domainRefusal({ ...old, allowedDomains: [entry] }, `${scheme}://${text}/`);
  const [only, other] = old.allowedDomains.filter((entry) => allows(entry, "https") || allows(entry, "http"));
  const oldPort = only && !other ? domainOf(only)?.port : undefined;
  return oldPort ? `${text}:${oldPort}` : text;
}

function leastFs(calls: readonly Touch[], old: FsPolicy | undefined, unknown: Unknown): FsPolicy | undefined {
  if (calls.length === 0) return undefined;
  const allowDelete = calls.some(({ action }) => action === "delete" || action === undefined);
  if (old) return { ...old, allowDelete };
  const rootFor = ({ target, action }: Touch): string | undefined =>
    action === "list" && target.isWhole ? target.text : folderOfPath(target);
  const open = calls.find((each) => rootFor(each) === undefined);
  if (!open)
    return { ...DEFAULT_FS_LIMITS, allowedRoots: sortedSet(calls.map((each) => rootFor(each) ?? "")), allowDelete };
  unknown(open, "folder", "a live run reaches no file until you name its folders in `fs_policy.allowed_roots`");
  return undefined;
}

function leastModels(calls: readonly Touch[], old: Policy["allowedModels"], unknown: Unknown): Policy["allowedModels"] {
  // Of a model that is only partly known, the old entries may allow less than its start does.
  const open = calls.find(({ target: { text, isWhole } }) => text === "" || text.includes("*") || (old && !isWhole));
  if (open) unknown(open, "model", old ? "the old models are kept" : "any model is allowed");
  if (open) return old;
  return calls.length > 0 ? sortedSet(calls.map(({ target }) => showTarget(target))) : undefined;
}

function leastReadOnly(queries: readonly Touch[], old: Policy, unknown: Unknown): boolean {
  const writes = queries.filter(({ action, change }) => action === "write" && change !== NO_CHANGE);
  if (writes.some(({ change }) => change !== undefined)) return false;
  const [open] = writes;
  if (open) unknown(open, "statement", `the database ${old.isDatabaseReadOnly ? "stays read-only" : "may be changed"}`);
  return !open || old.isDatabaseReadOnly === true;
}

function sortedSet(entries: readonly string[]): string[] {
  return [...new Set(entries)].sort();
}

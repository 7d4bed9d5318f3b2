import { CAPABILITIES } from "../../capabilities/capabilities";
import { ALL_CAPABILITIES, type CapabilitySet, NO_CAPABILITIES, namesIn } from "../../capabilities/capability-set";
import {
  coversEnd,
  describeFlowRule,
  type FlowRule,
  matchesWildcard,
  SINK_NAMES,
  splitEnd,
} from "../../capabilities/flow-rules";
import { coversDomain, domainOf } from "../../capabilities/net-policy";
import {
  DEFAULT_NET_POLICY,
  DENY_ALL,
  type FsPolicy,
  type NetPolicy,
  type Policy,
  ruleFor,
} from "../../capabilities/policy";
import type { FileId } from "../../language/location";
import { inBackticks } from "../../protocol/text";
import { trustedFunction } from "../flows/flows";
import { isAbsolutePath, relativePath } from "../paths";
import type { Project } from "../project";
import { digestOfFunction } from "./digests";
import type { Pairing } from "./holders";

export interface PolicyChange {
  readonly name: string;
  /** The policy that was in force for the same files, if that was another one. */
  readonly replaces: string | undefined;
  /** Phrases that follow "allows". */
  readonly allows: readonly string[];
  /** The rules on flows and the code that they trust, which a fingerprint must hold if they have been loosened. */
  readonly detail?: unknown;
}

/** A policy at one revision. The functions that it trusts are found from the root of `file`. */
interface Side {
  readonly project: Project;
  readonly file: FileId;
  readonly policy: Policy | undefined;
}

/** By the policy in force, so that deleting a strict `policy.json` or choosing another policy shows too. */
export function policyChanges(
  { before, after, pairs, formerFile }: Pairing,
  subjects: readonly FileId[],
  files: readonly FileId[],
): PolicyChange[] {
  const changes = new Map<string, PolicyChange>();
  const compared = new Set<string>();
  const compare = (name: string, oldName: string, was: Side, is: Side): void => {
    const key = JSON.stringify([name, oldName, after.rootOf(is.file), before.rootOf(was.file)]);
    if (compared.has(key)) return;
    compared.add(key);
    const flows = newlyAllowedFlows(was, is);
    const allows = [...newlyAllowed(was.policy ?? DENY_ALL, is.policy ?? DENY_ALL), ...flows.allows];
    const change = { name, replaces: name === oldName ? undefined : oldName, allows, detail: flows.detail };
    if (allows.length > 0) changes.set(JSON.stringify(change), change);
  };
  // A step that has moved to another workflow has left its old policy too.
  const moves = [...pairs].flatMap(([is, was]) =>
    is.step && was && is.file !== was.file ? [[is.file, was.file] as const] : [],
  );
  const ruling = new Set<FileId | undefined>();
  for (const [file, old] of [...subjects.map((each) => [each, formerFile(each)] as const), ...moves]) {
    const [was, is] = [before.policyFor(old), after.policyFor(file)];
    ruling.add(is.file);
    compare(
      is.name,
      was.name,
      { project: before, file: old, policy: was.policy },
      { project: after, file, policy: is.policy },
    );
  }
  for (const file of files) {
    const role = after.roleOf(file);
    if (role === "manifest") {
      const names = namesIn(packageAllowance(after, file) & ~packageAllowance(before, formerFile(file)));
      const name = `policy.ax.json of ${after.manifest(file)?.name}`;
      if (names.length > 0) changes.set(name, { name, replaces: undefined, allows: names.map(inBackticks) });
    } else if (role === "policy" && !ruling.has(file)) {
      // One that is in force for none of the files may still be the one that a live run names.
      const name = relativePath(after.rootOf(file), file);
      const sideIn = (project: Project): Side => ({ project, file, policy: project.policyFile(file)?.policy });
      compare(name, name, sideIn(before), sideIn(after));
    }
  }
  return [...changes.values()];
}

function packageAllowance(project: Project, file: FileId): CapabilitySet {
  const manifest = project.manifest(file);
  const policy = manifest && project.packagePolicyOf(manifest);
  return policy ? (policy.allowed ?? NO_CAPABILITIES) : ALL_CAPABILITIES;
}

/** The old rules that no rule of today upholds whole. A trusted function is known by its code, wherever it stands. */
function newlyAllowedFlows(was: Side, is: Side): Pick<PolicyChange, "allows" | "detail"> {
  const policy = is.policy ?? DENY_ALL;
  const codeOf = ({ project, file }: Side, written: string): string | undefined =>
    digestOfFunction(project, trustedFunction(project, file, written), "with strings");
  const rules = (was.policy?.denyFlows?.length ? (policy.denyFlows ?? []) : []).map((rule) => ({
    rule,
    codes: rule.unlessThrough.map((written) => codeOf(is, written)),
  }));
  const allows = (was.policy?.denyFlows ?? []).flatMap((old) => {
    const [sink] = splitEnd(old.to);
    if (!SINK_NAMES.some((name) => matchesWildcard(sink, name) && ruleFor(policy, name).allow)) return [];
    const oldCodes = old.unlessThrough.map((written) => codeOf(was, written));
    const [newlyTrusted] = rules
      .filter(({ rule }) => deniesAllOf(rule, old))
      .map(({ rule, codes }) =>
        rule.unlessThrough.filter((_, index) => codes[index] && !oldCodes.includes(codes[index])),
      )
      .sort((left, right) => left.length - right.length);
    if (!newlyTrusted) return `flows that this rule denied: ${describeFlowRule(old)}`;
    return newlyTrusted.map((written) => {
      const why = old.unlessThrough.includes(written) ? "whose code has changed" : "which is newly trusted";
      return `flows through ${inBackticks(written)}, ${why}`;
    });
  });
  return { allows: [...new Set(allows)], detail: allows.length > 0 ? rules : undefined };
}

/** Whether the rule denies every flow that the old one did. The functions that they trust are not compared here. */
function deniesAllOf(rule: FlowRule, old: FlowRule): boolean {
  const [field, oldField] = [rule.field?.toLowerCase(), old.field?.toLowerCase()];
  return (
    coversEnd(rule.from, old.from) &&
    coversEnd(rule.to, old.to) &&
    (field === undefined || (oldField !== undefined && matchesWildcard(field, oldField))) &&
    rule.exceptTo.every((exception) => old.exceptTo.some((each) => coversEnd(each, exception)))
  );
}

/** What `after` allows and `before` did not, each as a phrase that follows "allows". */
function newlyAllowed(before: Policy, after: Policy): string[] {
  const phrases: string[] = [];
  for (const { name } of CAPABILITIES) {
    const was = ruleFor(before, name);
    const is = ruleFor(after, name);
    if (is.allow && !was.allow) phrases.push(`\`${name}\``);
    else if (is.allow && was.budget > 0 && (is.budget === 0 || is.budget > was.budget)) {
      phrases.push(`${is.budget || "any number of"} calls of \`${name}\` (was ${was.budget})`);
    }
  }
  if (ruleFor(after, "net.fetch").allow) {
    phrases.push(...netWidening(before.net ?? DEFAULT_NET_POLICY, after.net ?? DEFAULT_NET_POLICY));
  }
  if (after.fs && (ruleFor(after, "fs.read").allow || ruleFor(after, "fs.write").allow)) {
    phrases.push(...fileWidening(before.fs, after.fs));
  }
  if (ruleFor(after, "llm.call").allow) {
    const { allowedModels: models = [] } = before;
    const wasAllowed = (entry: string): boolean => models.some((old) => matchesWildcard(old, entry));
    phrases.push(...listWidening("model", models, after.allowedModels ?? [], wasAllowed));
  }
  if (ruleFor(after, "db.query").allow && before.isDatabaseReadOnly && !after.isDatabaseReadOnly) {
    phrases.push("changes to the database");
  }
  return phrases;
}

function netWidening(before: NetPolicy, after: NetPolicy): string[] {
  const wasAllowed = (entry: string): boolean => {
    const domain = domainOf(entry);
    return before.allowedDomains.map(domainOf).some((old) => old && domain && coversDomain(old, domain));
  };
  const coversMethod = (method: string): boolean => before.allowedMethods.includes(method);
  return [
    ...listWidening("domain", before.allowedDomains, after.allowedDomains, wasAllowed),
    ...listWidening("method", before.allowedMethods, after.allowedMethods, coversMethod),
    ...(after.allowRedirects && !before.allowRedirects ? ["redirects"] : []),
    ...raised("max_response_bytes", before.maxResponseBytes, after.maxResponseBytes),
    ...raised("timeout_ms", before.timeoutMs, after.timeoutMs),
  ];
}

function fileWidening(before: FsPolicy | undefined, after: FsPolicy): string[] {
  return [
    ...after.allowedRoots
      .filter((root) => !before?.allowedRoots.some((old) => coversRoot(old, root)))
      .map((root) => `files under \`${root}\``),
    ...(after.allowDelete && !before?.allowDelete ? ["deleting files"] : []),
    ...(before ? raised("max_read_bytes", before.maxReadBytes, after.maxReadBytes) : []),
    ...(before ? raised("max_list_entries", before.maxListEntries, after.maxListEntries) : []),
  ];
}

/** As written, since a relative root counts from the folder of a later run. A `..` may follow a link, and lead anywhere. */
function coversRoot(outer: string, inner: string): boolean {
  const partsOf = (root: string): string[] => root.split("/").filter((part) => part !== "" && part !== ".");
  const [outerParts, innerParts] = [partsOf(outer), partsOf(inner)];
  return (
    isAbsolutePath(outer) === isAbsolutePath(inner) &&
    outerParts.every((part, index) => part === innerParts[index]) &&
    !innerParts.slice(outerParts.length).some((part) => part.includes(".."))
  );
}

/** An empty list allows anything. */
function listWidening(
  noun: string,
  before: readonly string[],
  after: readonly string[],
  wasCovered: (entry: string) => boolean,
): string[] {
  if (before.length === 0) return [];
  if (after.length === 0) return [`any ${noun}`];
  return after
    .filter((entry) => !before.includes(entry) && !wasCovered(entry))
    .map((entry) => `the ${noun} \`${entry}\``);
}

function raised(key: string, before: number, after: number): string[] {
  return after > before ? [`a \`${key}\` of ${after} (was ${before})`] : [];
}

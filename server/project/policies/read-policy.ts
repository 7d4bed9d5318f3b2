import type { Node } from "jsonc-parser";
import { didYouMean } from "../../../grammar/explanation";
import { CAPABILITIES, type CapabilityName, findCapability } from "../../capabilities/capabilities";
import {
  DEFAULT_FS_LIMITS,
  DEFAULT_NET_POLICY,
  type FsPolicy,
  type NetPolicy,
  type PolicyRule,
} from "../../capabilities/policy";
import { compareUtf8 } from "../../language/lists";
import { closestName } from "../../language/suggest";
import type { FileProblem, JsonDocument } from "../json/document";
import { anchorOf, booleanOf, numberOf, propertiesOf, stringsOf, valueAt } from "../json/nodes";
import { changeTo } from "../json/validate";
import { flowRuleProblems, readFlowRules } from "./deny-flows";
import { netListProblems } from "./net-lists";
import type { PolicyFile, PolicyProblem } from "./policy-file";

export function readPolicy(json: JsonDocument): PolicyFile {
  const { file, root } = json;
  const found = [...json.problems, ...netListProblems(json), ...flowRuleProblems(json)];
  const rules = new Map<CapabilityName, PolicyRule>();
  for (const { key, value } of propertiesOf(valueAt(root, "rules"))) {
    const name = findCapability(key.value)?.name;
    if (!name || name !== key.value) {
      found.push(ruleKeyProblem(json, key, name));
      continue;
    }
    rules.set(name, {
      allow: booleanOf(valueAt(value, "allow")) ?? false,
      budget: numberOf(valueAt(value, "budget")) ?? 0,
    });
  }
  const net = valueAt(root, "net_policy");
  const fs = valueAt(root, "fs_policy");
  const models = valueAt(valueAt(root, "llm_policy"), "allowed_models");
  const flows = valueAt(root, "deny_flows");
  const policy = {
    defaultAllow: booleanOf(valueAt(root, "default_allow")) ?? false,
    rules,
    ...(net?.type === "object" && { net: readNetPolicy(net) }),
    ...(fs?.type === "object" && { fs: readFsPolicy(fs) }),
    ...(models && { allowedModels: stringsOf(models) }),
    ...(booleanOf(valueAt(valueAt(root, "db_policy"), "read_only")) && { isDatabaseReadOnly: true }),
    ...(flows && { denyFlows: readFlowRules(flows) }),
  };
  return {
    file,
    json,
    policy: found.length === 0 ? policy : undefined,
    problems: found
      .map((problem) => ({ ...problem, reference: asTheReferenceTells(json, problem) }))
      .sort(inReferenceOrder),
  };
}

function readNetPolicy(node: Node): NetPolicy {
  return {
    allowedDomains: stringsOf(valueAt(node, "allowed_domains")),
    allowedMethods: stringsOf(valueAt(node, "allowed_methods")),
    maxResponseBytes: numberOf(valueAt(node, "max_response_bytes")) ?? DEFAULT_NET_POLICY.maxResponseBytes,
    timeoutMs: numberOf(valueAt(node, "timeout_ms")) ?? DEFAULT_NET_POLICY.timeoutMs,
    allowRedirects: booleanOf(valueAt(node, "allow_redirects")) ?? DEFAULT_NET_POLICY.allowRedirects,
  };
}

function readFsPolicy(node: Node): FsPolicy {
  return {
    allowedRoots: stringsOf(valueAt(node, "allowed_roots")),
    maxReadBytes: numberOf(valueAt(node, "max_read_bytes")) ?? DEFAULT_FS_LIMITS.maxReadBytes,
    allowDelete: booleanOf(valueAt(node, "allow_delete")) ?? DEFAULT_FS_LIMITS.allowDelete,
    maxListEntries: numberOf(valueAt(node, "max_list_entries")) ?? DEFAULT_FS_LIMITS.maxListEntries,
  };
}

function ruleKeyProblem(json: JsonDocument, key: Node, fullName: CapabilityName | undefined): FileProblem {
  const base = { severity: "error", location: anchorOf(json, key), path: ["rules", key.value] } as const;
  if (fullName) {
    return {
      ...base,
      kind: "capability-alias",
      fact: "A policy's rule takes a capability's full name.",
      wayOut: `Write \`${fullName}\` for \`${key.value}\`.`,
      fix: changeTo(json, key, fullName),
    };
  }
  const meant = closestName(
    key.value,
    CAPABILITIES.map(({ name }) => name),
  );
  return {
    ...base,
    kind: "unknown-capability",
    fact: `\`${key.value}\` is not a capability.`,
    wayOut: didYouMean(meant),
  };
}

function asTheReferenceTells(json: JsonDocument, { kind, path = [] }: FileProblem): PolicyProblem["reference"] {
  const [section, field] = path.map(String);
  const isOutOfRange = kind === "bad-value" || kind === "empty";
  if (kind === "unknown-key") return { error_kind: "policy.unknown_field", path: path.join(".") };
  if (kind === "version") {
    return { error_kind: "policy.unknown_schema_version", found: numberOf(valueAt(json.tree, "schema_version")) };
  }
  if (kind === "capability-alias" || kind === "unknown-capability") {
    const hint = findCapability(field ?? "")?.name;
    return { error_kind: "policy.invalid_capability", found: field, ...(hint && { hint }) };
  }
  if (isOutOfRange && section === "net_policy") return { error_kind: "policy.invalid_net_policy", field };
  if (isOutOfRange && section === "fs_policy") return { error_kind: "policy.invalid_fs_policy" };
  return { error_kind: "policy.parse_error" };
}

const KINDS_IN_ORDER = [
  "unknown_field",
  "parse_error",
  "invalid_capability",
  "invalid_net_policy",
  "invalid_fs_policy",
];
const NET_FIELDS_IN_ORDER = ["max_response_bytes", "timeout_ms", "allowed_methods"];

function inReferenceOrder(left: PolicyProblem, right: PolicyProblem): number {
  const kindRank = ({ reference }: PolicyProblem): number =>
    KINDS_IN_ORDER.findIndex((kind) => reference.error_kind.endsWith(kind));
  const fieldRank = ({ reference }: PolicyProblem): number => NET_FIELDS_IN_ORDER.indexOf(reference.field ?? "");
  return (
    kindRank(left) - kindRank(right) ||
    fieldRank(left) - fieldRank(right) ||
    compareUtf8(left.path?.join("\0") ?? "", right.path?.join("\0") ?? "")
  );
}

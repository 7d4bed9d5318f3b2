import type { CapabilityName } from "./capabilities";
import { type FlowRule, flowRuleToJson } from "./flow-rules";

/** Plain data, so that it can be sent to the run process. */
export interface Policy {
  readonly defaultAllow: boolean;
  readonly rules: ReadonlyMap<CapabilityName, PolicyRule>;
  /** Absent means `DEFAULT_NET_POLICY`. */
  readonly net?: NetPolicy | undefined;
  /** Absent means that every live file call is refused. */
  readonly fs?: FsPolicy | undefined;
  /** Absent means any. In an entry, `*` stands for any text. */
  readonly allowedModels?: readonly string[] | undefined;
  readonly isDatabaseReadOnly?: boolean | undefined;
  /** Held before a run starts, and not by the gateway. */
  readonly denyFlows?: readonly FlowRule[] | undefined;
}

export interface PolicyRule {
  readonly allow: boolean;
  /** Calls in one run; 0 is unlimited. */
  readonly budget: number;
}

export interface NetPolicy {
  /** Empty means any, here and in `allowedMethods`. A file says that by leaving the key out. */
  readonly allowedDomains: readonly string[];
  readonly allowedMethods: readonly string[];
  readonly maxResponseBytes: number;
  readonly timeoutMs: number;
  readonly allowRedirects: boolean;
}

export interface FsPolicy {
  readonly allowedRoots: readonly string[];
  readonly maxReadBytes: number;
  readonly allowDelete: boolean;
  readonly maxListEntries: number;
  /** What relative paths and roots count from, where that is known. No policy file sets it. */
  readonly workingFolder?: string;
}

export const DEFAULT_NET_POLICY: NetPolicy = {
  allowedDomains: [],
  allowedMethods: [],
  maxResponseBytes: 10_485_760,
  timeoutMs: 30_000,
  allowRedirects: true,
};

export const DEFAULT_FS_LIMITS: Omit<FsPolicy, "allowedRoots"> = {
  maxReadBytes: 10_485_760,
  allowDelete: false,
  maxListEntries: 10_000,
};

export const DENY_ALL: Policy = { defaultAllow: false, rules: new Map() };
export const ALLOW_ALL: Policy = { defaultAllow: true, rules: new Map() };

export const BUILT_IN_POLICIES: ReadonlyMap<string, Policy> = new Map([
  ["allow-all", ALLOW_ALL],
  ["deny-all", DENY_ALL],
  ["default", DENY_ALL],
]);

/** The capability's own rule, else what `default_allow` says. */
export function ruleFor(policy: Policy, name: CapabilityName): PolicyRule {
  return policy.rules.get(name) ?? { allow: policy.defaultAllow, budget: 0 };
}

/** The policy in the format of a policy file. */
export function policyToJson(policy: Policy): Record<string, unknown> {
  const { defaultAllow, rules, net, fs, allowedModels, isDatabaseReadOnly, denyFlows } = policy;
  return {
    schema_version: 1,
    default_allow: defaultAllow,
    rules: Object.fromEntries([...rules].sort(([left], [right]) => (left < right ? -1 : 1))),
    ...(net && {
      net_policy: {
        ...(net.allowedDomains.length > 0 && { allowed_domains: net.allowedDomains }),
        ...(net.allowedMethods.length > 0 && { allowed_methods: net.allowedMethods }),
        max_response_bytes: net.maxResponseBytes,
        timeout_ms: net.timeoutMs,
        allow_redirects: net.allowRedirects,
      },
    }),
    ...(fs && {
      fs_policy: {
        allowed_roots: fs.allowedRoots,
        max_read_bytes: fs.maxReadBytes,
        allow_delete: fs.allowDelete,
        max_list_entries: fs.maxListEntries,
      },
    }),
    ...(allowedModels && { llm_policy: { allowed_models: allowedModels } }),
    ...(isDatabaseReadOnly && { db_policy: { read_only: true } }),
    ...(denyFlows && { deny_flows: denyFlows.map(flowRuleToJson) }),
  };
}

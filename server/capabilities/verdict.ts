import { inBackticks } from "../protocol/text";
import type { CapabilityName } from "./capabilities";
import { type CapabilitySet, hasCapability } from "./capability-set";
import { fitsPattern } from "./flow-rules";
import { domainRefusal, methodRefusal } from "./net-policy";
import { type FsPolicy, type Policy, ruleFor } from "./policy";
import { mayChangeData } from "./sql";
import { isHostKnown, type KnownText, type PathParts, pathParts, type TargetPart, turnsBack } from "./target";

// The one verdict on a call. The gateway applies it to values; findings, hovers and the graph to what is known of them.

export interface StepGrant {
  readonly id: string;
  readonly listed: CapabilitySet;
  /** For each capability, over all attempts. */
  readonly maxCalls: number | undefined;
}

export interface JudgedCall {
  readonly capability: CapabilityName;
  /** The innermost function on the stack that does not declare the capability. */
  readonly undeclaredIn: string | undefined;
  readonly step: StepGrant | undefined;
  /** A text is undefined where the call's signature does not show that part. */
  readonly target: readonly (readonly [TargetPart, KnownText | undefined])[];
  /** How many calls of the capability came before this one. */
  readonly earlierInStep: number;
  readonly earlierInRun: number;
}

export type Refusal = {
  /** A clause, such as "the step `load` does not list it". */
  readonly reason: string;
} & (
  | { readonly by: "function" }
  | { readonly by: "step"; readonly cause: "not-listed" | "budget" }
  | { readonly by: "policy"; readonly cause: "rule" | "default" | "target" | "budget" }
);

/** The first of the permissions that the call lacks. Without a policy, only the function and the step are asked. */
export function refusalOf(policy: Policy | undefined, call: JudgedCall): Refusal | undefined {
  const { capability, undeclaredIn, step } = call;
  if (undeclaredIn !== undefined) {
    return { by: "function", reason: `the function \`${undeclaredIn}\` does not declare it` };
  }
  if (step && !hasCapability(step.listed, capability)) {
    return { by: "step", cause: "not-listed", reason: `the step ${inBackticks(step.id)} does not list it` };
  }
  const rule = policy && ruleFor(policy, capability);
  if (policy && !rule?.allow) {
    const cause = policy.rules.has(capability) ? "rule" : "default";
    return { by: "policy", cause, reason: "the policy does not allow it" };
  }
  for (const [part, text] of call.target) {
    const verdict = policy && judgeTarget(policy, part, text);
    if (verdict?.kind !== "denied") continue;
    const reason = verdict.key ? `the policy does not allow it: ${verdict.reason}` : verdict.reason;
    return { by: "policy", cause: "target", reason };
  }
  if (step?.maxCalls !== undefined && call.earlierInStep >= step.maxCalls) {
    return {
      by: "step",
      cause: "budget",
      reason: `the step ${inBackticks(step.id)} has \`max_calls\` ${step.maxCalls}`,
    };
  }
  if (!rule?.budget || call.earlierInRun < rule.budget) return undefined;
  return { by: "policy", cause: "budget", reason: `the policy's budget is ${rule.budget}` };
}

/** `key` leads to the limit in the policy's file; a refusal has none if no policy allows the text. `unknown` is for a text of which too little is known. */
export type TargetVerdict =
  | { readonly kind: "allowed" }
  | { readonly kind: "unknown"; readonly key: PolicyKey }
  | { readonly kind: "denied"; readonly key: PolicyKey | undefined; readonly reason: string };

export type PolicyKey = readonly [section: string, key: string];

interface Limit {
  readonly key: PolicyKey;
  isSet(policy: Policy): boolean;
  /** A clause if the text is refused, false if it is not, and undefined if too little of it is known. */
  refuses(policy: Policy, text: KnownText): string | false | undefined;
}

const LIMITS: Readonly<Record<TargetPart, Limit>> = {
  url: {
    key: ["net_policy", "allowed_domains"],
    isSet: ({ net }) => Boolean(net?.allowedDomains.length),
    refuses: ({ net }, url) => (net && isHostKnown(url) ? (domainRefusal(net, url.text) ?? false) : undefined),
  },
  method: {
    key: ["net_policy", "allowed_methods"],
    isSet: ({ net }) => Boolean(net?.allowedMethods.length),
    refuses: ({ net }, { text, isWhole }) => (net && isWhole ? (methodRefusal(net, text) ?? false) : undefined),
  },
  path: {
    key: ["fs_policy", "allowed_roots"],
    isSet: ({ fs }) => fs !== undefined,
    refuses: ({ fs }, path) => fs && pathRefusal(fs, path),
  },
  action: {
    key: ["fs_policy", "allow_delete"],
    isSet: ({ fs }) => fs?.allowDelete === false,
    refuses: (_, { text, isWhole }) =>
      isWhole ? text === "delete" && "deleting needs `fs_policy.allow_delete`" : undefined,
  },
  model: {
    key: ["llm_policy", "allowed_models"],
    isSet: ({ allowedModels }) => allowedModels !== undefined,
    refuses({ allowedModels = [] }, model) {
      const answers = allowedModels.map((pattern) => fitsPattern(pattern, model));
      if (answers.includes(true)) return false;
      if (answers.includes(undefined)) return undefined;
      return `the model ${showKnown(model)} is not in \`llm_policy.allowed_models\``;
    },
  },
  sql: {
    key: ["db_policy", "read_only"],
    isSet: ({ isDatabaseReadOnly }) => isDatabaseReadOnly === true,
    refuses: (_, { text, isWhole }) =>
      mayChangeData(text, isWhole) && "the statement may change the database, and `db_policy.read_only` is set",
  },
};

/** Whether that part of a call could be refused under the policy. A path always could. */
export function limitsTarget(policy: Policy, part: TargetPart): boolean {
  return part === "path" || LIMITS[part].isSet(policy);
}

/** A call whose signature does not show the part cannot pass a limit on it. */
export function judgeTarget(policy: Policy, part: TargetPart, text: KnownText | undefined): TargetVerdict {
  if (part === "path" && text && turnsBack(text)) {
    return { kind: "denied", key: undefined, reason: `the path ${showKnown(text)} has a \`..\` after a name` };
  }
  const limit = LIMITS[part];
  if (!limit.isSet(policy)) return { kind: "allowed" };
  const { key } = limit;
  const reason = text
    ? limit.refuses(policy, text)
    : `the call has no ${part === "url" ? "host" : part === "sql" ? "statement" : part} to hold against \`${key.join(".")}\``;
  if (reason === undefined) return { kind: "unknown", key };
  return reason === false ? { kind: "allowed" } : { kind: "denied", key, reason };
}

function showKnown({ text, isWhole }: KnownText): string {
  return inBackticks(isWhole ? text : `${text}…`);
}

/** By the path as it is written. A live handler also follows its links. */
function pathRefusal({ allowedRoots, workingFolder }: FsPolicy, path: KnownText): string | false | undefined {
  const partsOf = ({ text, isWhole }: KnownText): PathParts => {
    const parts = pathParts({ text, isWhole });
    return workingFolder && !parts.root ? pathParts({ text: `${workingFolder}/${text}`, isWhole }) : parts;
  };
  // With no folder known, the path may yet turn out to be absolute, or to climb.
  if (!path.isWhole && !/[^./\\].*[/\\]/.test(path.text)) return undefined;
  const parts = partsOf(path);
  const answers = allowedRoots.map((text) => liesIn(parts, partsOf({ text, isWhole: true }), path.isWhole));
  if (answers.includes(true)) return false;
  if (answers.includes(undefined)) return undefined;
  const roots = allowedRoots.map((root) => `\`${root}\``).join(", ");
  return `${showKnown(path)} is outside \`fs_policy.allowed_roots\` (${roots})`;
}

/** Undefined where that depends on the rest of the path, or on the working folder. */
function liesIn(path: PathParts, root: PathParts, isWhole: boolean): boolean | undefined {
  const agreesFrom = (offset: number): boolean =>
    root.names.every((name, index) => name === (path.names[offset + index] ?? (isWhole ? undefined : name)));
  if (path.root === root.root && path.climbs === root.climbs) {
    return agreesFrom(0) && (path.names.length >= root.names.length || undefined);
  }
  if (path.root && root.root) return false;
  if (root.root) return root.names.length === 0 || undefined;
  if (path.root) return [...path.names.keys(), path.names.length].some(agreesFrom) ? undefined : false;
  if (path.climbs < root.climbs) return root.names.length === 0 || undefined;
  // A path may climb out of the working folder and go back in by that folder's name.
  return root.names.length > 0 && agreesFrom(path.climbs - root.climbs) ? undefined : false;
}

import type { Span } from "../../../grammar/ast";
import type { Explanation } from "../../../grammar/explanation";
import { walk } from "../../../grammar/walk";
import type { CapabilityName } from "../../capabilities/capabilities";
import { hasCapability, namesIn } from "../../capabilities/capability-set";
import { DENY_ALL, type Policy, ruleFor } from "../../capabilities/policy";
import type { Instance } from "../../language/flow/program";
import { visitGroups } from "../../language/groups";
import type { FileId, Location } from "../../language/location";
import { type CheckedFunction, locateName, type Module, mainOf } from "../../language/module";
import { needsOfMain, needsOfStep, sourceOf } from "../../project/analysis/needs";
import { programOfMain } from "../../project/analysis/programs";
import type { SourceUsers } from "../../project/analysis/source-users";
import { locateKey } from "../../project/analysis/verdict";
import { listingOf } from "../../project/analysis/why";
import { keyLocation, valueAt } from "../../project/json/nodes";
import type { PolicyInForce } from "../../project/policies/policy-file";
import { type Project, perProject } from "../../project/project";
import type { Step, Workflow } from "../../project/workflows/workflow";
import { isError } from "../../protocol/diagnostics";
import type { Report } from "../rule";

// A limit that stops a run here may let it go on there. Such a limit is plainly meant, so all of these are hints.

/** The reference's `emit` passes no gateway, so nothing there counts or denies it. */
const UNCOUNTED: CapabilityName = "ui.render";
const EMIT_IS_FREE = "There, `emit` needs no capability.";

export function* workflowLimits(workflow: Workflow, project: Project): Iterable<Report> {
  if (workflow.problems.some(isError)) return;
  const inForce = project.policyFor(workflow.file);
  const policy = inForce.policy ?? DENY_ALL;
  for (const step of workflow.steps) {
    const timeout =
      step.kind === "source" && step.timeoutMs !== undefined && keyLocation(workflow.json, step.node, "timeout_ms");
    if (timeout) yield hint(timeout, { fact: "The reference ignores `timeout_ms`, so a slow step goes on there." });
    const maxCalls = keyLocation(workflow.json, valueAt(step.node, "budget"), "max_calls");
    const difference = maxCalls && maxCallsDifference(project, step, policy);
    if (difference) yield hint(maxCalls, difference);
  }
  for (const [name, { allow, budget }] of policy.rules) {
    if (allow && budget > 0) yield* budgetDifference(project, workflow, inForce, name, budget);
  }
}

/** For a file that runs alone, where `emit` is all that the two count otherwise. */
export function fileLimits(module: Module, project: Project, users: SourceUsers): Report[] {
  const main = mainOf(module);
  if (!main || !hasCapability(needsOfMain(project, module.file), UNCOUNTED)) return [];
  const { policy, chosenBy, name } = project.policyFor(module.file);
  if (!policy || chosenBy === "nothing") return [];
  const { allow, budget } = ruleFor(policy, UNCOUNTED);
  const most = mostCalls(project, module.file, UNCOUNTED);
  if (most <= (allow ? budget || Infinity : 0) || users.stepsUsing(module.file).length > 0) return [];
  const fact = `The policy \`${name}\` ${allow ? "limits" : "denies"} \`${UNCOUNTED}\`, but the reference does not hold this program to that.`;
  return [hint(locateName(main), { fact, cause: EMIT_IS_FREE })];
}

/** The reference turns `max_calls` into a rule for each name that the step lists and the policy has no rule for. */
function maxCallsDifference(project: Project, step: Step, policy: Policy): Explanation | undefined {
  const { maxCalls = Infinity } = step;
  for (const name of namesIn(needsOfStep(project, step))) {
    if (mostCallsOfStep(project, step, name) <= maxCalls) continue;
    const fact = `The reference does not hold \`${name}\` to this limit.`;
    const rule = policy.rules.get(name);
    if (name === UNCOUNTED) return { fact, cause: EMIT_IS_FREE };
    if (maxCalls === 0)
      return { fact, cause: "There, 0 means no limit.", wayOut: "Deny the capability in the policy." };
    if (attemptsOf(step) > 1) return { fact, cause: "It counts anew for each attempt." };
    if (rule && (rule.budget || Infinity) > maxCalls) {
      return {
        fact,
        cause: "A rule in the policy replaces `max_calls` there.",
        wayOut: "Put the limit in that rule's `budget`.",
      };
    }
    if (!rule && !step.capabilities.some(({ text }) => text === name)) {
      return {
        fact,
        cause: "It limits only what the step lists by its full name.",
        wayOut: `Write \`${name}\` in the step's \`capabilities\`.`,
      };
    }
  }
  return undefined;
}

/** One report, at the step in which the run's calls may first pass the budget. */
function budgetDifference(
  project: Project,
  workflow: Workflow,
  inForce: PolicyInForce,
  name: CapabilityName,
  budget: number,
): Report[] {
  let total = 0;
  for (const step of workflow.order) {
    const most = Math.min(mostCallsOfStep(project, step, name), step.maxCalls ?? Infinity);
    // A first attempt of the first step that calls has the whole budget in both.
    const startsAnew = total > 0 || attemptsOf(step) > 1;
    total += most;
    if (most === 0 || total <= budget || !(startsAnew || name === UNCOUNTED)) continue;
    const rule = locateKey(inForce, ["rules", name, "budget"]);
    const fact = `Step \`${step.id}\` may pass the policy's budget for \`${name}\` here, and not on the reference.`;
    const cause =
      name === UNCOUNTED
        ? EMIT_IS_FREE
        : "The budget spans the whole run here, but starts anew there for each step and attempt.";
    const wayOut = "Make the budget large enough for the whole run.";
    return [
      {
        ...hint(listingOf(step, name), { fact, cause, wayOut }),
        related: rule && [{ location: rule, message: "The budget is set here." }],
      },
    ];
  }
  return [];
}

function hint(location: Location, explanation: Explanation): Report {
  return { severity: "hint", location, ...explanation };
}

function attemptsOf({ retry }: Step): number {
  return retry && (retry.onTransient || retry.retryOn.length > 0) ? Math.max(retry.maxAttempts, 1) : 1;
}

function mostCallsOfStep(project: Project, step: Step, name: CapabilityName): number {
  const source = sourceOf(step);
  return source && hasCapability(needsOfMain(project, source), name)
    ? mostCalls(project, source, name) * attemptsOf(step)
    : 0;
}

/** No run of the file's `main` makes more calls than this. A call in a loop or a recursion makes it Infinity. */
function mostCalls(project: Project, source: FileId, name: CapabilityName): number {
  return mostCallsBySource(project, name)(source);
}

const mostCallsBySource = perProject((project, name: CapabilityName) =>
  project.memoize((source: FileId): number => {
    const [main] = programOfMain(project, source).entries;
    const counts = new Map<Instance | undefined, number>();
    const count = (instance: Instance): number => {
      const loops = repeatedParts(instance.function.checked);
      let total = 0;
      for (const call of instance.graph.calls) {
        const through = (instance.callees.get(call) ?? []).map((callee) => counts.get(callee) ?? 0);
        const calls = call.gateway?.capability === name ? 1 : Math.max(0, ...through);
        total +=
          calls > 0 && loops.some(({ start, end }) => start <= call.at.start && call.at.end <= end) ? Infinity : calls;
      }
      return total;
    };
    const calleesOf = ({ callees }: Instance): Instance[] => [...callees.values()].flat();
    if (main) {
      visitGroups(
        main,
        calleesOf,
        (each) => counts.has(each),
        (group) => {
          const most = group.reduce((sum, member) => sum + count(member), 0);
          const isRecursive = group.length > 1 || group.some((only) => calleesOf(only).includes(only));
          for (const member of group) counts.set(member, isRecursive && most > 0 ? Infinity : most);
        },
      );
    }
    return counts.get(main) ?? 0;
  }),
);

/** The list that a `for` goes through is worked out only once. */
function repeatedParts({ item }: CheckedFunction): Span[] {
  const parts: Span[] = [];
  walk(item, (node) => {
    if (node.kind === "while") parts.push(node);
    else if (node.kind === "for" && node.body) parts.push(node.body);
  });
  return parts;
}

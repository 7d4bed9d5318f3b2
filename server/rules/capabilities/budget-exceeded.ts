import { setOf } from "../../capabilities/capability-set";
import { refusalOf } from "../../capabilities/verdict";
import { capabilitiesOf, locateKey, overdraftOf } from "../../project/analysis/verdict";
import { setProperty } from "../../project/json/edits";
import { keyLocation, valueAt } from "../../project/json/nodes";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { StepUse } from "../../project/project";
import { counted } from "../../protocol/text";
import type { Report, Rule } from "../rule";
import { runHooks } from "./run-rule";

export const budgetExceeded: Rule = {
  name: "budget-exceeded",
  summary: "Every run makes more calls than the policy's `budget` or the step's `max_calls` allows.",
  ...runHooks({
    appliesTo(project, file, { policy }) {
      const steps = project.roleOf(file) === "workflow" ? (project.workflow(file)?.steps ?? []) : [];
      const budgets = [...(policy?.rules.values() ?? [])].map(({ budget }) => budget);
      return budgets.some((budget) => budget > 0) || steps.some(({ maxCalls }) => maxCalls !== undefined);
    },

    reports: (project, runner, inForce) =>
      capabilitiesOf(project, runner).flatMap((capability): Report | [] => {
        const { use } = runner;
        const policy = inForce.chosenBy === "nothing" ? undefined : inForce.policy;
        const overdraft = overdraftOf(project, runner, policy, capability);
        const call = overdraft && { ...overdraft, capability, undeclaredIn: undefined, step: use?.step, target: [] };
        const refusal = call && refusalOf(policy, call);
        if (!call || !refusal || refusal.by === "function" || refusal.cause !== "budget") return [];
        const { total } = call;
        return {
          severity: "warning",
          location: call.location,
          denied: setOf(capability),
          fact: `The budget for \`${capability}\` is spent before ${call.call ? "this call" : "this parameter is read"}: ${refusal.reason}.`,
          ...(refusal.by === "step" && use
            ? raiseMaxCalls(use, Math.max(1, total))
            : raiseBudget(inForce, capability, call.earlierInRun - call.earlierInStep + total)),
        };
      }),
  }),
};

type Advice = Pick<Report, "cause" | "wayOut" | "related" | "fixes">;

function raiseMaxCalls({ workflow: { json }, step }: StepUse, needed: number): Advice {
  const budget = valueAt(step.node, "budget");
  const location = keyLocation(json, budget, "max_calls") ?? step.idLocation;
  const title = `Raise \`max_calls\` of step \`${step.id}\` to ${needed}`;
  return {
    cause:
      step.maxCalls === 0 ? "That allows no call at all." : `Every run of it makes ${counted(needed, "call")} or more.`,
    wayOut: "Raise `max_calls`, or make fewer calls.",
    related: [{ location, message: "the step's budget" }],
    fixes: () => (budget ? [{ title, kind: "widening", edits: [setProperty(json, budget, "max_calls", needed)] }] : []),
  };
}

function raiseBudget(inForce: PolicyInForce, capability: string, needed: number): Advice {
  const { source, name } = inForce;
  const location = locateKey(inForce, ["rules", capability, "budget"]);
  const rule = valueAt(valueAt(source?.json.root, "rules"), capability);
  const title = `Raise the budget of \`${capability}\` in ${name} to ${needed}`;
  return {
    cause: `Every run makes ${counted(needed, "call")} or more.`,
    wayOut: "Raise the `budget`, or make fewer calls.",
    related: location ? [{ location, message: "the policy's budget" }] : [],
    fixes: () =>
      source && rule ? [{ title, kind: "widening", edits: [setProperty(source.json, rule, "budget", needed)] }] : [],
  };
}

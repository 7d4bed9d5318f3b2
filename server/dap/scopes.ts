import type { DebugProtocol } from "@vscode/debugprotocol";
import type { CapabilityName } from "../capabilities/capabilities";
import { hasCapability, namesIn } from "../capabilities/capability-set";
import { ruleFor } from "../capabilities/policy";
import { findBuiltin } from "../language/builtins";
import type { Frame } from "../vm/debug/debugger";
import type { Budget } from "../vm/gateway";
import type { CapabilityCall } from "../vm/handlers";
import type { Cause } from "./controller";
import type { Debuggee } from "./launch";
import type { Variables } from "./variables";

interface ScopeSetting {
  readonly debuggee: Debuggee;
  readonly variables: Variables;
  readonly budgets: readonly Budget[];
}

const KEYWORD_OPERANDS: ReadonlyMap<string, readonly string[]> = new Map([
  ["emit", ["value"]],
  ["spawn", ["function"]],
  ["send", ["actor", "message"]],
]);

/** `cause` is given for the frame in which the run stopped. */
export function scopesOf(setting: ScopeSetting, frame: Frame, cause: Cause | undefined): DebugProtocol.Scope[] {
  const { variables } = setting;
  const scope = (name: string, rows: readonly DebugProtocol.Variable[], hint?: string): DebugProtocol.Scope => ({
    name,
    presentationHint: hint,
    variablesReference: variables.group(rows),
    expensive: false,
  });
  const locals = frame.locals().map(({ name, value }) => variables.describe(name, value, name));
  const returned = cause?.returned ? [variables.describe("(returned)", cause.returned)] : [];
  return [
    scope("Locals", [...returned, ...locals], "locals"),
    ...(cause?.call ? [scope("Call arguments", argumentRows(variables, cause.call, frame), "arguments")] : []),
    scope(
      "Capabilities",
      namesIn(frame.held).map((name) => ({ name, value: standingOf(setting, name), variablesReference: 0 })),
    ),
  ];
}

/** A host function's call is made in its own frame, whose locals are its parameters. */
function argumentRows(variables: Variables, { site, values }: CapabilityCall, frame: Frame): DebugProtocol.Variable[] {
  const slots = site.origin === "host" ? frame.locals() : findBuiltin(site.name)?.parameters;
  const names = slots?.map(({ name }) => name) ?? KEYWORD_OPERANDS.get(site.name) ?? [];
  return values.slice(0, names.length).map((value, index) => variables.describe(names[index] as string, value));
}

/** What the other two permissions say of a capability that the frame holds. */
function standingOf({ debuggee: { plan, step }, budgets }: ScopeSetting, name: CapabilityName): string {
  if (step && !hasCapability(step.listed, name)) return "denied: the step does not list it";
  if (!ruleFor(plan.policy, name).allow) return "denied: the policy does not allow it";
  const budget = budgets.find(({ capability }) => capability === name);
  const left = [
    ...(budget?.policy === undefined ? [] : [`${budget.policy} left in the policy's budget`]),
    ...(budget?.step === undefined ? [] : [`${budget.step} left in the step's budget`]),
  ];
  if (left.length === 0) return "allowed, unlimited";
  return `${budget?.policy === 0 || budget?.step === 0 ? "spent" : "allowed"}, ${left.join(", ")}`;
}

// What can be seen of a run while it is held: its actors, frames, scopes and values.
import type { CapabilityName } from "../../capabilities/capabilities";
import { namesIn } from "../../capabilities/capability-set";
import { refusalOf } from "../../capabilities/verdict";
import { findBuiltin } from "../../language/builtins";
import { showType } from "../../language/show";
import { UsageProblem } from "../../project/usage-problem";
import { isCompound } from "../../vm/convert/layout";
import { Parts } from "../../vm/convert/parts";
import { showValue } from "../../vm/convert/show";
import type { Frame, LiveState, Thread } from "../../vm/debug/debugger";
import type { CapabilityCall } from "../../vm/handlers";
import type { TypedValue } from "../../vm/values/value";
import { sourceArguments } from "../reporter";
import type { StopCause } from "./controller";
import type { Debuggee } from "./debuggee";

export interface Variable {
  readonly name: string;
  /** In source syntax. */
  readonly value: string;
  readonly type?: string;
  /** Gives the value again, for a watch. */
  readonly expression?: string | undefined;
  readonly parts?: Rows | undefined;
}

/** Each row is made only when it is looked at, since a list may have millions. */
export interface Rows {
  readonly count: number;
  readonly isIndexed: boolean;
  at(index: number): Variable;
}

export interface Scope {
  readonly name: "Locals" | "Call arguments" | "Capabilities";
  readonly rows: Rows;
}

const LONGEST_SHOWN = 500;
const LONGEST_IN_CALL = 200;

const KEYWORD_OPERANDS: ReadonlyMap<string, readonly string[]> = new Map([
  ["emit", ["value"]],
  ["spawn", ["function"]],
  ["send", ["actor", "message"]],
]);

/** It is valid until the run goes on. */
export class Stop {
  /** The actors that have not ended. */
  readonly actors: readonly Thread[];
  /** The one that met the cause. */
  readonly actor: number;

  constructor(
    private readonly debuggee: Debuggee,
    readonly cause: StopCause,
    private readonly run: LiveState,
  ) {
    this.actors = run.threads();
    this.actor = run.actor;
  }

  /** The failure or the capability call at which the run stopped, if it was either. */
  exception(): { readonly name: string; readonly text: string } | undefined {
    const { error, call } = this.cause;
    if (error) return { name: error.kind, text: error.message };
    if (!call) return undefined;
    const shown = sourceArguments(call.site, call.values).map((value) => showValue(value, LONGEST_IN_CALL));
    return { name: call.site.capability, text: `About to call ${call.site.name}(${shown.join(", ")})` };
  }

  scopes(frame: Frame): Scope[] {
    const scope = (name: Scope["name"], rows: readonly Variable[]): Scope => ({
      name,
      rows: { count: rows.length, isIndexed: false, at: (index) => rows[index] as Variable },
    });
    const { returned, call }: Partial<StopCause> = frame.id === this.run.frameId ? this.cause : {};
    const locals = frame.locals().map(({ name, value }) => describe(name, value, name));
    const standings = namesIn(frame.held).map((name) => ({ name, value: this.standingOf(name) }));
    return [
      scope("Locals", returned ? [describe("(returned)", returned), ...locals] : locals),
      ...(call ? [scope("Call arguments", argumentsOf(call, frame))] : []),
      scope("Capabilities", standings),
    ];
  }

  /** Throws a `UsageProblem` for an expression that has no value. Without a frame, it is evaluated in the innermost. */
  async evaluate(expression: string, frame: Frame | undefined, maxLength?: number): Promise<Variable> {
    const chosen = frame ?? this.run.topFrame();
    const answer = await this.debuggee.evaluatorFor(chosen, expression)(chosen);
    if ("error" in answer) throw new UsageProblem(answer.error);
    return describe(expression, answer.value, `(${expression})`, maxLength);
  }

  /** What the step and the policy say of a capability that the frame holds. */
  private standingOf(capability: CapabilityName): string {
    const { plan, step } = this.debuggee;
    if (plan.mode === "replay") return "answered from the stored run";
    const call = { capability, undeclaredIn: undefined, step, target: [], earlierInStep: 0, earlierInRun: 0 };
    const refusal = refusalOf(plan.policy, call);
    if (refusal) return `denied: ${refusal.reason}`;
    const budget = this.run.budgets().find((each) => each.capability === capability);
    const left = [
      ...(budget?.policy === undefined ? [] : [`${budget.policy} left in the policy's budget`]),
      ...(budget?.step === undefined ? [] : [`${budget.step} left in the step's budget`]),
    ];
    if (left.length === 0) return "allowed, unlimited";
    return `${budget?.policy === 0 || budget?.step === 0 ? "spent" : "allowed"}, ${left.join(", ")}`;
  }
}

/** A host function's call is made in its own frame, whose locals are its parameters. */
function argumentsOf({ site, values }: CapabilityCall, frame: Frame): Variable[] {
  const slots = site.origin === "host" ? frame.locals() : findBuiltin(site.name)?.parameters;
  const names = slots?.map(({ name }) => name) ?? KEYWORD_OPERANDS.get(site.name) ?? [];
  return values.slice(0, names.length).map((value, index) => describe(names[index] as string, value));
}

function describe(name: string, value: TypedValue, expression?: string, maxLength = LONGEST_SHOWN): Variable {
  const { kind } = value.type;
  const parts = isCompound(value.type) ? new Parts(value) : undefined;
  function at(index: number): Variable {
    const key = (parts as Parts).nameAt(index);
    const path =
      kind === "record" ? `${expression}.${key}` : kind === "list" ? `list_get(${expression}, ${key})` : undefined;
    return describe(kind === "map" ? JSON.stringify(key) : key, (parts as Parts).at(index), expression && path);
  }
  const rows = parts?.count ? { count: parts.count, isIndexed: kind === "list" || kind === "map", at } : undefined;
  return { name, value: showValue(value, maxLength), type: showType(value.type), expression, parts: rows };
}

import { setImmediate as nextTurn } from "node:timers/promises";
import { showType } from "../language/show";
import type { Project } from "../project/project";
import { showValue } from "../vm/convert/show";
import type { Debugger, RunView } from "../vm/debug/debugger";
import type { Evaluator } from "../vm/debug/evaluate";
import type { CapabilityCall } from "../vm/handlers";
import type { RunError } from "../vm/run-error";
import type { TypedValue } from "../vm/values/value";
import type { LogPart } from "./breakpoint-options";
import type { Breakpoint } from "./breakpoints";
import { FAILURES } from "./exception-filters";
import { evaluatorFor } from "./expressions";
import type { Debuggee } from "./launch";
import { LineTracker } from "./line-tracker";
import type { Statement } from "./statements";

const LONGEST_LOGGED = 2000;

/** Why the run stopped. */
export interface Cause {
  readonly reason: "entry" | "pause" | "step" | "breakpoint" | "exception";
  readonly breakpoints?: readonly number[];
  /** The call that is about to be made, or that failed. */
  readonly call?: CapabilityCall | undefined;
  readonly error?: RunError;
  /** What the function that was just left gave. */
  readonly returned?: TypedValue;
}

export interface Stepping {
  readonly kind: "in" | "over" | "out";
  readonly actor: number;
  /** Frames are numbered as they begin, so in one actor a caller's is lower and a callee's higher. */
  readonly frameId: number;
}

interface ControllerSetting {
  readonly project: Project;
  /** The program that was asked for. `stopOnEntry` is about this one, and not those that run before it. */
  readonly debuggee: Debuggee;
  readonly stopOnEntry: boolean;
  /** The ids of the exception filters that are on. It changes during the run. */
  readonly filters: ReadonlySet<string>;
  /** Settles when the run may go on. */
  stop(debuggee: Debuggee, cause: Cause, run: RunView): Promise<Stepping | undefined>;
  warn(message: string, statement: Statement): void;
  log(message: string, statement: Statement): void;
}

/** Decides where the run stops. */
export class Controller implements Debugger {
  private isEntryDue: boolean;
  private isPauseDue = false;
  private isStepDue = false;
  private stepping: Stepping | undefined;
  private lines = new LineTracker();
  private lastCall: CapabilityCall | undefined;
  private running: Debuggee;

  constructor(private readonly setting: ControllerSetting) {
    this.running = setting.debuggee;
    this.isEntryDue = setting.stopOnEntry;
  }

  pause(): void {
    this.isPauseDue = true;
  }

  /** Each program numbers its frames anew, so stepping that was under way ends at its first statement. */
  beginAttempt(debuggee: Debuggee): void {
    this.running = debuggee;
    this.lines = new LineTracker();
    this.isStepDue ||= this.stepping !== undefined;
    this.stepping = undefined;
  }

  statement(site: number, run: RunView): Promise<void> | undefined {
    const statement = this.running.statements.get(site) as Statement;
    const isNewLine = this.lines.arrive(run, statement);
    const reason = this.dueStop() ?? (this.endsStep(run, isNewLine) ? "step" : undefined);
    this.lastCall = undefined;
    const met = statement.breakpoints.filter(({ isInsideLine }) => isNewLine || isInsideLine);
    if (met.length > 0) return this.atBreakpoints(met, statement, run, reason);
    return reason && this.stop({ reason }, run);
  }

  returned(value: TypedValue, run: RunView): Promise<void> | undefined {
    const { stepping } = this;
    const hasLeftFrame = stepping?.actor === run.actor && run.frameId < stepping.frameId;
    return hasLeftFrame ? this.stop({ reason: "step", returned: value }, run) : undefined;
  }

  capabilityCall(call: CapabilityCall, run: RunView): Promise<void> | undefined {
    this.lastCall = call;
    return this.stopsOn(call.site.capability) ? this.stop({ reason: "exception", call }, run) : undefined;
  }

  failure(error: RunError, run: RunView): Promise<void> | undefined {
    if (!this.stopsOn(FAILURES)) return undefined;
    const { file, start } = error.location;
    const call =
      this.lastCall?.location.file === file && this.lastCall.location.start === start ? this.lastCall : undefined;
    return this.stop({ reason: "exception", error, call }, run);
  }

  private stopsOn(filter: string): boolean {
    return this.setting.filters.has(filter);
  }

  private dueStop(): "entry" | "pause" | undefined {
    if (this.isEntryDue && this.running === this.setting.debuggee) return "entry";
    if (this.isStepDue) return "entry";
    return this.isPauseDue ? "pause" : undefined;
  }

  private endsStep(run: RunView, isNewLine: boolean): boolean {
    const { stepping } = this;
    if (!stepping) return false;
    // An actor that has ended has no next line, so the step goes to whichever runs next.
    if (run.actor !== stepping.actor) return run.hasEnded(stepping.actor);
    if (stepping.kind === "out") return false;
    return isNewLine && (stepping.kind === "in" || run.frameId <= stepping.frameId);
  }

  private async atBreakpoints(
    met: readonly Breakpoint[],
    statement: Statement,
    run: RunView,
    reason: Cause["reason"] | undefined,
  ): Promise<void> {
    const hit: number[] = [];
    for (const breakpoint of met) {
      if (!(await this.holds(breakpoint, statement, run)) || !breakpoint.actsAt?.(++breakpoint.hits)) continue;
      if (breakpoint.log) this.setting.log(await this.fillIn(breakpoint.log, statement, run), statement);
      else hit.push(breakpoint.id);
    }
    if (hit.length > 0) return this.stop({ reason: reason === "entry" ? reason : "breakpoint", breakpoints: hit }, run);
    // Without a turn of the event loop, a condition that never holds would keep a request to pause unread.
    return reason ? this.stop({ reason }, run) : nextTurn();
  }

  /** A condition that has no answer counts as met, so that a slip in it does not hide the line. */
  private async holds({ condition }: Breakpoint, statement: Statement, run: RunView): Promise<boolean> {
    if (condition === undefined) return true;
    const answer = await this.evaluate(condition, statement, run);
    if ("value" in answer && answer.value.type.kind === "bool") return answer.value.value === true;
    const reason = "error" in answer ? answer.error : `its type is ${showType(answer.value.type)}, not Bool`;
    this.setting.warn(`The condition \`${condition}\` has no answer: ${reason}`, statement);
    return true;
  }

  private async fillIn(message: readonly LogPart[], statement: Statement, run: RunView): Promise<string> {
    let text = "";
    for (const part of message) {
      if (typeof part === "string") {
        text += part;
        continue;
      }
      const answer = await this.evaluate(part.expression, statement, run);
      text += "value" in answer ? showValue(answer.value, LONGEST_LOGGED) : `<${answer.error}>`;
    }
    return text;
  }

  private evaluate(expression: string, { evaluators }: Statement, run: RunView): ReturnType<Evaluator> {
    const frame = run.topFrame();
    const evaluator = evaluators.get(expression) ?? evaluatorFor(this.setting.project, this.running, frame, expression);
    evaluators.set(expression, evaluator);
    return evaluator(frame);
  }

  private async stop(cause: Cause, run: RunView): Promise<void> {
    this.isPauseDue = this.isStepDue = false;
    if (this.running === this.setting.debuggee) this.isEntryDue = false;
    this.stepping = await this.setting.stop(this.running, cause, run);
  }
}

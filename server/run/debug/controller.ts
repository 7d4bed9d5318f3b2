// Decides where a debugged run stops.
import type { Location } from "../../language/location";
import { showType } from "../../language/show";
import type { Program } from "../../vm/bytecode";
import { showValue } from "../../vm/convert/show";
import type { Debugger, LiveState } from "../../vm/debug/debugger";
import type { Evaluator } from "../../vm/debug/evaluate";
import { execute } from "../../vm/execute";
import type { ExecutionOptions, Outcome } from "../../vm/execution";
import type { CapabilityCall } from "../../vm/handlers";
import type { RunError } from "../../vm/run-error";
import type { TypedValue } from "../../vm/values/value";
import type { Breakpoint, LogPart } from "./breakpoints";
import type { Debuggee, Statement } from "./debuggee";
import { Stop } from "./stop";

/** The filter for denials, broken contracts and errors. Every other filter is a capability's name. */
export const FAILURES = "failures";

const LONGEST_LOGGED = 2000;

/** Why the run stopped. */
export interface StopCause {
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

export interface DebugClient {
  /** The filters that are on. It may change during the run. */
  readonly filters: ReadonlySet<string>;
  /** Settles when the run may go on. */
  hold(stop: Stop): Promise<Stepping | undefined>;
  log(text: string, logpoint: Location): void;
  warn(text: string, breakpoint: Location): void;
}

export class Controller implements Debugger {
  private isPauseDue = false;
  private isEntryDue = false;
  private stepping: Stepping | undefined;
  private lines = new LineTracker();
  private lastCall: CapabilityCall | undefined;
  private running!: Debuggee;

  /** `stopOnEntry` is about the last of the programs, which is the one that was asked for. */
  constructor(
    private readonly debuggees: readonly Debuggee[],
    private stopOnEntry: boolean,
    private readonly client: DebugClient,
  ) {}

  pause(): void {
    this.isPauseDue = true;
  }

  /** Stands in for the VM's `execute`, in each attempt at each program. */
  readonly execute = (program: Program, options: ExecutionOptions, step: string | undefined): Promise<Outcome> => {
    this.running = this.debuggees.find((each) => each.step?.id === step) as Debuggee;
    const isLast = this.running === this.debuggees.at(-1);
    // Each program numbers its frames anew, so stepping that was under way ends at its first statement.
    this.isEntryDue ||= this.stepping !== undefined || (isLast && this.stopOnEntry);
    this.stopOnEntry &&= !isLast;
    this.stepping = undefined;
    this.lines = new LineTracker();
    // A step's `timeout_ms` would run out while the user looks around.
    return execute(program, { ...options, limits: { ...options.limits, timeoutMs: undefined }, debugger: this });
  };

  statement(site: number, run: LiveState): Promise<void> | undefined {
    const statement = this.running.statements.get(site) as Statement;
    const isNewLine = this.lines.arrive(run, statement);
    const reason = this.dueStop() ?? (this.endsStep(run, isNewLine) ? "step" : undefined);
    this.lastCall = undefined;
    const met = statement.breakpoints.filter(({ isInsideLine }) => isNewLine || isInsideLine);
    if (met.length > 0) return this.atBreakpoints(met, statement, run, reason);
    return reason && this.stop({ reason }, run);
  }

  returned(value: TypedValue, run: LiveState): Promise<void> | undefined {
    const { stepping } = this;
    const hasLeftFrame = stepping?.actor === run.actor && run.frameId < stepping.frameId;
    return hasLeftFrame ? this.stop({ reason: "step", returned: value }, run) : undefined;
  }

  capabilityCall(call: CapabilityCall, run: LiveState): Promise<void> | undefined {
    this.lastCall = call;
    return this.client.filters.has(call.site.capability) ? this.stop({ reason: "exception", call }, run) : undefined;
  }

  failure(error: RunError, run: LiveState): Promise<void> | undefined {
    if (!this.client.filters.has(FAILURES)) return undefined;
    const { file, start } = error.location;
    const call =
      this.lastCall?.location.file === file && this.lastCall.location.start === start ? this.lastCall : undefined;
    return this.stop({ reason: "exception", error, call }, run);
  }

  private dueStop(): "entry" | "pause" | undefined {
    return this.isEntryDue ? "entry" : this.isPauseDue ? "pause" : undefined;
  }

  private endsStep(run: LiveState, isNewLine: boolean): boolean {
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
    run: LiveState,
    reason: StopCause["reason"] | undefined,
  ): Promise<void> {
    const hit: number[] = [];
    for (const breakpoint of met) {
      if (!(await this.holds(breakpoint, statement, run)) || !breakpoint.hit()) continue;
      if (breakpoint.log) this.client.log(await this.fillIn(breakpoint.log, statement, run), statement);
      else hit.push(breakpoint.id);
    }
    if (hit.length > 0) return this.stop({ reason: reason === "entry" ? reason : "breakpoint", breakpoints: hit }, run);
    // Without a turn of the event loop, a condition that never holds would keep a request to pause unread.
    return reason ? this.stop({ reason }, run) : new Promise((resolve) => setImmediate(resolve));
  }

  /** A condition that has no answer counts as met, so that a slip in it does not hide the line. */
  private async holds({ condition }: Breakpoint, statement: Statement, run: LiveState): Promise<boolean> {
    if (condition === undefined) return true;
    const answer = await this.evaluate(condition, statement, run);
    if ("value" in answer && answer.value.type.kind === "bool") return answer.value.value === true;
    const reason = "error" in answer ? answer.error : `its type is ${showType(answer.value.type)}, not Bool`;
    this.client.warn(`The condition \`${condition}\` has no answer: ${reason}`, statement);
    return true;
  }

  private async fillIn(message: readonly LogPart[], statement: Statement, run: LiveState): Promise<string> {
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

  private evaluate(expression: string, { evaluators }: Statement, run: LiveState): ReturnType<Evaluator> {
    const frame = run.topFrame();
    const evaluator = evaluators.get(expression) ?? this.running.evaluatorFor(frame, expression);
    evaluators.set(expression, evaluator);
    return evaluator(frame);
  }

  private async stop(cause: StopCause, run: LiveState): Promise<void> {
    this.isPauseDue = this.isEntryDue = false;
    this.stepping = await this.client.hold(new Stop(this.running, cause, run));
  }
}

/** A line may hold several statements. Breakpoints and steps stop once each time that a frame comes to the line. */
class LineTracker {
  /** By actor, then by depth. */
  private readonly frames: { id: number; last: Statement }[][] = [];

  /** False while the frame only moves on along one line. A loop that goes back comes to the line anew. */
  arrive({ actor, depth, frameId }: LiveState, statement: Statement): boolean {
    const stack = this.frames[actor] ?? [];
    this.frames[actor] = stack;
    const frame = stack[depth];
    if (frame?.id !== frameId) {
      stack[depth] = { id: frameId, last: statement };
      return true;
    }
    const { last } = frame;
    frame.last = statement;
    return statement.line !== last.line || statement.start <= last.start;
  }
}

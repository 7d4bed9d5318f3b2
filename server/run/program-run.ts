import { NO_CAPABILITIES } from "../capabilities/capability-set";
import type { AnsweredBy, CallReport, ProgramReport } from "../protocol/run-report";
import { shorten } from "../protocol/text";
import type { Program } from "../vm/bytecode";
import { toPlain } from "../vm/convert/plain";
import { type CallRecord, EventLog } from "../vm/event-log";
import { execute } from "../vm/execute";
import type { ExecutionOptions, Outcome } from "../vm/execution";
import type { CapabilityGateway } from "../vm/gateway";
import { type CapabilityCall, type CapabilitySite, HandlerFailure } from "../vm/handlers";
import { type RunError, retryClassOf } from "../vm/run-error";
import type { ValueType } from "../vm/value-type";
import type { TypedValue } from "../vm/values/value";
import { factsOf } from "./call-facts";
import type { DemoAnswers } from "./demo-answers";
import type { EngineHooks, Machine, StepEffects } from "./hooks";
import type { PlannedSourceStep, RunPlan } from "./plan";
import { type Failure, HIDDEN_NOTE, type Reporter } from "./reporter";
import type { RunState } from "./state";

const MAX_ACTOR_NOTES = 10;

/** What all parts of one run share. */
export interface RunContext {
  readonly plan: RunPlan;
  readonly state: RunState;
  readonly machine: Machine;
  readonly hooks: EngineHooks;
  readonly reporter: Reporter;
  readonly gateway: CapabilityGateway;
  /** Only a demo run has them, so no other can get a demo answer. */
  readonly demo: DemoAnswers | undefined;
}

interface ProgramSetting {
  readonly program: Program;
  readonly gateway: CapabilityGateway;
  readonly step?: PlannedSourceStep;
  readonly arguments?: readonly TypedValue[] | undefined;
  /** What a parameter of `main` reads. Without an answer, a demo run asks `demo.json` and a replay its log. */
  readonly argument?: (name: string, type: ValueType) => TypedValue | undefined;
  /** What `step_input` gives for a name, if the run has such an input. Undefined for a run that has none at all. */
  readonly input: ((name: string) => string | undefined) | undefined;
}

interface EndedCall extends Pick<CallReport, "attempt" | "answered_by" | "destination" | "tokens"> {
  readonly record: CallRecord;
}

type Answerer = (call: CapabilityCall) => unknown;

/** A file's or a step's program, over all its attempts. */
export class ProgramRun {
  attempts = 0;
  durationMs = 0;
  private readonly log: EventLog;
  private readonly effects: StepEffects | undefined;
  private readonly answerers = new Map<CapabilitySite, Answerer>();
  private readonly debugOutput: string[] = [];
  private readonly uiOutput: string[] = [];
  private readonly calls: EndedCall[] = [];
  /** The latest failure at each place in the source, in this attempt. */
  private readonly failedCalls = new Map<CallRecord["location"], EndedCall>();
  private answeredBy: AnsweredBy | undefined;
  private destination: string | undefined;
  private tokens: number | undefined;
  private steps = 0;

  constructor(
    private readonly context: RunContext,
    private readonly setting: ProgramSetting,
  ) {
    const { hooks, reporter } = context;
    this.effects = hooks.effects?.openStep(setting.step);
    this.log = new EventLog({
      everyEvent: hooks.record !== undefined,
      maxCalls: hooks.onCall ? undefined : reporter.detail.maxCalls,
      onCall: (call) => this.callEnded(call),
    });
  }

  async attempt(): Promise<Outcome> {
    const { plan, hooks, reporter } = this.context;
    const { program, gateway, step } = this.setting;
    const { signal, interruption, isResponsive } = hooks;
    const options: ExecutionOptions = {
      gateway,
      log: this.log,
      handlers: { waiting: hooks.effects?.waiting ?? NO_CAPABILITIES, handle: (call) => this.handle(call) },
      limits: { maxSteps: plan.maxSteps, timeoutMs: step?.timeoutMs, signal, interruption, isResponsive },
      output: { debug: (line) => this.debug(line), emit: (value) => this.render(value) },
      arguments: this.setting.arguments,
    };
    this.attempts += 1;
    this.failedCalls.clear();
    const outcome = await (hooks.executeProgram?.(program, options, step?.id) ?? execute(program, options));
    this.steps += outcome.steps;
    this.durationMs += outcome.durationMs;

    const subject = step ? `Step \`${step.id}\`` : "The run";
    const unfinished = await this.effects?.settle?.();
    if (outcome.passedReferenceDepth)
      reporter.notes.add(`${subject} went deeper than 256 calls, where Boruna's reference implementation stops.`);
    for (const { actor, error } of outcome.actorFailures.slice(0, MAX_ACTOR_NOTES))
      reporter.notes.add(`${subject} went on after actor ${actor} failed: ${error.summary}`);
    if (!unfinished || outcome.status === "failed") return outcome;
    const kind = "TransactionLeftOpen";
    const error = {
      kind,
      ...unfinished,
      summary: unfinished.message,
      stack: [],
      retryClass: retryClassOf(kind),
      denial: undefined,
    } as const;
    return { ...outcome, status: "failed", error };
  }

  /** Adds the call whose failure the error is, if there is one. */
  explain(error: RunError): Failure {
    const failed = this.callBehind(error);
    return (
      this.context.demo?.explainEndless(this.setting.program, error) ?? {
        ...error,
        call: failed && this.describe(failed),
      }
    );
  }

  /** Brings the event log, if there is one, up to date. Answers why it could not. */
  record(): string | undefined {
    try {
      this.context.hooks.record?.(this.log.takeEvents());
      return undefined;
    } catch (error) {
      return (error as Error).message;
    }
  }

  finish(ending: TypedValue | RunError | undefined): ProgramReport<string> {
    const { reporter, demo } = this.context;
    const value = ending && "type" in ending ? ending : undefined;
    const head = reporter.result(value, this.setting.step ? undefined : false);
    const failed = ending && "kind" in ending ? this.callBehind(ending) : undefined;
    const calls: CallReport<string>[] = [];
    for (const call of failed && !this.calls.includes(failed) ? [...this.calls, failed] : this.calls) {
      demo?.remember(call.record);
      if (call === failed || !reporter.isFull) calls.push(this.describe(call));
    }
    return {
      ...head,
      ...(value && reporter.detail.hasPlainResult && { plain_result: toPlain(value) }),
      calls,
      calls_omitted: this.log.callCount - calls.length,
      debug_output: this.debugOutput,
      ui_output: this.uiOutput,
      steps: this.steps,
    };
  }

  private handle(call: CapabilityCall): unknown {
    const { record, beforeCall } = this.context.hooks;
    try {
      record?.(this.log.takeEvents());
      beforeCall?.(call.site);
    } catch (error) {
      const summary = `the call was not made: ${(error as Error).message}`;
      throw new HandlerFailure("CapabilityFailed", summary, { summary });
    }
    let answerer = this.answerers.get(call.site);
    if (!answerer) {
      answerer = this.answererFor(call.site);
      this.answerers.set(call.site, answerer);
    }
    return answerer(call);
  }

  /** Decides, once for each site, who answers its calls. */
  private answererFor(site: CapabilitySite): Answerer {
    const { plan, demo } = this.context;
    const { capability, origin, parameters, result } = site;
    const { input } = this.setting;
    const tell = (who: AnsweredBy): void => {
      this.answeredBy = who;
    };
    const onTokens = (count: number | undefined): void => {
      this.tokens = count;
      this.setting.gateway.spendTokens(count);
    };
    const outside: Answerer = demo
      ? demo.answererFor(site, tell)
      : (call) => {
          if (!this.effects) throw new Error(`a ${plan.mode} run has no handlers`);
          tell("handler");
          this.destination = { ...factsOf(call), ...this.effects.describe?.(call) }.destination;
          return this.effects.handle(call, { onTokens });
        };
    if (capability === "ui.render" && origin === "host") {
      return (call) => {
        for (const value of call.values) this.render(value);
        return outside(call);
      };
    }
    if (origin === "parameter")
      return (call) => this.setting.argument?.(call.arguments[0] as string, result) ?? outside(call);
    const readsInput = capability === "step.input" && parameters[0]?.kind === "string" && result.kind === "string";
    const inputFor = (call: CapabilityCall): string | undefined => input?.(call.arguments[0] as string);
    if (readsInput && demo && input) return (call) => inputFor(call) ?? outside(call);
    if (readsInput && plan.mode === "live" && origin === "builtin") return (call) => inputFor(call) ?? "";
    return outside;
  }

  private callEnded(record: CallRecord): void {
    const { hooks, reporter } = this.context;
    const call = {
      record,
      attempt: this.attempts,
      destination: this.destination,
      ...(this.tokens !== undefined && { tokens: this.tokens }),
      answered_by: record.allowed ? (this.answeredBy ?? "run") : undefined,
    };
    this.answeredBy = this.destination = this.tokens = undefined;
    if (this.calls.length < reporter.detail.maxCalls) this.calls.push(call);
    if (record.fault) this.failedCalls.set(record.location, call);
    // A debugger looks up the types of messages here.
    if (hooks.executeProgram && record.site.name === "send") this.log.calls.push(record);
    this.record();
    hooks.onCall?.(this.describe(call));
  }

  private callBehind({ location, message }: RunError): EndedCall | undefined {
    const call = this.failedCalls.get(location);
    return call?.record.fault?.message === message ? call : undefined;
  }

  private describe({ record, ...facts }: EndedCall): CallReport<string> {
    return this.context.reporter.call(record, facts);
  }

  private debug(line: string): void {
    const { hooks, reporter } = this.context;
    if (hooks.onDebugLine && !reporter.detail.hidesValues) hooks.onDebugLine(line);
    else if (this.hasRoomIn(this.debugOutput))
      this.debugOutput.push(reporter.keep(shorten(line, reporter.detail.maxShownLength)));
  }

  private render(value: TypedValue): void {
    if (this.hasRoomIn(this.uiOutput)) this.uiOutput.push(this.context.reporter.show(value));
  }

  private hasRoomIn(lines: readonly string[]): boolean {
    const { reporter } = this.context;
    const { hidesValues, maxOutputLines } = reporter.detail;
    if (!hidesValues && lines.length < maxOutputLines && !reporter.isFull) return true;
    reporter.notes.add(
      hidesValues ? HIDDEN_NOTE : "The program wrote too much output to keep, and the rest is left out.",
    );
    return false;
  }
}

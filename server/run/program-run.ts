import { NO_CAPABILITIES } from "../capabilities/capability-set";
import type { AnsweredBy, CallReport, ProgramReport } from "../protocol/run-report";
import { shorten } from "../protocol/text";
import type { Program } from "../vm/bytecode";
import type { Call, CallRecord } from "../vm/call";
import { fromPlain } from "../vm/convert/plain";
import { showValue } from "../vm/convert/show";
import { EventLog } from "../vm/event-log";
import { execute } from "../vm/execute";
import type { ExecutionOptions, Outcome } from "../vm/execution";
import type { CapabilityGateway } from "../vm/gateway";
import { type CapabilityCall, type CapabilitySite, HandlerFailure } from "../vm/handlers";
import type { RunError } from "../vm/run-error";
import type { ValueType } from "../vm/value-type";
import type { TypedValue } from "../vm/values/value";
import { factsOf } from "./call-facts";
import { CallList, type EndedCall } from "./call-list";
import type { DemoAnswers } from "./demo-answers";
import { errorAt } from "./failures";
import type { EngineHooks, Machine, StepEffects } from "./hooks";
import type { Journal } from "./journal";
import type { PlannedSourceStep, RunPlan } from "./plan";
import { type Failure, HIDDEN_NOTE, type Reporter } from "./reporter";
import type { StoredProgram } from "./state";
import type { CallEnding, CallJournal } from "./workflow/call-journal";

const MAX_ACTOR_NOTES = 10;
const MAX_STORED_LINES = 1000;
const MAX_STORED_LINE_LENGTH = 2000;

/** What all parts of one run share. */
export interface RunContext {
  readonly plan: RunPlan;
  readonly journal: Journal;
  readonly machine: Machine;
  readonly hooks: EngineHooks;
  readonly reporter: Reporter;
  /** Words places and errors for the journal, which hides nothing. */
  readonly storedReporter: Reporter;
  nameStored(path: string): string;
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

type Answerer = (call: CapabilityCall) => unknown;

/** A file's or a step's program, over all its attempts. */
export class ProgramRun {
  attempts = 0;
  durationMs = 0;
  /** How long the answer to the last call asks a retry to wait. */
  retryAfterMs: number | undefined;
  private readonly log: EventLog;
  private readonly effects: StepEffects | undefined;
  private readonly answerers = new Map<CapabilitySite, Answerer>();
  private readonly inputs = new Map<string, TypedValue>();
  private readonly debugOutput: string[] = [];
  private readonly uiOutput: string[] = [];
  private readonly calls = new CallList();
  /** The latest failure at each place in the source, in this attempt. */
  private readonly failedCalls = new Map<CallRecord["location"], EndedCall>();
  private answeredBy: AnsweredBy | undefined;
  private destination: string | undefined;
  /** What the handler has told of the call under way. */
  private told: Pick<CallEnding, "tokens" | "caught" | "origins"> | undefined;
  private steps = 0;
  private callJournal: CallJournal | undefined;
  /** Calls that an earlier attempt in this process has listed already. */
  private unlisted = 0;
  private readonly stored: { readonly debugOutput: string[]; readonly uiOutput: string[] } = {
    debugOutput: [],
    uiOutput: [],
  };

  constructor(
    private readonly context: RunContext,
    private readonly setting: ProgramSetting,
  ) {
    const { hooks, reporter } = context;
    this.effects = hooks.effects?.openStep(setting.step);
    this.log = new EventLog({
      everyEvent: hooks.record !== undefined,
      maxCalls:
        hooks.onCall || context.journal.isKept || setting.step?.retry || context.plan.mode === "replay"
          ? undefined
          : reporter.detail.maxCalls,
      onCall: (call) => this.callEnded(call),
    });
  }

  async attempt(callJournal?: CallJournal): Promise<Outcome> {
    const { plan, hooks, reporter } = this.context;
    const { program, gateway, step } = this.setting;
    const { signal, interruption, isResponsive } = hooks;
    const options: ExecutionOptions = {
      gateway,
      log: this.log,
      isPaidFor: callJournal && ((call) => callJournal.match(call)),
      handlers: { waiting: hooks.effects?.waiting ?? NO_CAPABILITIES, handle: (call) => this.handle(call) },
      limits: {
        maxSteps: plan.maxSteps,
        timeoutMs: plan.mode === "replay" ? undefined : step?.timeoutMs,
        signal,
        interruption,
        isResponsive,
      },
      output: { debug: (line) => this.debug(line), emit: (value) => this.render(value) },
      arguments: this.setting.arguments,
    };
    this.attempts += 1;
    this.callJournal = callJournal;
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
    const { message, location } = unfinished;
    const error = errorAt(location, { kind: "TransactionLeftOpen", message, summary: message });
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

  /** What the journal keeps of all attempts. */
  summary(): Omit<StoredProgram, "capabilities"> {
    return { durationMs: this.durationMs, steps: this.steps, ...this.stored };
  }

  finish(ending: TypedValue | RunError | undefined): ProgramReport<string> {
    const { reporter, demo } = this.context;
    const value = ending && "type" in ending ? ending : undefined;
    const head = reporter.result(value, this.setting.step ? undefined : false);
    const failed = ending && "kind" in ending ? this.callBehind(ending) : undefined;
    const calls: CallReport<string>[] = [];
    const listed = [...this.calls];
    for (const call of failed && !listed.includes(failed) ? [...listed, failed] : listed) {
      demo?.remember(call.record);
      if (call === failed || !reporter.isFull) calls.push(this.describe(call));
    }
    return Object.assign(head, {
      calls,
      calls_omitted: this.log.callCount - this.unlisted - calls.length,
      debug_output: this.debugOutput,
      ui_output: this.uiOutput,
      steps: this.steps,
    });
  }

  private handle(call: CapabilityCall): unknown {
    try {
      this.context.hooks.record?.(this.log.takeEvents());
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
    const answerInDemo = demo?.answererFor(site, (who) => {
      this.answeredBy = who;
    });
    const outside: Answerer = (call) => this.recallOrAsk(call, answerInDemo);
    if (capability === "ui.render" && origin === "host") {
      return (call) => {
        for (const value of call.values) this.render(value);
        return outside(call);
      };
    }
    if (origin === "parameter")
      return (call) => this.setting.argument?.(call.arguments[0] as string, result) ?? outside(call);
    const readsInput = capability === "step.input" && parameters[0]?.kind === "string" && result.kind === "string";
    const inputFor = (call: CapabilityCall): TypedValue | undefined =>
      this.inputNamed(call.arguments[0] as string, result);
    if (readsInput && demo && input) return (call) => inputFor(call) ?? outside(call);
    if (readsInput && plan.mode === "live" && origin === "builtin") return (call) => inputFor(call) ?? "";
    if (readsInput && this.setting.step && plan.mode === "replay")
      return (call) => (this.callJournal?.earlierAnswer?.by === "run" ? inputFor(call) : outside(call));
    return outside;
  }

  /** An input may be large and read in a loop, so all reads share one String. */
  private inputNamed(name: string, type: ValueType): TypedValue | undefined {
    const known = this.inputs.get(name);
    const text = known ? undefined : this.setting.input?.(name);
    if (text === undefined) return known;
    const value = fromPlain(text, type);
    this.inputs.set(name, value);
    return value;
  }

  /** Answers from the journal if an earlier attempt finished the call, and else puts it on record and asks. */
  private recallOrAsk(call: CapabilityCall, answerInDemo: Answerer | undefined): unknown {
    const { effects, callJournal } = this;
    const { plan, machine, journal } = this.context;
    if (answerInDemo && !callJournal) return answerInDemo(call);
    const earlier = callJournal?.earlierAnswer;
    // A new connection knows nothing of the settings that an earlier attempt gave the old one.
    const isSetting = earlier && call.site.capability === "db.query" && effects?.describe?.(call).isConnectionSetting;
    if (earlier && !(isSetting && !earlier.fault)) {
      this.answeredBy = "journal";
      return callJournal?.recall(earlier);
    }
    const facts = Object.assign(factsOf(call), effects?.describe?.(call));
    if (!earlier) callJournal?.start(effects ? facts : { isWrite: facts.isWrite });
    if (answerInDemo) return answerInDemo(call);
    if (!effects) throw new Error(`a ${plan.mode} run has no handlers`);
    this.answeredBy = "handler";
    this.destination = facts.destination;
    const identity = (): string =>
      JSON.stringify([journal.state.id, this.setting.step?.id, callJournal?.identity ?? this.log.callCount]);
    const told: typeof this.told = {};
    this.told = told;
    return effects.handle(call, {
      onTokens: (count) => {
        told.tokens = count ?? null;
        this.setting.gateway.spendTokens(count);
      },
      onReply(origin) {
        told.origins = [...(told.origins ?? []), origin];
      },
      onCaught(error) {
        told.caught = { error };
      },
      idempotencyKey: facts.isWrite ? machine.sha256(identity()).slice(0, 32) : undefined,
    });
  }

  private callEnded(record: Call): void {
    const { hooks, reporter } = this.context;
    const { callJournal, told } = this;
    const by = record.allowed ? (this.answeredBy ?? "run") : undefined;
    const isListed = this.attempts === 1 || !callJournal?.earlierAnswer;
    const cause = record.fault?.cause ?? told?.caught?.error;
    const { attempts: attempt, destination } = this;
    this.answeredBy = this.destination = this.told = undefined;
    callJournal?.end(record, { by, inTransaction: this.effects?.inTransaction, ...told });
    const call = {
      record,
      attempt,
      destination,
      answered_by: by,
      tokens: told?.tokens ?? undefined,
      number: callJournal?.number,
      retryAfterMs: cause instanceof HandlerFailure ? cause.details.retryAfterMs : undefined,
    };
    if (!isListed) this.unlisted += 1;
    else if (this.calls.length < reporter.detail.maxCalls) this.calls.add(call);
    this.retryAfterMs = call.retryAfterMs;
    if (record.fault) this.failedCalls.set(record.location, call);
    // A debugger looks up the types of messages here.
    if (hooks.executeProgram && record.site.name === "send") this.log.calls.push(record);
    this.record();
    if (isListed) hooks.onCall?.(this.describe(call));
  }

  /** The call whose failure the error is. An actor's failure reaches the run with a remark added to its message. */
  callBehind({ location, kind, message }: RunError): EndedCall | undefined {
    const isBehind = (call: EndedCall | undefined): boolean =>
      call?.record.fault?.kind === kind && message.startsWith(call.record.fault.message);
    return [this.failedCalls.get(location), ...this.failedCalls.values()].find(isBehind);
  }

  private describe({ record, attempt, answered_by, destination, tokens }: EndedCall): CallReport<string> {
    const { reporter } = this.context;
    return reporter.call(record, {
      attempt,
      answered_by,
      destination,
      tokens,
      location: reporter.location(record.location),
    });
  }

  private debug(line: string): void {
    const { hooks, reporter } = this.context;
    this.store(this.stored.debugOutput, () => shorten(line, MAX_STORED_LINE_LENGTH));
    if (hooks.onDebugLine && !reporter.detail.hidesValues) hooks.onDebugLine(line);
    else if (this.hasRoomIn(this.debugOutput))
      this.debugOutput.push(reporter.keep(shorten(line, reporter.detail.maxShownLength)));
  }

  private store(lines: string[], line: () => string): void {
    if (this.context.journal.isStored && lines.length < MAX_STORED_LINES) lines.push(line());
  }

  private render(value: TypedValue): void {
    this.store(this.stored.uiOutput, () => showValue(value, MAX_STORED_LINE_LENGTH));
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

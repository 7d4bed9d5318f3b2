import { NO_CAPABILITIES } from "../capabilities/capability-set";
import { systemReason } from "../host/system-error";
import type { Program } from "../vm/bytecode";
import { shorten } from "../vm/convert/show";
import { type CallRecord, EventLog } from "../vm/event-log";
import { execute } from "../vm/execute";
import type { ExecutionOptions, Outcome } from "../vm/execution";
import type { CapabilityGateway } from "../vm/gateway";
import type { CapabilityCall, CapabilitySite } from "../vm/handlers";
import type { RunError } from "../vm/run-error";
import type { TypedValue } from "../vm/values/value";
import { type Answerer, type AnswerSources, answererFor } from "./answerer";
import type { LocalHooks } from "./hooks";
import type { Journal } from "./journal";
import type { CallOutcome, ProgramOutcome } from "./outcome";
import type { RunPlan } from "./plan";

const MAX_SHOWN_IN_CALL = 200;
const MAX_ACTOR_NOTES = 10;

export interface RunContext {
  readonly plan: RunPlan;
  readonly hooks: LocalHooks;
  readonly journal: Journal;
  readonly gateway: CapabilityGateway;
}

interface ProgramSetting {
  readonly program: Program;
  readonly gateway: CapabilityGateway;
  readonly step?: string;
  readonly timeoutMs?: number | undefined;
  readonly input: AnswerSources["input"];
}

/** A file's or a step's program, over all its attempts. */
export class ProgramRun {
  private readonly log: EventLog;
  private readonly answerers = new Map<CapabilitySite, Answerer>();
  private readonly debugOutput: string[] = [];
  private readonly uiOutput: string[] = [];
  /** The indexes of calls. */
  private readonly fromDemoFile = new Set<number>();
  private readonly errors: RunError[] = [];
  private recorded = 0;
  private steps = 0;
  private durationMs = 0;

  constructor(
    private readonly context: RunContext,
    private readonly setting: ProgramSetting,
  ) {
    const { record, onCall } = context.hooks;
    const isWatched = record !== undefined || onCall !== undefined;
    this.log = new EventLog({
      everyEvent: record !== undefined,
      onCall: isWatched ? (call) => this.callEnded(call) : undefined,
    });
  }

  async attempt(): Promise<Outcome> {
    const { plan, hooks, journal } = this.context;
    const { program, gateway, step, timeoutMs } = this.setting;
    const options: ExecutionOptions = {
      gateway,
      log: this.log,
      handlers: { waiting: hooks.effects?.waiting ?? NO_CAPABILITIES, handle: (call) => this.handle(call) },
      limits: {
        maxSteps: plan.maxSteps,
        timeoutMs,
        signal: hooks.signal,
        interruption: hooks.interruption,
        isResponsive: hooks.isResponsive,
      },
      output: { debug: (line) => this.debug(line), emit: (value) => this.render(value) },
    };
    const outcome = await (hooks.executeProgram?.(program, options, step) ?? execute(program, options));
    this.steps += outcome.steps;
    this.durationMs += outcome.durationMs;

    const subject = step === undefined ? "The run" : `Step \`${step}\``;
    const settled = await hooks.effects?.settle?.();
    if (settled) journal.notes.add(`${subject} ${settled}`);
    if (outcome.passedReferenceDepth) {
      journal.notes.add(`${subject} went deeper than 256 calls, where Boruna's reference implementation stops.`);
    }
    for (const [index, { actor, error }] of outcome.actorFailures.entries()) {
      this.errors.push(error);
      if (index < MAX_ACTOR_NOTES)
        journal.notes.add(`${subject} went on after actor ${actor} failed: ${error.message}`);
    }
    if (outcome.status === "failed") this.errors.push(outcome.error);
    return outcome;
  }

  /** Brings the record, if there is one, up to date. Answers why it could not. */
  record(): string | undefined {
    try {
      this.writeNewEvents();
      return undefined;
    } catch (error) {
      return systemReason(error);
    }
  }

  finish(value: TypedValue | undefined): ProgramOutcome {
    const { journal } = this.context;
    const { debugOutput, uiOutput, steps, durationMs } = this;
    const [shown, json] = value ? [journal.show(value), journal.json(value)] : [];
    const calls = this.calls();
    return {
      shown,
      json,
      calls,
      callsOmitted: this.log.callCount - calls.length,
      debugOutput,
      uiOutput,
      steps,
      durationMs,
    };
  }

  private writeNewEvents(): void {
    const { record } = this.context.hooks;
    if (!record) return;
    const events = this.log.eventsFrom(this.recorded);
    record(events);
    this.recorded += events.length;
  }

  private handle(call: CapabilityCall): unknown {
    try {
      this.writeNewEvents();
      this.context.hooks.beforeCall?.(call.site);
    } catch (error) {
      throw new Error(`the call was not made: ${systemReason(error)}`);
    }
    let answerer = this.answerers.get(call.site);
    if (!answerer) {
      answerer = this.answererFor(call.site);
      this.answerers.set(call.site, answerer);
    }
    return answerer(call);
  }

  private answererFor(site: CapabilitySite): Answerer {
    const { plan, hooks, journal } = this.context;
    const answer = answererFor(site, plan, {
      effects: hooks.effects,
      input: this.setting.input,
      onDemoFileAnswer: () => {
        journal.usedDemoFile = true;
        this.fromDemoFile.add(this.log.callCount - 1);
      },
    });
    if (site.capability !== "ui.render" || site.origin !== "host") return answer;
    return (call) => {
      for (const value of call.values) this.render(value);
      return answer(call);
    };
  }

  private callEnded(call: CallRecord): void {
    this.record();
    this.context.hooks.onCall?.(call, this.fromDemoFile.has(this.log.callCount - 1));
  }

  private debug(line: string): void {
    const { hooks, journal } = this.context;
    if (hooks.onDebugLine) hooks.onDebugLine(line);
    else if (this.hasRoomIn(this.debugOutput))
      this.debugOutput.push(journal.keep(shorten(line, journal.detail.maxShownLength)));
  }

  private render(value: TypedValue): void {
    if (this.hasRoomIn(this.uiOutput)) this.uiOutput.push(this.context.journal.show(value));
  }

  private hasRoomIn(lines: readonly string[]): boolean {
    const { journal } = this.context;
    if (lines.length < journal.detail.maxOutputLines && !journal.isFull) return true;
    journal.notes.add("The program wrote too much output to keep, and the rest is left out.");
    return false;
  }

  private calls(): CallOutcome[] {
    const { journal } = this.context;
    const kept: CallOutcome[] = [];
    const errors = errorsByPlace(this.errors);
    let index = 0;
    for (const call of this.log.calls()) {
      journal.starter?.add(call);
      const error = call.result ? undefined : errors.get(placeOf(call))?.pop();
      const isLastFailure = !call.result && index === this.log.callCount - 1;
      if (isLastFailure || (kept.length < journal.detail.maxCalls && !journal.isFull))
        kept.push(this.describe(call, index, error));
      else if (this.errors.length === 0) break;
      index += 1;
    }
    return kept;
  }

  private describe(call: CallRecord, index: number, error: RunError | undefined): CallOutcome {
    const { journal } = this.context;
    return {
      capability: call.site.capability,
      allowed: call.allowed,
      location: call.location,
      shownArguments: call.values.map((value) => journal.show(value, MAX_SHOWN_IN_CALL)),
      shownResult: call.result && journal.show(call.result, MAX_SHOWN_IN_CALL),
      jsonArguments: call.values.map((value) => journal.json(value)),
      jsonResult: call.result && journal.json(call.result),
      error: error?.message,
      denial: error?.denial,
      isFromDemoFile: this.fromDemoFile.has(index),
    };
  }
}

/** A call without a result ended an attempt or an actor, with an error at its own place. Each list has the earliest last. */
function errorsByPlace(errors: readonly RunError[]): Map<string, RunError[]> {
  const byPlace = new Map<string, RunError[]>();
  for (const error of errors.toReversed()) {
    const list = byPlace.get(placeOf(error)) ?? [];
    list.push(error);
    byPlace.set(placeOf(error), list);
  }
  return byPlace;
}

function placeOf({ location }: CallRecord | RunError): string {
  return `${location.start}:${location.file}`;
}

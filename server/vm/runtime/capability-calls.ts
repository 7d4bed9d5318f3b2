import { capability } from "../../capabilities/capabilities";
import { ALL_CAPABILITIES, type CapabilitySet } from "../../capabilities/capability-set";
import type { Location } from "../../language/location";
import { thrownMessage } from "../../protocol/text";
import type { Effect } from "../bytecode";
import { Call } from "../call";
import { convertByName, fromPlain } from "../convert/plain";
import type { ExecutionOptions } from "../execution";
import { type GatewayRequest, refuse } from "../gateway";
import { type CapabilitySite, HandlerFailure } from "../handlers";
import { declarationOf, functionAt, type LinkedProgram } from "../link";
import { Fault } from "../run-error";
import type { ValueType } from "../value-type";
import { type FunctionValue, TypedValue, type Value, ValueError } from "../values/value";
import { Wait } from "./fiber";
import { type StepCounter, WORK_PER_CHECK } from "./step-counter";
import type { Watchdog } from "./watchdog";

/** The callers of a function that can reach an effect, the spawning actor's included. Generated code builds these. */
export interface Callers {
  /** What all of them declare. */
  readonly held: CapabilitySet;
  /** The site of the call. */
  readonly site: number;
  readonly caller: Callers | undefined;
}

export const NO_CALLERS: Callers = { held: ALL_CAPABILITIES, site: -1, caller: undefined };

export interface Actors {
  readonly current: { readonly id: number };
  spawn(target: FunctionValue, callers: Callers): number;
  send(target: number, message: TypedValue): void;
}

interface Run {
  readonly linked: LinkedProgram;
  readonly options: ExecutionOptions;
  readonly watchdog: Watchdog;
  readonly counter: StepCounter;
  readonly scheduler: Actors;
}

/** One capability instruction: the only road from a program to a handler. */
export class CapabilityInstruction {
  private readonly run: Run;
  private readonly site: CapabilitySite;
  private readonly siteIndex: number;
  private readonly id: number;
  private readonly declared: CapabilitySet;
  private readonly isInHost: boolean;
  private readonly isForActors: boolean;
  private readonly mayWait: boolean;
  private readonly work: number;

  constructor(run: Run, effect: number) {
    const { linked, options } = run;
    this.run = run;
    this.site = linked.capabilitySites[effect] as CapabilitySite;
    this.siteIndex = (linked.program.effects[effect] as Effect).site;
    this.id = capability(this.site.capability).id;
    const code = functionAt(linked.program, this.siteIndex);
    // A parameter is read while no function is on the stack.
    this.declared = this.site.origin === "parameter" ? ALL_CAPABILITIES : code.declared;
    this.isInHost = code.isHost && this.site.origin === "host";
    this.isForActors = this.site.origin === "keyword" && this.site.name !== "emit";
    this.mayWait = (options.handlers.waiting & (1 << this.id)) !== 0;
    // Handlers that can wait have real effects, and none may start once the run is out of time.
    this.work = options.handlers.waiting === 0 ? WORK_PER_CHECK / 256 : WORK_PER_CHECK;
  }

  perform(callers: Callers, values: Value[]): Value | Wait {
    const { site, id } = this;
    const { options, counter } = this.run;
    counter.spend(this.work);
    const undeclaredIn = callers.held & this.declared & (1 << id) ? undefined : this.firstLacking(callers);
    const call = this.describe(callers, values);
    const refusal = options.gateway.admit({ id, site, values, undeclaredIn }, options.isPaidFor?.(call));
    options.log.beginCall(call);
    if (refusal) throw this.fail(call, refusal);
    if (this.isForActors) return this.succeed(call, this.performActorCall(callers, values));
    let result: Value;
    try {
      const answer = options.handlers.handle(call);
      if (this.mayWait && answer instanceof Promise) return new Wait(this.awaitAnswer(call, answer));
      result = this.accept(answer, values);
    } catch (error) {
      throw this.fail(call, error);
    }
    return this.succeed(call, result);
  }

  describe(callers: Callers, values: Value[]): Call {
    return new Call(this.site, this.locationFor(callers), this.run.scheduler.current.id, values, this.run.watchdog);
  }

  private locationFor(callers: Callers): Location {
    return (this.isInHost && this.run.linked.locations[callers.site]) || this.site.location;
  }

  private firstLacking(callers: Callers): GatewayRequest["undeclaredIn"] {
    let code = functionAt(this.run.linked.program, this.siteIndex);
    for (let frame = callers; code.declared & (1 << this.id); frame = frame.caller as Callers) {
      code = functionAt(this.run.linked.program, frame.site);
    }
    return { name: code.name, declaration: declarationOf(code) };
  }

  private performActorCall(callers: Callers, [target, message]: Value[]): Value {
    if (this.site.name === "spawn") {
      const spawner = { held: callers.held & this.declared, site: this.siteIndex, caller: callers };
      return this.run.scheduler.spawn(target as FunctionValue, spawner);
    }
    this.run.scheduler.send(target as number, new TypedValue(message as Value, this.site.parameters[1] as ValueType));
    return null;
  }

  private async awaitAnswer(call: Call, answer: Promise<unknown>): Promise<Value> {
    let result: Value;
    try {
      result = this.accept(await this.run.watchdog.guard(answer), call.bareValues);
    } catch (error) {
      throw this.fail(call, error);
    }
    return this.succeed(call, result);
  }

  private accept(answer: unknown, values: readonly Value[]): Value {
    const { origin, name, parameters, result } = this.site;
    if (origin === "keyword") {
      this.run.options.output?.emit(new TypedValue(values[0] as Value, parameters[0] as ValueType));
      return null;
    }
    try {
      return (answer instanceof TypedValue ? convertByName(answer, result) : fromPlain(answer, result)).value;
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const summary = `the answer does not fit \`${name}\``;
      // The handler has done its work, so a write must not simply be made again.
      throw new HandlerFailure("CapabilityFailed", `${summary}: ${error.message}`, { summary, isInDoubt: true });
    }
  }

  private succeed(call: Call, result: Value): Value {
    this.run.options.log.endCall(call, result);
    return result;
  }

  private fail(call: Call, error: unknown): Fault {
    const fault = error instanceof Fault ? error : handlerFault(error, this.site);
    fault.location = call.location;
    if (fault !== error) fault.cause = error instanceof Error ? error : new Error(String(error));
    this.run.options.log.failCall(call, fault);
    return fault;
  }
}

function handlerFault(error: unknown, { capability, name }: CapabilitySite): Fault {
  const message = thrownMessage(error);
  const { kind = "CapabilityFailed", details = {} } = error instanceof HandlerFailure ? error : {};
  const faultSaying = (reason: string | undefined): Fault => {
    const because = reason === undefined ? "" : `: ${reason}`;
    if (kind === "ReplayMismatch") return new Fault(kind, reason ?? "the replay differs");
    if (kind !== "CapabilityDenied") return new Fault(kind, `\`${name}\` failed${because}`);
    return refuse({ capability, by: "policy", cause: "handler" }, `the policy does not allow it${because}`);
  };
  return Object.assign(faultSaying(message), { summary: faultSaying(details.summary).message });
}

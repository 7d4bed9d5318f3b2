import type { Site } from "../bytecode";
import { DebugSession } from "../debug/debug-session";
import { DEFAULT_MAX_STEPS, type ExecutionOptions } from "../execution";
import { frameCost, frameCount, MAX_FRAMES, REFERENCE_MAX_FRAMES, STACK_ROOM } from "../limits";
import type { LinkedProgram } from "../link";
import { Fault } from "../run-error";
import { callingConventions } from "../translate/conventions";
import type { Runtime, Translation } from "../translate/function-writer";
import { type TranslatedFunction, translate } from "../translate/translate";
import { passedArguments } from "../translate/variables";
import { encode } from "../values/text";
import type { Value } from "../values/value";
import { type Callers, CapabilityInstruction } from "./capability-calls";
import { type Activation, Fiber, Wait } from "./fiber";
import { GIVEN_UP, QuickCalls } from "./quick-calls";
import { Scheduler } from "./scheduler";
import { StepCounter } from "./step-counter";
import { Watchdog } from "./watchdog";

const REFERENCE_ROOM = frameCost(0) * REFERENCE_MAX_FRAMES;

/** The state of one execution, and all that its generated code can reach. */
export class Machine implements Runtime {
  /** The depth past which a call must ask. It starts low, to notice when the reference's limit is passed. */
  declare room: number;
  passedReferenceDepth = false;
  readonly linked: LinkedProgram;
  options: ExecutionOptions;
  readonly watchdog: Watchdog;
  readonly counter: StepCounter;
  readonly scheduler: Scheduler;
  readonly debugSession: DebugSession | undefined;
  private readonly translation: Translation;
  private readonly functions: readonly TranslatedFunction[];
  private functionsOnHeap: readonly TranslatedFunction[] | undefined;

  constructor(linked: LinkedProgram, options: ExecutionOptions) {
    const { limits = {}, handlers, log } = options;
    this.room = REFERENCE_ROOM;
    this.linked = linked;
    this.options = options;
    this.watchdog = new Watchdog(limits);
    this.counter = new StepCounter(limits.maxSteps ?? DEFAULT_MAX_STEPS, this.watchdog);
    this.scheduler = new Scheduler((target, callers, values) => this.activate(target, callers, values), log);
    this.debugSession = options.debugger && new DebugSession(options.debugger, this);
    const plain = { ...callingConventions(linked.program, handlers.waiting), refuel: () => this.counter.refuel() };
    this.translation = limits.isResponsive || options.debugger ? this.responsiveTranslation(plain) : plain;
    this.functions = translate(this, this.translation);
  }

  /** For another call, after one that completed. It gets the whole limit on steps. */
  restart(options: ExecutionOptions): this {
    this.options = options;
    this.room = REFERENCE_ROOM;
    this.passedReferenceDepth = false;
    this.counter.reset();
    this.scheduler.reset(options.log);
    return this;
  }

  capabilityInstruction(effect: number): CapabilityInstruction {
    return new CapabilityInstruction(this, effect);
  }

  isPastStack(depth: number): boolean {
    const frames = frameCount(depth);
    if (frames > MAX_FRAMES) throw stackOverflow();
    if (frames > REFERENCE_MAX_FRAMES) {
      this.passedReferenceDepth = true;
      this.room = STACK_ROOM;
    }
    return depth > STACK_ROOM;
  }

  /**
   * Only functions that never wait come here, so the fiber runs to its end. A quick call is given up instead, since the
   * generator that makes it again is on the heap anyway.
   */
  callOnHeap(target: number, passed: readonly unknown[]): Value {
    this.translation.quick?.calls.giveUp();
    this.functionsOnHeap ??= translate(this, { ...this.translation, isGenerator: all(this.translation.isGenerator) });
    const fiber = new Fiber(this.functionsOnHeap[target]?.(...passed) as Activation);
    fiber.resume();
    return fiber.result;
  }

  unwind(error: unknown, site: number): unknown {
    if (error === GIVEN_UP && site >= 0)
      this.translation.quick?.calls.skipOnce((this.linked.program.sites[site] as Site).function);
    const fault = error instanceof RangeError ? engineLimit(error) : error;
    if (fault instanceof Fault && site >= 0) fault.sites.push(site);
    return fault;
  }

  /** Every function can be held at any step. A debugger also asks each what its callers declare. */
  private responsiveTranslation(plain: Translation): Translation {
    const { linked, counter, watchdog, debugSession } = this;
    const held = { ...plain, isGenerator: all(plain.isGenerator), refuel: () => counter.refuelWithTurn() };
    if (debugSession) return { ...held, takesCallers: all(plain.takesCallers) };
    const mayBeTried = plain.isRepeatable.slice(0, linked.program.functions.length);
    if (!mayBeTried.includes(true)) return held;
    const calls = new QuickCalls(mayBeTried, counter, watchdog);
    return { ...held, quick: { calls, functions: translate(this, { ...plain, refuel: () => calls.refuel() }) } };
  }

  /** Without arguments, the target is the entry, and each of its parameters is read through the gateway. */
  private *activate(target: number, callers: Callers, given: readonly Value[] | undefined): Activation {
    const values = [...(given ?? [])];
    for (const { name, effect } of given ? [] : this.linked.program.inputs) {
      const value = this.capabilityInstruction(effect).perform(callers, [encode(name)]);
      values.push((value instanceof Wait ? yield value : value) as Value);
    }
    const result = this.functions[target]?.(0, ...passedArguments(values, (each) => each), callers);
    return (this.translation.isGenerator[target] ? yield result as Activation : result) as Value;
  }
}

function all(marks: readonly boolean[]): boolean[] {
  return marks.map(() => true);
}

function stackOverflow(): Fault {
  return new Fault("StackOverflow", `stack overflow (max ${MAX_FRAMES})`);
}

/** The limits of the language are lower than JavaScript's, unless the host left little of its stack. */
function engineLimit({ message }: RangeError): Fault {
  return message.includes("stack") ? stackOverflow() : new Fault("SizeLimitExceeded", "a value is too large");
}

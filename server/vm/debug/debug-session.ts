import type { Location } from "../../language/location";
import type { FunctionCode } from "../bytecode";
import type { ExecutionOptions } from "../execution";
import type { Budget } from "../gateway";
import type { CapabilityCall } from "../handlers";
import { declarationOf, describeFault, type LinkedProgram } from "../link";
import { Fault } from "../run-error";
import type { Callers } from "../runtime/capability-calls";
import type { Wait } from "../runtime/fiber";
import type { Scheduler } from "../runtime/scheduler";
import type { Watchdog } from "../runtime/watchdog";
import type { FunctionValueType, ValueType } from "../value-type";
import { TypedValue, type Value } from "../values/value";
import type { Debugger, Frame, LiveState, Local, Thread } from "./debugger";

interface Debuggee {
  readonly linked: LinkedProgram;
  readonly options: ExecutionOptions;
  readonly scheduler: Scheduler;
  readonly watchdog: Watchdog;
}

interface LiveFrame {
  readonly id: number;
  readonly code: FunctionCode;
  readonly callers: Callers;
  /** Gives the site that the frame is at, then its named locals. */
  readonly read: () => readonly [number, ...(Value | undefined)[]];
}

/** Stands between code that was translated with hooks and a `Debugger`. */
export class DebugSession implements LiveState {
  private readonly hooks: Debugger;
  private readonly run: Debuggee;
  /** By actor, innermost last. */
  private readonly stacks: LiveFrame[][] = [];
  private frameCount = 0;

  constructor(hooks: Debugger, run: Debuggee) {
    this.hooks = hooks;
    this.run = run;
  }

  get actor(): number {
    return this.run.scheduler.current.id;
  }

  get depth(): number {
    return this.stack.length;
  }

  get frameId(): number {
    return (this.stack.at(-1) as LiveFrame).id;
  }

  topFrame(): Frame {
    return this.describe(this.stack.at(-1) as LiveFrame);
  }

  threads(): Thread[] {
    return this.run.scheduler.actors
      .filter(({ id }) => !this.hasEnded(id))
      .map((actor) => ({
        id: actor.id,
        function: (this.run.linked.program.functions[actor.function] as FunctionCode).name,
        isBlocked: actor.state === "blocked",
        frames: (this.stacks[actor.id] ?? []).map((frame) => this.describe(frame)).reverse(),
      }));
  }

  hasEnded(actor: number): boolean {
    const state = this.run.scheduler.actors[actor]?.state;
    return state !== "runnable" && state !== "blocked";
  }

  budgets(): Budget[] {
    return this.run.options.gateway.budgets();
  }

  enter(index: number, callers: Callers, read: LiveFrame["read"]): void {
    const code = this.run.linked.program.functions[index] as FunctionCode;
    this.stack.push({ id: ++this.frameCount, code, callers, read });
  }

  leave(): void {
    this.stack.pop();
  }

  beforeStatement(site: number): Wait | undefined {
    return this.hold(this.hooks.statement(site, this));
  }

  afterReturn(value: Value, type: ValueType): Wait | undefined {
    return this.hold(this.hooks.returned?.(new TypedValue(value, type), this));
  }

  beforeCall(call: CapabilityCall): Wait | undefined {
    return this.hold(this.hooks.capabilityCall(call, this));
  }

  /** Each frame that a fault leaves reports it, and the first one counts. */
  beforeUnwinding(error: unknown): Wait | undefined {
    if (!(error instanceof Fault) || error.sites.length > 0 || error.kind === "Interrupted") return undefined;
    const sites = this.stack.map(({ read }) => read()[0]).reverse();
    const { scheduler, linked } = this.run;
    return this.hold(this.hooks.failure(describeFault(error, sites, scheduler.current.function, linked), this));
  }

  private get stack(): LiveFrame[] {
    const stack = this.stacks[this.actor] ?? [];
    this.stacks[this.actor] = stack;
    return stack;
  }

  private hold(promise: Promise<void> | undefined): Wait | undefined {
    return promise && this.run.watchdog.hold(promise);
  }

  /** A message whose type no use decides has the one that it was sent with, unless it may be either of `1` and `1.0`. */
  private typeSentWith(value: Value): ValueType | undefined {
    let type: ValueType | undefined;
    for (const { site, values } of this.run.options.log.calls) {
      const message = site.origin === "keyword" && site.name === "send" ? values[1] : undefined;
      if (!message || !Object.is(message.value, value)) continue;
      if (type && type.kind !== message.type.kind) return undefined;
      type = message.type;
    }
    return type;
  }

  private describe({ id, code, callers, read }: LiveFrame): Frame {
    const { locations, types } = this.run.linked;
    const [site, ...values] = read();
    const location: Location = locations[site] ?? declarationOf(code);
    const locals = (names?: ReadonlySet<string>): Local[] => {
      const byName = new Map<string, TypedValue>();
      for (const [index, { name, visible }] of code.variables.entries()) {
        const value = values[index];
        const isParameter = index < (types[code.type] as FunctionValueType).parameters.length;
        if (value === undefined || (names && !names.has(name))) continue;
        if (!isParameter && (location.start < visible.start || location.start >= visible.end)) continue;
        byName.delete(name);
        const type = types[code.locals[index] as number] as ValueType;
        byName.set(name, new TypedValue(value, type.kind === "unknown" ? (this.typeSentWith(value) ?? type) : type));
      }
      return [...byName].map(([name, value]) => ({ name, value }));
    };
    return { id, function: code.name, location, held: callers.held & code.declared, locals };
  }
}

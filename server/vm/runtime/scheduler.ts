import { showType } from "../../language/show";
import { isDeclared, partsOf, type Type } from "../../language/types";
import type { EventLog } from "../event-log";
import { MAX_ROUNDS } from "../limits";
import type { ErrorKind } from "../run-error";
import { Fault } from "../run-error";
import { STRING, type ValueType } from "../value-type";
import { encode } from "../values/text";
import { type FunctionValue, TypedValue, type Value, Variant, WRAPPER_TAGS } from "../values/value";
import type { Actors, Callers } from "./capability-calls";
import { type Activation, BLOCKED, Fiber, Wait } from "./fiber";

export interface Actor {
  readonly id: number;
  /** The index of its function. */
  readonly function: number;
  readonly parent: Actor | undefined;
  readonly children: Actor[];
  readonly fiber: Fiber;
  state: "runnable" | "blocked" | "finished" | "failed";
  mailbox: TypedValue[];
  /** How many of the mailbox's messages were received. */
  received: number;
}

interface Failure {
  readonly actor: Actor;
  readonly fault: Fault;
}

/** These concern the whole run, so they end it in whichever actor they arise. */
const ENDS_THE_RUN: ReadonlySet<ErrorKind> = new Set([
  "CapabilityDenied",
  "CapabilityBudgetExceeded",
  "ReplayMismatch",
  "ExecutionLimitExceeded",
  "WallTimeExceeded",
  "Interrupted",
  "Deadlock",
  "MaxRoundsExceeded",
]);

const FAILURE_REPORT: ValueType = { kind: "result", ok: { kind: "unknown" }, error: STRING };

type Start = (target: number, callers: Callers, values: readonly Value[] | undefined) => Activation;

/** In each round every runnable actor, oldest first, runs until it blocks or ends. Messages arrive between rounds. */
export class Scheduler implements Actors {
  readonly actors: Actor[] = [];
  readonly failures: Failure[] = [];
  /** The failures that no parent has received yet, by their messages. */
  private readonly unreceived = new Map<TypedValue, Failure>();
  private running: Actor | undefined;
  private nextRound: Actor[] = [];
  private inTransit: { readonly from: number; readonly to: number; readonly message: TypedValue }[] = [];
  private readonly start: Start;
  private log: EventLog;

  constructor(start: Start, log: EventLog) {
    this.start = start;
    this.log = log;
  }

  get current(): Actor {
    return this.running as Actor;
  }

  /** Forgets the actors of a run that has completed, and takes the log of the next. */
  reset(log: EventLog): void {
    this.log = log;
    this.actors.length = 0;
    this.failures.length = 0;
    this.running = undefined;
  }

  /** The root's value, once all actors have ended. */
  async run(entry: number, callers: Callers, values: readonly Value[] | undefined): Promise<Value> {
    const root = this.add(entry, callers, values);
    for (let round = 0; this.nextRound.length > 0; round++) {
      const runnable = this.nextRound.sort((one, other) => one.id - other.id);
      this.nextRound = [];
      for (const actor of runnable) {
        if (actor.state !== "runnable") continue;
        if (this.actors.length > 1) this.log.add("SchedulerTick", { round, active_actor: actor.id });
        const excess = round < MAX_ROUNDS ? undefined : tooManyRounds();
        const wait = this.advance(actor, undefined, excess);
        if (wait) await this.finishTurn(actor, wait);
      }
      this.deliver();
    }
    this.failIfUnreceived();
    const blocked = this.actors.find(({ state }) => state === "blocked");
    const wait = blocked && this.advance(blocked, undefined, deadlock());
    if (blocked && wait) await this.finishTurn(blocked, wait);
    return root.fiber.result;
  }

  spawn(target: FunctionValue, callers: Callers): number {
    return this.add(target.index, callers, []).id;
  }

  send(to: number, message: TypedValue): void {
    this.inTransit.push({ from: this.current.id, to, message });
  }

  /** Undefined while the mailbox is empty. */
  receive(expected: ValueType): Value | undefined {
    const actor = this.current;
    const message = actor.mailbox[actor.received];
    if (!message) return undefined;
    if (++actor.received === actor.mailbox.length) {
      actor.mailbox = [];
      actor.received = 0;
    }
    const failure = this.unreceived.get(message);
    if (failure) this.unreceived.delete(message);
    if (message.type === expected || fits(message.type, expected)) return message.value;
    if (failure) throw passedOn(failure, `its parent was waiting for ${showType(expected)}`);
    throw new Fault("TypeError", `type error: expected ${showType(expected)}, got ${showType(message.type)}`);
  }

  /** Nobody has learnt that the actor's work was not done, so the run must not pass for complete. */
  private failIfUnreceived(): void {
    const [failure] = this.unreceived.values();
    if (!failure) return;
    this.running = failure.actor;
    this.failures.splice(this.failures.indexOf(failure), 1);
    const fault = passedOn(failure, "its parent never received the failure");
    fault.location = failure.fault.location;
    for (const site of failure.fault.sites) fault.sites.push(site);
    throw fault;
  }

  private add(target: number, callers: Callers, values: readonly Value[] | undefined): Actor {
    const actor: Actor = {
      id: this.actors.length,
      function: target,
      parent: this.running,
      children: [],
      fiber: new Fiber(this.start(target, callers, values)),
      state: "runnable",
      mailbox: [],
      received: 0,
    };
    this.running?.children.push(actor);
    this.actors.push(actor);
    this.nextRound.push(actor);
    return actor;
  }

  private advance(actor: Actor, value: Value | undefined, failure: unknown): Wait | undefined {
    this.running = actor;
    try {
      const pause = actor.fiber.resume(value, failure);
      if (pause instanceof Wait) return pause;
      actor.state = pause === BLOCKED ? "blocked" : "finished";
    } catch (error) {
      if (!(error instanceof Fault) || !actor.parent || ENDS_THE_RUN.has(error.kind)) throw error;
      this.fail(actor, actor.parent, error);
    }
    return undefined;
  }

  private async finishTurn(actor: Actor, first: Wait): Promise<void> {
    for (let wait: Wait | undefined = first; wait; ) {
      wait = await wait.promise.then(
        (value) => this.advance(actor, value, undefined),
        (failure) => this.advance(actor, undefined, failure),
      );
    }
  }

  private fail(actor: Actor, parent: Actor, fault: Fault): void {
    const report = new TypedValue(new Variant(WRAPPER_TAGS.Err, encode(fault.message)), FAILURE_REPORT);
    const failure = { actor, fault };
    this.failures.push(failure);
    this.unreceived.set(report, failure);
    const failed = [actor];
    for (const member of failed) {
      member.state = "failed";
      for (const child of member.children.splice(0)) failed.push(child);
    }
    this.send(parent.id, report);
  }

  /** Senders ran in order of id, so a stable sort by target leaves each mailbox sorted by sender. */
  private deliver(): void {
    const messages = this.inTransit;
    this.inTransit = [];
    if (this.log.keepsEveryEvent) messages.sort((one, other) => one.to - other.to);
    for (const { from, to, message } of messages) {
      this.log.add("MessageSend", { from, to, payload: message });
      const target = this.actors[to];
      if (!target || target.state === "failed" || target.state === "finished") continue;
      this.log.add("MessageReceive", { actor_id: to, payload: message });
      target.mailbox.push(message);
      if (target.state === "blocked") this.nextRound.push(target);
      target.state = "runnable";
    }
  }
}

/** An unknown part of either type holds no value that is looked at, so it fits anything. */
function fits(sent: Type, expected: Type): boolean {
  const compared = new Map<Type, Type>();
  const pairs = [[sent, expected] as const];
  for (const [one, other] of pairs) {
    if (one === other || one.kind === "unknown" || other.kind === "unknown" || compared.get(one) === other) continue;
    compared.set(one, other);
    const parts = partsOf(other);
    if (one.kind !== other.kind || isDeclared(one) || one.kind === "function") return false;
    for (const [index, part] of partsOf(one).entries()) pairs.push([part, parts[index] as Type]);
  }
  return true;
}

function passedOn({ actor, fault }: Failure, why: string): Fault {
  const remark = ` (in actor ${actor.id}, and ${why})`;
  return Object.assign(new Fault(fault.kind, fault.message + remark), { summary: fault.summary + remark });
}

function deadlock(): Fault {
  return new Fault("Deadlock", "deadlock: all actors blocked with no pending messages");
}

function tooManyRounds(): Fault {
  return new Fault("MaxRoundsExceeded", `max scheduler rounds exceeded (${MAX_ROUNDS})`);
}

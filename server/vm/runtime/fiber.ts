import type { Value } from "../values/value";

/** Holds the whole run until the promise settles. */
export class Wait {
  readonly promise: Promise<Value | undefined>;

  constructor(promise: Promise<Value | undefined>) {
    this.promise = promise;
  }
}

/** Yielded by a `receive` that finds no message. */
export const BLOCKED = Symbol("blocked");
const FINISHED = Symbol("finished");

/** One call of a function that was translated to a generator. It makes a call by yielding the callee's activation. */
export type Activation = Generator<Activation | Wait | typeof BLOCKED, Value, Value | undefined>;

/** A call stack on the heap: however deep it is, only its top frame is on JavaScript's stack. */
export class Fiber {
  result: Value = null;
  private readonly callers: Activation[] = [];
  private current: Activation;

  constructor(root: Activation) {
    this.current = root;
  }

  /** Goes on with the value that was waited for, or by throwing the failure, until the next pause. */
  resume(value?: Value, failure?: unknown): Wait | typeof BLOCKED | typeof FINISHED {
    let sent = value;
    let thrown = failure;
    for (;;) {
      let step: ReturnType<Activation["next"]> | undefined;
      try {
        step = thrown === undefined ? this.current.next(sent) : this.current.throw(thrown);
        thrown = undefined;
      } catch (error) {
        thrown = error;
      }
      if (step && !step.done) {
        if (step.value === BLOCKED || step.value instanceof Wait) return step.value;
        this.callers.push(this.current);
        this.current = step.value;
        continue;
      }
      sent = step?.value;
      const caller = this.callers.pop();
      if (!caller) break;
      this.current = caller;
    }
    if (thrown !== undefined) throw thrown;
    this.result = sent as Value;
    return FINISHED;
  }
}

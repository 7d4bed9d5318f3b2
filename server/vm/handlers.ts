import type { CapabilityName } from "../capabilities/capabilities";
import type { CapabilitySet } from "../capabilities/capability-set";
import type { Location } from "../language/location";
import type { ValueType } from "./value-type";
import type { TypedValue } from "./values/value";

/** What answers the calls that the gateway lets through. `spawn` and `send` are answered by the VM itself. */
export interface Handlers {
  /** The capabilities whose answer may be a promise. Functions that can reach one of them run slower. */
  readonly waiting: CapabilitySet;
  /**
   * The answer is a plain JavaScript value, which is checked against `site.result` (see `fromPlain`), or a `TypedValue`.
   * Whatever is thrown fails the call with its message.
   */
  handle(call: CapabilityCall): unknown;
}

/** A place in a program that passes the gateway. */
export interface CapabilitySite {
  readonly capability: CapabilityName;
  /** A `parameter` of the entry function is read before that starts, by its name. */
  readonly origin: "builtin" | "host" | "keyword" | "parameter";
  /** The name of the builtin (`fs_list`), the host function or the keyword (`emit`). */
  readonly name: string;
  /** As the gateway sees them: `fs_list` passes `(dir, "list")`. */
  readonly parameters: readonly ValueType[];
  readonly result: ValueType;
  /** For a host function, its declaration. */
  readonly location: Location;
}

export interface CapabilityCall {
  readonly site: CapabilitySite;
  /** For a host function, where it was called. */
  readonly location: Location;
  /** The id of the actor that makes it. That of `main` is 0. */
  readonly actor: number;
  readonly values: readonly TypedValue[];
  /** The same as plain JavaScript values (see `toPlain`), made on first use. */
  readonly arguments: readonly unknown[];
  /** Aborted when the run times out or is interrupted while it waits for this call. */
  readonly signal: AbortSignal;
}

export interface FailureDetails {
  /** The message without any value, such as a reply's body. A live run's terminal and a bundle get only this. */
  readonly summary?: string | undefined;
  /** The call was sent and no reply came, so it may have had its effect. */
  readonly isInDoubt?: boolean | undefined;
  /** How long the other side asks a retry to wait. */
  readonly retryAfterMs?: number | undefined;
}

/** For a handler that has more to say about a failure than its message. */
export class HandlerFailure extends Error {
  /**
   * `CapabilityDenied` is for the parts of a policy that only a handler can judge, such as where a path leads. A
   * `ReplayMismatch` keeps its message as it is. Both end the run even inside an actor.
   */
  readonly kind: "CapabilityFailed" | "TransientNetwork" | "CapabilityDenied" | "ReplayMismatch";
  readonly details: FailureDetails;

  constructor(kind: HandlerFailure["kind"], message: string, details: FailureDetails = {}) {
    super(message);
    this.kind = kind;
    this.details = details;
  }
}

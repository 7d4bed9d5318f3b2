import { HandlerFailure } from "../../vm/handlers";

/** For what only a handler can judge, such as where a path leads. It ends the run as a denial by the policy. */
export function refusal(reason: string): Error {
  return new HandlerFailure("CapabilityDenied", reason);
}

/** What a step's `retry_on` knows as `transient_network`. */
export function networkFailure(message: string): Error {
  return new HandlerFailure("TransientNetwork", message);
}

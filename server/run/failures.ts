// How a call fails, live or in a demo, and how a program that asks for it gets the failure as a value.

import type { Location } from "../language/location";
import { shorten, thrownMessage } from "../protocol/text";
import { toPlain } from "../vm/convert/plain";
import { type CapabilitySite, type FailureDetails, HandlerFailure } from "../vm/handlers";
import { type RunError, retryClassOf } from "../vm/run-error";
import type { ValueType } from "../vm/value-type";
import { TypedValue } from "../vm/values/value";

const MAX_DETAIL_LENGTH = 400;
const LONGEST_RETRY_AFTER_MS = 60_000;

export interface FailureOptions extends Omit<FailureDetails, "summary"> {
  /** The part of the message that may hold a value, such as the start of a reply. */
  readonly detail?: string | undefined;
  /** Whether a step's `retry_on` knows it as `transient_network`. */
  readonly isTransient?: boolean;
}

/** `summary` must hold no value of the program's, as it is shown where values are not. */
export function failure(summary: string, { detail, isTransient, ...facts }: FailureOptions = {}): HandlerFailure {
  const message = detail ? `${summary}: ${shorten(detail, MAX_DETAIL_LENGTH)}` : summary;
  return new HandlerFailure(isTransient ? "TransientNetwork" : "CapabilityFailed", message, { summary, ...facts });
}

/** For what only a handler can judge, such as where a path leads. It ends the run as a denial by the policy. */
export function refusal(reason: string): HandlerFailure {
  return new HandlerFailure("CapabilityDenied", reason, { summary: reason });
}

/** The same failure, of a call whose effect may have happened all the same. */
export function inDoubt(error: unknown): unknown {
  if (!(error instanceof HandlerFailure)) return error;
  return new HandlerFailure(error.kind, error.message, { ...error.details, isInDoubt: true });
}

export interface HttpReply {
  readonly status: number;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
}

export function statusFailure(host: string, { status, headers, body }: HttpReply): HandlerFailure {
  const waitMs = waitAskedBy(headers["retry-after"]);
  const advice = waitMs === undefined ? "" : `; retry after ${Math.ceil(waitMs / 1000)} s`;
  return failure(`${host} answered with status ${status}${status === 429 ? " (rate limited)" : ""}${advice}`, {
    detail: body.trim(),
    isTransient: status === 408 || status === 429 || status >= 500,
    retryAfterMs: waitMs === undefined ? undefined : Math.min(waitMs, LONGEST_RETRY_AFTER_MS),
  });
}

/** `Retry-After` is a number of seconds or an HTTP date, which starts with the day's name and is always in GMT. */
function waitAskedBy(header = ""): number | undefined {
  if (/^\d+(\.\d+)?$/.test(header)) return Number(header) * 1000;
  const date = /^[A-Z][a-z]{2}/.test(header) ? Date.parse(header.replace(/( GMT)?$/, " GMT")) : Number.NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - Date.now());
}

/** Whether the call returns `Result<T, String>`, and so gets a failure as its `Err`. */
export function catchesFailures({ origin, result }: CapabilitySite): boolean {
  return origin !== "parameter" && result.kind === "result" && result.error.kind === "string";
}

/** Whether the call is a `net_send`, for which no status is a failure. */
export function takesWholeReply({ origin, name }: CapabilitySite): boolean {
  return origin === "builtin" && name === "net_send";
}

/** What the call gives when it succeeds. */
export function successTypeOf(site: CapabilitySite): ValueType {
  return site.result.kind === "result" && catchesFailures(site) ? site.result.ok : site.result;
}

/** Whether a plain value is written as a whole Result, and not as what its `Ok` would hold. */
export function isResultForm(plain: unknown): plain is { readonly Ok: unknown } | { readonly Err: unknown } {
  const [key, second] = typeof plain === "object" && plain !== null ? Object.keys(plain) : [];
  return (key === "Ok" || key === "Err") && second === undefined;
}

/** The `Ok` of an answer, which is a plain value or a `TypedValue`. */
export function okOf(answer: unknown): { readonly Ok: unknown } {
  return { Ok: answer instanceof TypedValue ? toPlain(answer) : answer };
}

/** The `Err` for a failure, as a plain value. A denial is thrown on, since it always ends the run. */
export function errOf(error: unknown): { readonly Err: string } {
  if (error instanceof HandlerFailure && error.kind !== "CapabilityFailed" && error.kind !== "TransientNetwork") {
    throw error;
  }
  return { Err: thrownMessage(error) };
}

/** An error that the run finds once a program has ended, so that it has no stack. */
export function errorAt(
  location: Location,
  { kind, message, summary }: Pick<RunError, "kind" | "message" | "summary">,
): RunError {
  return { kind, message, summary, location, stack: [], retryClass: retryClassOf(kind), denial: undefined };
}

// A program's request: its headers, its service's credentials, and redirects as the Fetch standard follows them.

import { HTTP_METHODS, parseUrl } from "../../../capabilities/net-policy";
import { DEFAULT_NET_POLICY, type Policy } from "../../../capabilities/policy";
import { judgeTarget } from "../../../capabilities/verdict";
import { HandlerFailure } from "../../../vm/handlers";
import { failure, type HttpReply, inDoubt, refusal, statusFailure } from "../../failures";
import { parsedJson } from "../../json-text";
import type { Connections } from "./connections";
import { exchange } from "./exchange";
import { headerProblem, type Services } from "./services";

const MAX_REDIRECTS = 20;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const BODY_HEADERS = ["content-type", "content-encoding", "content-language", "content-location", "idempotency-key"];
const ORIGIN_HEADERS = ["authorization", "cookie"];
/** Many servers take the method from one of these. */
const METHOD_HEADERS = ["x-http-method", "x-http-method-override", "x-method-override"];

export interface Fetch {
  readonly url: string;
  /** In upper case. */
  readonly method: string;
  readonly body: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly idempotencyKey: string | undefined;
  /** Whether every status is a result, as for `net_send`. */
  readonly takesAnyStatus: boolean;
  readonly signal: AbortSignal;
  readonly onReply?: ((origin: string) => void) | undefined;
}

export interface Network {
  readonly policy: Policy;
  readonly services: Services;
  readonly connections: Connections;
}

interface Hop {
  readonly url: URL;
  readonly method: string;
  readonly body: string;
  readonly headers: Readonly<Record<string, string>>;
  /** False once a redirect has led to another origin, even if a later one leads back. */
  readonly isAtFirstOrigin: boolean;
}

/** The policy and the address check apply to every hop. */
export async function fetchReply(network: Network, request: Fetch): Promise<HttpReply> {
  const first = firstHop(request);
  let hop = first;
  for (let redirects = 0; ; redirects += 1) {
    try {
      const reply = await sendHop(network, hop, request.signal);
      request.onReply?.(hop.url.origin);
      const next = (network.policy.net ?? DEFAULT_NET_POLICY).allowRedirects ? redirected(hop, reply) : undefined;
      const { host } = hop.url;
      if (next && next.body !== "" && !next.isAtFirstOrigin) {
        if (request.takesAnyStatus) return reply;
        throw failure(`${host} redirects to ${next.url.origin}, and a body is not sent again to another origin`);
      }
      if (!next && reply.status >= 400 && !request.takesAnyStatus) throw statusFailure(host, reply);
      if (!next) return reply;
      if (redirects === MAX_REDIRECTS) throw failure(`more than ${MAX_REDIRECTS} redirects, the last from ${host}`);
      hop = next;
    } catch (error) {
      const isDenial = redirects > 0 && error instanceof HandlerFailure && error.kind === "CapabilityDenied";
      const explained = isDenial ? refusal(`after a redirect, ${error.message}`) : error;
      // A server that sends a client on with a GET has done what it was asked.
      throw hop.method === first.method ? explained : inDoubt(explained);
    }
  }
}

function firstHop({ url, method, body, headers: given, idempotencyKey }: Fetch): Hop {
  if (!HTTP_METHODS.includes(method)) {
    throw failure(`the method is none of ${HTTP_METHODS.join(", ")}`, { detail: method });
  }
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(given)) {
    const problem = headerProblem(name, value);
    if (problem) throw failure(`a header ${problem}`, { detail: name });
    headers[name.toLowerCase()] = value;
  }
  if (body !== "")
    headers["content-type"] ??= parsedJson(body) !== undefined ? "application/json" : "text/plain; charset=utf-8";
  if (idempotencyKey && (method === "POST" || method === "PATCH")) headers["idempotency-key"] ??= idempotencyKey;
  return { url: webUrl(url), method, body, headers, isAtFirstOrigin: true };
}

async function sendHop({ policy, services, connections }: Network, hop: Hop, signal: AbortSignal): Promise<HttpReply> {
  const { url, method, body, headers } = hop;
  requireAllowed(policy, "url", url.href);
  requireAllowed(policy, "method", method);
  for (const name of METHOD_HEADERS) if (name in headers) requireAllowed(policy, "method", headers[name] as string);

  const { timeoutMs, maxResponseBytes } = policy.net ?? DEFAULT_NET_POLICY;
  const service = hop.isAtFirstOrigin ? services.byOrigin.get(url.origin) : undefined;
  const reply = await exchange(connections, {
    url,
    method,
    body,
    signal,
    headers: service ? Object.assign({}, headers, service.headers) : headers,
    reach: service?.reach ?? "public",
    timeout: { value: timeoutMs, name: "`net_policy.timeout_ms`" },
    maxBytes: { value: maxResponseBytes, name: "`net_policy.max_response_bytes`" },
  });
  const leaked = services.credentials.find(({ pattern }) =>
    [reply.body, ...Object.entries(reply.headers).flat()].some((text) => pattern.test(text)),
  );
  if (!leaked) return reply;
  const summary = `the reply from ${url.host}, of status ${reply.status}, holds the credential for ${leaked.origin}, so it was dropped`;
  throw failure(summary, { isInDoubt: reply.status < 400 });
}

function requireAllowed(policy: Policy, part: "url" | "method", text: string): void {
  const verdict = judgeTarget(policy, part, { text, isWhole: true });
  if (verdict.kind === "denied") throw refusal(verdict.reason);
}

function redirected(hop: Hop, { status, headers: { location } }: HttpReply): Hop | undefined {
  if (!REDIRECT_STATUSES.includes(status) || location === undefined) return undefined;
  // A header's bytes arrive one to a character, and browsers read this one as UTF-8.
  const url = webUrl(Buffer.from(location, "latin1").toString(), hop.url);
  const isAtFirstOrigin = hop.isAtFirstOrigin && url.origin === hop.url.origin;
  const becomesGet = status === 303 ? hop.method !== "HEAD" : status < 303 && hop.method === "POST";
  const dropped = [...(becomesGet ? BODY_HEADERS : []), ...(isAtFirstOrigin ? [] : ORIGIN_HEADERS)];
  const headers = Object.fromEntries(Object.entries(hop.headers).filter(([name]) => !dropped.includes(name)));
  return { ...hop, url, headers, isAtFirstOrigin, ...(becomesGet && { method: "GET", body: "" }) };
}

function webUrl(text: string, redirectedFrom?: URL): URL {
  const url = parseUrl(text, redirectedFrom);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  const subject = redirectedFrom ? `the redirect from ${redirectedFrom.host}` : "the address";
  throw failure(`${subject} is not an http or https URL`, { detail: text, isInDoubt: redirectedFrom !== undefined });
}

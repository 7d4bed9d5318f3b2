import { lookup } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { domainRefusal, HTTP_METHODS, methodRefusal } from "../../../capabilities/net-policy";
import type { NetPolicy } from "../../../capabilities/policy";
import { decodeData } from "../../../host/decode-text";
import { networkFailure, refusal } from "../failures";
import { specialRangeOf } from "./addresses";
import { describeStatus, exchange, type HttpResponse } from "./exchange";

const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

interface Fetch {
  readonly url: string;
  readonly method: string;
  readonly body: string;
}

interface FetchOptions {
  readonly policy: NetPolicy;
  readonly signal: AbortSignal;
  /** Ports of loopback servers that may be reached. Only code can set this: no policy and no flag does. */
  readonly loopbackPorts?: readonly number[] | undefined;
}

/** The body of the reply. The policy and the address check apply to every hop. */
export async function fetchText(first: Fetch, options: FetchOptions): Promise<string> {
  let hop = { ...first, method: first.method.toUpperCase() };
  if (!HTTP_METHODS.includes(hop.method)) {
    throw new Error(`\`${first.method}\` is not an HTTP method; use one of ${HTTP_METHODS.join(", ")}`);
  }
  for (let redirects = 0; ; redirects += 1) {
    const response = await fetchHop(hop, options, redirects > 0);
    const { host } = new URL(hop.url);
    const next = options.policy.allowRedirects ? redirected(hop, response) : undefined;
    if (next && redirects === MAX_REDIRECTS)
      throw new Error(`more than ${MAX_REDIRECTS} redirects, the last from ${host}`);
    if (response.status >= 400) throw networkFailure(`${host} answered with ${describeStatus(response)}`);
    if (!next) return decodeData(response.body, `the reply from ${host}`);
    hop = next;
  }
}

function fetchHop(
  { url: text, method, body }: Fetch,
  options: FetchOptions,
  isRedirect: boolean,
): Promise<HttpResponse> {
  const { policy, signal, loopbackPorts = [] } = options;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const context = isRedirect ? "after a redirect, " : "";
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new Error(`${context}\`${text}\` is not an http or https URL`);
  }
  const forbidden = domainRefusal(policy, text) ?? methodRefusal(policy, method);
  if (forbidden) throw refusal(context + forbidden);

  const refuseAddress = (address: string): Error | undefined => {
    const range = specialRangeOf(address);
    if (range === undefined || (range === "loopback" && loopbackPorts.includes(Number(url.port)))) return undefined;
    const reason = `\`${url.hostname}\` is not a public address (${address}: ${range}), and no policy can allow that`;
    return refusal(context + reason);
  };
  // Node connects to a literal without a look-up.
  const literal = url.hostname.replace(/^\[|\]$/g, "");
  const literalRefusal = isIP(literal) ? refuseAddress(literal) : undefined;
  if (literalRefusal) throw literalRefusal;

  return exchange({
    url,
    method,
    body,
    signal,
    headers: {},
    timeout: { value: policy.timeoutMs, name: "`net_policy.timeout_ms`" },
    maxBytes: { value: policy.maxResponseBytes, name: "`net_policy.max_response_bytes`" },
    lookup: guardedLookup(refuseAddress),
  });
}

/** The socket connects to the very answers that were checked, so a name cannot change in between. */
function guardedLookup(refuseAddress: (address: string) => Error | undefined): LookupFunction {
  return (hostname, options, done) =>
    lookup(hostname, { ...options, all: true }, (error, answers) => {
      const failure = error ?? answers.map(({ address }) => refuseAddress(address)).find(Boolean);
      if (failure) done(failure, []);
      else if (options.all || !answers[0]) done(null, answers);
      else done(null, answers[0].address, answers[0].family);
    });
}

function redirected(hop: Fetch, { status, headers: { location } }: HttpResponse): Fetch | undefined {
  if (!REDIRECT_STATUSES.includes(status) || location === undefined) return undefined;
  const url = URL.canParse(location, hop.url) ? new URL(location, hop.url).href : location;
  if (status >= 307) return { ...hop, url };
  return { url, method: hop.method === "HEAD" ? "HEAD" : "GET", body: "" };
}

import { type IncomingHttpHeaders, type IncomingMessage, request as requestHttp } from "node:http";
import { request as requestHttps } from "node:https";
import type { LookupFunction } from "node:net";
import { errorCode, systemReason } from "../../../host/system-error";
import { withDeadline } from "../deadline";
import { networkFailure } from "../failures";

interface HttpRequest {
  readonly url: URL;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
  readonly timeout: Limit;
  readonly maxBytes: Limit;
  readonly lookup?: LookupFunction;
  readonly signal: AbortSignal;
}

interface Limit {
  readonly value: number;
  /** Where it comes from, for the message. */
  readonly name: string;
}

export interface HttpResponse {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

/** One request on a connection of its own, and its whole response. No redirect is followed and no proxy is used. */
export function exchange(request: HttpRequest): Promise<HttpResponse> {
  const { url, timeout } = request;
  const late = (): Error => networkFailure(`${url.host} did not answer within ${timeout.value} ms (${timeout.name})`);
  return withDeadline(timeout.value, request.signal, late, async (signal) => {
    try {
      const response = await send(request, signal);
      return { status: response.statusCode ?? 0, headers: response.headers, body: await readBody(response, request) };
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      if (errorCode(error) === "ENOTFOUND") throw new Error(`the host ${url.hostname} was not found`);
      const reason =
        errorCode(error) === "ECONNRESET"
          ? "the connection closed before the reply ended"
          : systemReason(firstOf(error));
      throw networkFailure(`the request to ${url.host} failed: ${reason}`);
    }
  });
}

/** Such as "status 429; retry after 20 s". */
export function describeStatus({ status, headers }: HttpResponse): string {
  const wait = headers["retry-after"];
  const advice = wait === undefined ? "" : `; retry after ${/^\d+$/.test(wait) ? `${wait} s` : wait}`;
  return `status ${status}${status === 429 ? " (rate limited)" : ""}${advice}`;
}

function send({ url, method, headers, body, lookup }: HttpRequest, signal: AbortSignal): Promise<IncomingMessage> {
  // Node frames the body of a GET or a DELETE only when told its length. Unframed, it would read as a second request.
  const length = body === "" ? {} : { "content-length": Buffer.byteLength(body) };
  const options = {
    method,
    headers: { "user-agent": "boruna-ax", ...headers, ...length },
    lookup,
    signal,
    agent: false,
  };
  return new Promise((resolve, reject) => {
    const outgoing = (url.protocol === "https:" ? requestHttps : requestHttp)(url, options, resolve);
    // Node would drop such a connection with neither a response nor an error.
    outgoing.on("upgrade", (_, socket) => {
      socket.destroy();
      reject(new Error(`${url.host} switched to another protocol than HTTP`));
    });
    outgoing.on("error", reject).end(body);
  });
}

async function readBody(response: IncomingMessage, { url, maxBytes }: HttpRequest): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    size += chunk.length;
    if (size > maxBytes.value) {
      throw new Error(`the reply from ${url.host} is larger than ${maxBytes.value} bytes (${maxBytes.name})`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A name with several addresses fails with one error for each. */
function firstOf(error: unknown): unknown {
  return error instanceof AggregateError ? error.errors[0] : error;
}

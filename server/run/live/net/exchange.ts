// One HTTP request and its whole response, for programs and for model providers. No redirect is followed here.
import { promisify } from "node:util";
import { brotliDecompress, gunzip, inflate, inflateRaw } from "node:zlib";
import type { Dispatcher } from "undici";
import { errorCode, systemReason } from "../../../host/system-error";
import { HandlerFailure } from "../../../vm/handlers";
import { deadline } from "../../../vm/runtime/watchdog";
import { failure, type HttpReply, inDoubt } from "../../failures";
import type { Reach } from "./addresses";
import type { Connections } from "./connections";

export interface HttpRequest {
  readonly url: URL;
  readonly method: string;
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string;
  readonly reach: Reach;
  readonly timeout: Limit;
  readonly maxBytes: Limit;
  readonly signal: AbortSignal;
}

export interface Limit {
  readonly value: number;
  /** Where it comes from, for the message. */
  readonly name: string;
}

type RawReply = Omit<HttpReply, "body"> & { readonly bytes: Buffer };

const USUAL_HEADERS = { "user-agent": "boruna-ax", "accept-encoding": "gzip, deflate, br" };
const MAX_ENCODINGS = 5;
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A failure after the request has left is in doubt: the server may have acted on it. */
export async function exchange(connections: Connections, request: HttpRequest): Promise<HttpReply> {
  const raw = await send(connections, request);
  const { status, headers } = raw;
  try {
    const bytes = headers["content-encoding"] && raw.bytes.length > 0 ? await decompress(raw, request) : raw.bytes;
    return { status, headers, body: textOf({ status, headers, bytes }, request.url) };
  } catch (error) {
    throw inDoubt(error);
  }
}

/** Uses undici's handler interface, which needs no stream and tells when the request leaves. */
function send(connections: Connections, request: HttpRequest): Promise<RawReply> {
  const { url, method, body, timeout, maxBytes } = request;
  return new Promise((resolve, reject) => {
    let sent: Dispatcher.DispatchController | undefined;
    let failed: Error | undefined;
    let status = 0;
    let size = 0;
    const headers: Record<string, string> = Object.create(null);
    const chunks: Buffer[] = [];

    const fail = (error: unknown): void => {
      if (failed) return;
      failed = new Error("the request was given up");
      cancelDeadline();
      reject(sent ? inDoubt(error) : error);
      sent?.abort(failed);
    };
    const late = (): Error =>
      failure(`${url.host} did not answer within ${timeout.value} ms (${timeout.name})`, { isTransient: true });
    const cancelDeadline = deadline(timeout.value, request.signal, late, fail);

    const handler: Dispatcher.DispatchHandler = {
      onRequestStart(controller) {
        if (failed) controller.abort(failed);
        else sent = controller;
      },
      onResponseStart(_, code, received) {
        // Early hints and the like come before the real response.
        if (code < 200) return;
        status = code;
        for (const name in received) {
          const value = received[name] ?? "";
          headers[name] = typeof value === "string" ? value : value.join(", ");
        }
      },
      onResponseData(_, chunk) {
        size += chunk.length;
        if (size > maxBytes.value) fail(tooLarge(request));
        else chunks.push(chunk);
      },
      onResponseEnd() {
        cancelDeadline();
        resolve({ status, headers, bytes: chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks) });
      },
      onResponseError: (_, error) => fail(connectionFailure(url, error)),
    };
    const dispatch = (dispatcher: Dispatcher): void => {
      if (failed) return;
      const path = url.pathname + url.search;
      const all = Object.assign(basicAuthorization(url), USUAL_HEADERS, request.headers);
      dispatcher.dispatch({ origin: url.origin, path, method, body: body || null, headers: all }, handler);
    };
    Promise.resolve(connections.to(url, request.reach)).then(dispatch).catch(fail);
  });
}

function basicAuthorization({ username, password }: URL): Record<string, string> {
  if (username === "" && password === "") return {};
  const bytes = `${username}:${password}`.replace(/%([\da-f]{2})/gi, (_, hex) =>
    String.fromCharCode(Number(`0x${hex}`)),
  );
  return { authorization: `Basic ${btoa(bytes)}` };
}

function connectionFailure(url: URL, error: Error): Error {
  if (error instanceof HandlerFailure) return error;
  // A name with several addresses fails with one error for each.
  const cause: Error = error instanceof AggregateError ? error.errors[0] : error;
  const isCut = errorCode(cause) === "ECONNRESET" || cause.message === "other side closed";
  const reason = isCut ? "the connection closed before the reply ended" : systemReason(cause);
  const summary =
    errorCode(cause) === "ENOTFOUND"
      ? `the host ${url.hostname} was not found`
      : `the request to ${url.host} failed: ${reason}`;
  return failure(summary, { isTransient: true });
}

function tooLarge({ url, maxBytes }: HttpRequest): Error {
  return failure(`the reply from ${url.host} is larger than ${maxBytes.value} bytes (${maxBytes.name})`);
}

async function decompress({ headers, bytes }: RawReply, request: HttpRequest): Promise<Buffer> {
  const encodings = (headers["content-encoding"] ?? "").toLowerCase().split(/\s*,\s*/);
  const unreadable = (why: string): Error =>
    failure(`the reply from ${request.url.host} ${why}`, { detail: headers["content-encoding"] });
  if (encodings.length > MAX_ENCODINGS) throw unreadable("is compressed too many times");
  let data = bytes;
  for (const encoding of encodings.reverse()) {
    const undo = decompressorFor(encoding, data);
    if (/zstd|compress/.test(encoding)) throw unreadable("has an encoding other than gzip, deflate and br");
    // Some servers put a charset or `none` there, which browsers pass over.
    if (!undo) continue;
    // zlib takes no limit below 1 or above the size of a buffer.
    const maxOutputLength = Math.min(request.maxBytes.value + 1, 2 ** 31);
    data = await promisify(undo)(data, { maxOutputLength }).catch((error: unknown) => {
      throw errorCode(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge(request) : unreadable("cannot be decompressed");
    });
  }
  if (data.length > request.maxBytes.value) throw tooLarge(request);
  return data;
}

type Decompressor = (data: Buffer, options: object, done: (error: Error | null, result: Buffer) => void) => void;

function decompressorFor(encoding: string, data: Buffer): Decompressor | undefined {
  if (encoding === "gzip" || encoding === "x-gzip") return gunzip;
  // Some servers leave out the zlib header that `deflate` should have, and browsers accept both.
  if (encoding === "deflate") return ((data[0] ?? 0) & 0x0f) === 8 ? inflate : inflateRaw;
  return encoding === "br" ? brotliDecompress : undefined;
}

function textOf({ status, headers, bytes }: RawReply, url: URL): string {
  const decoder = decoderFor(/;\s*charset=["']?([^\s"';,]+)/i.exec(headers["content-type"] ?? "")?.[1]);
  try {
    if (decoder === UTF8) return UTF8.decode(bytes);
    // Unless it streams, Node 20 reads windows-1252 as Latin-1, and loses `€` and the curly quotes.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    // The status says more than the bad bytes of an error page do.
    if (status >= 300) return bytes.toString();
    throw failure(`the reply from ${url.host} is not text in ${decoder.encoding}`);
  }
}

/** A name that no standard knows, such as `utf8mb4` or `binary`, counts as none. */
function decoderFor(charset: string | undefined): typeof UTF8 {
  try {
    const decoder = charset === undefined ? UTF8 : new TextDecoder(charset, { fatal: true });
    return decoder.encoding === UTF8.encoding ? UTF8 : decoder;
  } catch {
    return UTF8;
  }
}

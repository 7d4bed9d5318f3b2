import { decodeData } from "../../../host/decode-text";
import { valueAt } from "../../json-text";
import { describeStatus, exchange } from "../net/exchange";
import { CHAT_FORMATS } from "./chat-formats";
import type { HttpProvider, Question } from "./providers";

const MAX_REPLY_BYTES = 64 * 1024 * 1024;

/** What some of the stop reasons mean that are no normal end. */
const UNFINISHED: ReadonlyMap<unknown, string> = new Map([
  ...["length", "max_tokens"].map((reason) => [reason, "was cut off; raise `max_tokens` for this provider"] as const),
  ["model_context_window_exceeded", "was cut off at the model's context window"],
  ["content_filter", "was stopped by the provider's content filter"],
  ["refusal", "is a refusal"],
  ...["pause_turn", "unfinished"].map((reason) => [reason, "was cut off before the model had finished"] as const),
]);

/** No redirect is followed, so the key goes to the configured server alone. */
export async function askServer(provider: HttpProvider, key: string | undefined, question: Question): Promise<string> {
  const format = CHAT_FORMATS[provider.kind];
  const url = new URL(provider.baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, "") + format.path;
  const messages = [{ role: "user", content: question.prompt }];
  const response = await exchange({
    url,
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json", ...format.headers(key, provider) },
    body: JSON.stringify({ model: question.model, messages, ...format.fields(provider) }),
    timeout: { value: provider.timeoutMs, name: "the provider's `timeout_ms`" },
    maxBytes: { value: MAX_REPLY_BYTES, name: "the limit for a model's reply" },
    signal: question.signal,
  });
  const body = decodeData(response.body, `the reply, of ${describeStatus(response)},`);
  const reply = parsed(body);
  const error = valueAt(reply, "error", "message") ?? valueAt(reply, "error");
  if (response.status >= 300 || typeof error === "string") {
    const detail = typeof error === "string" ? error : body.trim();
    throw new Error(`${url.host} answered with ${describeStatus(response)}${detail && `: ${detail}`}`);
  }
  if (reply === undefined) throw new Error(`the reply from ${url.host} is not JSON`);

  const { text, stopReason, refusal } = format.read(reply);
  if (typeof refusal === "string" && refusal !== "") throw new Error(`the model refused: ${refusal}`);
  if (typeof text !== "string" && text !== null) {
    throw new Error(`the reply from ${url.host} has no text where a provider of kind \`${provider.kind}\` puts it`);
  }
  if (format.normalEnds.includes(stopReason)) return text ?? "";
  const reason = typeof stopReason === "string" ? `ended with \`${stopReason}\`` : "does not say how it ended";
  throw new Error(`the reply ${UNFINISHED.get(stopReason) ?? `${reason}, so it may not be whole`}`);
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

import { HandlerFailure } from "../../../vm/handlers";
import { failure, statusFailure } from "../../failures";
import { parsedJson, valueAt } from "../../json-text";
import type { Connections } from "../net/connections";
import { exchange } from "../net/exchange";
import * as sdk from "./ai-sdk";
import type { HttpProvider, ModelReply, ModelRequest } from "./providers";

const MAX_REPLY_BYTES = { value: 64 * 1024 * 1024, name: "the limit for a model's reply" };

/** The stop reasons after which the text is whole. Together says `eos`, and Hugging Face's server `eos_token`. */
const NORMAL_ENDS = ["stop", "end_turn", "stop_sequence", "eos", "eos_token"];

/** What some of the others mean. */
const EARLY_ENDS: ReadonlyMap<unknown, string> = new Map([
  ...["length", "max_tokens"].map((reason) => [reason, "was cut off; raise `max_tokens` for this provider"] as const),
  ["model_context_window_exceeded", "was cut off at the model's context window"],
  ...["content_filter", "content_filtered", "guardrail_intervened"].map(
    (reason) => [reason, "was stopped by the provider's content filter"] as const,
  ),
  ["refusal", "is a refusal"],
]);

/** Posts JSON, and gives the body of a successful reply. */
type Post = (url: string, headers: Record<string, string>, body: string) => Promise<string>;

/** No redirect is followed, so a key goes to the configured server alone. */
export function askServer(
  connections: Connections,
  provider: HttpProvider,
  question: ModelRequest,
): Promise<ModelReply> {
  const post: Post = async (address, headers, body) => {
    const url = new URL(address);
    url.search ||= new URL(provider.baseUrl).search;
    const timeout = { value: provider.timeoutMs, name: "the provider's `timeout_ms`" };
    const request = { url, method: "POST", headers, body, timeout, maxBytes: MAX_REPLY_BYTES, signal: question.signal };
    const reply = await exchange(connections, { ...request, reach: "any" });
    const json = parsedJson(reply.body);
    const error = valueAt(json, "error", "message") ?? valueAt(json, "error");
    // A key is hidden before the text is shortened, lest half of one be left.
    const complaint = question.hideKeys(typeof error === "string" ? error : reply.body);
    if (reply.status >= 300) throw statusFailure(url.host, { ...reply, body: complaint });
    if (typeof error === "string") throw failure(`${url.host} answered with an error`, { detail: complaint });
    if (json === undefined) throw failure(`the reply from ${url.host} is not JSON`, { detail: complaint });
    return reply.body;
  };
  const base = provider.baseUrl.replace(/\/*(\?.*)?$/, "");
  return (provider.kind === "ollama" ? askOllama : askThroughSdk)(post, base, provider, question);
}

/** The AI SDK has no provider for Ollama's own API, which alone can be told not to cut a long prompt. */
async function askOllama(
  post: Post,
  base: string,
  provider: HttpProvider,
  question: ModelRequest,
): Promise<ModelReply> {
  const { key, temperature, maxTokens } = provider;
  const request = {
    model: question.model,
    messages: [{ role: "user", content: question.prompt }],
    format: question.output?.schema,
    stream: false,
    truncate: false,
    shift: false,
    options: { temperature, num_predict: maxTokens },
  };
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  const reply = parsedJson(await post(`${base}/api/chat`, headers, JSON.stringify(request)));
  const text = valueAt(reply, "message", "content");
  if (typeof text !== "string") throw notAReply(provider);
  const tokens = tokensOf(valueAt(reply, "prompt_eval_count"), valueAt(reply, "eval_count"));
  return {
    text,
    tokens,
    problem: endProblem(valueAt(reply, "done") === true ? valueAt(reply, "done_reason") : undefined),
  };
}

async function askThroughSdk(
  post: Post,
  base: string,
  provider: HttpProvider,
  question: ModelRequest,
): Promise<ModelReply> {
  const { output } = question;
  let body = "";
  const fetch: typeof globalThis.fetch = async (url, init) => {
    body = await post(String(url), Object.fromEntries(new Headers(init?.headers)), String(init?.body));
    return new Response(body);
  };
  const model = sdkModel(provider, base, question.model, fetch);
  const generated = model.doGenerate({
    prompt: [{ role: "user", content: [{ type: "text", text: question.prompt }] }],
    maxOutputTokens: provider.maxTokens,
    temperature: provider.temperature,
    responseFormat: output && { type: "json", schema: output.schema },
    providerOptions: { openaiCompatible: { strictJsonSchema: output?.isStrict } },
  });
  const { content, finishReason, usage } = await Promise.resolve(generated).catch((error: unknown) => {
    if (error instanceof HandlerFailure || question.signal.aborted) throw error;
    throw notAReply(provider, question.hideKeys(body || String(error)));
  });

  const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
  const tokens = tokensOf(usage.inputTokens.total, usage.outputTokens.total);
  // Some models give JSON only as the input of a tool that the library makes up for it.
  if (finishReason.raw === "tool_use" && finishReason.unified === "stop") {
    return { text: body, pointer: toolInputPointer(parsedJson(body)), tokens };
  }
  // The library's own word will not do: it calls a paused turn a normal end.
  const isRefusal = finishReason.raw === "stop" && finishReason.unified !== "stop";
  return { text, tokens, problem: endProblem(isRefusal ? "refusal" : finishReason.raw) };
}

function sdkModel(provider: HttpProvider, base: string, model: string, fetch: typeof globalThis.fetch) {
  const { kind, key: apiKey, aws } = provider;
  if (kind === "anthropic") return sdk.createAnthropic({ baseURL: `${base}/v1`, apiKey, fetch })(model);
  // Without an empty key, the library would take one from the environment in place of the signature.
  if (kind === "bedrock") return sdk.createAmazonBedrock({ ...aws, baseURL: base, apiKey: apiKey ?? "", fetch })(model);
  return sdk.createOpenAICompatible({
    name: "boruna",
    baseURL: base,
    apiKey,
    fetch,
    supportsStructuredOutputs: true,
    // OpenAI's reasoning models refuse the older `max_tokens`, which is all that many other servers know.
    transformRequestBody: ({ max_tokens, ...rest }) => ({
      ...rest,
      [kind === "openai" ? "max_completion_tokens" : "max_tokens"]: max_tokens,
    }),
  })(model);
}

/** The input is read from the body itself, as the library's copy has rounded large Ints. */
function toolInputPointer(reply: unknown): string {
  const place = valueAt(reply, "output") === undefined ? ["content"] : ["output", "message", "content"];
  const parts = valueAt(reply, ...place) as unknown[];
  const index = parts.findIndex((part) => valueAt(part, "input") ?? valueAt(part, "toolUse"));
  return `/${place.join("/")}/${index}${valueAt(parts[index], "toolUse") ? "/toolUse" : ""}/input`;
}

function endProblem(reason: unknown): string | undefined {
  if (typeof reason !== "string") return "does not say how it ended, so it may not be whole";
  if (NORMAL_ENDS.includes(reason)) return undefined;
  return EARLY_ENDS.get(reason) ?? `ended with \`${/^\w{1,40}$/.test(reason) ? reason : "…"}\`, so it may not be whole`;
}

/** A reply is never free, so a count of zero is no count. */
function tokensOf(...counts: unknown[]): number | undefined {
  const sum = counts.reduce<number>((total, count) => total + (typeof count === "number" && count > 0 ? count : 0), 0);
  return Math.ceil(sum) || undefined;
}

function notAReply({ kind }: HttpProvider, detail?: string): Error {
  return failure(`the reply does not have the form that a provider of kind \`${kind}\` gives`, { detail });
}

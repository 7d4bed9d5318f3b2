import { valueAt } from "../../json-text";

export type ServerKind = "openai" | "openai_compat" | "anthropic" | "ollama";

/** How one kind of provider is asked, and where its reply has the text. */
interface ChatFormat {
  readonly defaultBase: string | undefined;
  readonly path: string;
  readonly needsKey: boolean;
  /** The stop reasons after which the text is the whole answer. */
  readonly normalEnds: readonly unknown[];
  headers(key: string | undefined, settings: Settings): Record<string, string>;
  /** The request's fields besides `model` and `messages`. */
  fields(settings: Settings): Record<string, unknown>;
  read(reply: unknown): ChatReply;
}

interface Settings {
  readonly temperature?: number;
  readonly maxTokens?: number;
}

interface ChatReply {
  readonly text: unknown;
  readonly stopReason: unknown;
  readonly refusal?: unknown;
}

const OPENAI_COMPATIBLE: ChatFormat = {
  defaultBase: undefined,
  path: "/chat/completions",
  needsKey: false,
  // Together says `eos`, and Hugging Face's server the last two.
  normalEnds: ["stop", "eos", "eos_token", "stop_sequence"],
  headers: bearer,
  fields: ({ temperature, maxTokens }) => ({ temperature, max_tokens: maxTokens }),
  read: (reply) => ({
    text: valueAt(reply, "choices", 0, "message", "content"),
    refusal: valueAt(reply, "choices", 0, "message", "refusal"),
    stopReason: valueAt(reply, "choices", 0, "finish_reason"),
  }),
};

export const CHAT_FORMATS: Readonly<Record<ServerKind, ChatFormat>> = {
  openai_compat: OPENAI_COMPATIBLE,
  openai: {
    ...OPENAI_COMPATIBLE,
    defaultBase: "https://api.openai.com/v1",
    needsKey: true,
    // OpenAI's reasoning models refuse the older `max_tokens`.
    fields: ({ temperature, maxTokens }) => ({ temperature, max_completion_tokens: maxTokens }),
  },
  anthropic: {
    defaultBase: "https://api.anthropic.com",
    path: "/v1/messages",
    normalEnds: ["end_turn", "stop_sequence"],
    needsKey: true,
    // Only the older version has `temperature`. Each is asked as the provider's SDK for that version asks it.
    headers: (key, { temperature }): Record<string, string> =>
      temperature === undefined
        ? { ...bearer(key), "anthropic-version": "2026-10-21" }
        : { "x-api-key": key ?? "", "anthropic-version": "2023-06-01" },
    fields: ({ temperature, maxTokens = 1024 }) => ({ temperature, max_tokens: maxTokens }),
    read: (reply) => ({ text: joinTextBlocks(valueAt(reply, "content")), stopReason: valueAt(reply, "stop_reason") }),
  },
  ollama: {
    defaultBase: "http://localhost:11434",
    path: "/api/chat",
    normalEnds: ["stop"],
    needsKey: false,
    headers: bearer,
    fields: ({ temperature, maxTokens }) => ({ stream: false, options: { temperature, num_predict: maxTokens } }),
    read: (reply) => ({
      text: valueAt(reply, "message", "content"),
      stopReason: valueAt(reply, "done") === false ? "unfinished" : valueAt(reply, "done_reason"),
    }),
  },
};

function bearer(key: string | undefined): Record<string, string> {
  return key === undefined ? {} : { authorization: `Bearer ${key}` };
}

function joinTextBlocks(blocks: unknown): string | undefined {
  if (!Array.isArray(blocks)) return undefined;
  return blocks.map((block) => (valueAt(block, "type") === "text" ? valueAt(block, "text") : "")).join("");
}

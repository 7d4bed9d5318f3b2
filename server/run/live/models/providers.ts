import type { Node } from "jsonc-parser";
import { messageOf } from "../../../../grammar/explanation";
import { DISK, toFileId } from "../../../host/disk";
import { whyUnreadable } from "../../../project/file-system";
import { numberOf, propertiesOf, stringOf, stringsOf, valueAt } from "../../../project/json/nodes";
import { readDocument } from "../../../project/json/read-document";
import { type Field, type Format, NON_EMPTY_TEXT, recordOf, type Shape, TEXT } from "../../../project/json/shape";
import { sourceText } from "../../../project/source-text";
import { UsageProblem } from "../../../project/usage-problem";
import { CHAT_FORMATS, type ServerKind } from "./chat-formats";

export type Providers = ReadonlyMap<string, HttpProvider | CommandProvider>;

export interface HttpProvider {
  readonly kind: ServerKind;
  readonly baseUrl: string;
  readonly keyVariable: string | undefined;
  readonly maxTokens: number | undefined;
  readonly temperature: number | undefined;
  readonly timeoutMs: number;
}

export interface CommandProvider {
  readonly kind: "command";
  readonly keyVariable?: undefined;
  readonly command: readonly string[];
  readonly maxOutputBytes: number;
  readonly timeoutMs: number;
}

export interface Question {
  readonly prompt: string;
  readonly model: string;
  readonly signal: AbortSignal;
}

const KINDS = [...Object.keys(CHAT_FORMATS), "command"];
const POSITIVE: Shape = { type: "integer", least: 1 };

const optional = (shape: Shape, doc: string): Field => ({ shape, doc, isNullable: true });

const PROVIDERS_FORMAT: Format = {
  title: "providers file",
  isStrict: true,
  shape: recordOf({
    providers: {
      required: "always",
      doc: "Each provider, under the name that a model starts with.",
      shape: {
        type: "map",
        isNonEmpty: true,
        keys: NON_EMPTY_TEXT,
        values: recordOf({
          kind: { shape: TEXT, required: "always", doc: "Which API it speaks." },
          base_url: optional(TEXT, "Where the API is."),
          api_key_env: optional(TEXT, "The environment variable that holds the key."),
          region: optional(TEXT, "For `bedrock` alone."),
          max_tokens: optional(POSITIVE, "The longest reply."),
          temperature: optional({ type: "any" }, "A number."),
          timeout_ms: optional(POSITIVE, "For one call."),
          command: optional({ type: "array", items: TEXT, isNonEmpty: true }, "A program and its arguments."),
          max_output_bytes: optional(POSITIVE, "The longest output of a command."),
        }),
      },
    },
  }),
};

/** Reads the file of `--providers`. No message quotes a line of it, in case a key was written there. */
export function readProviders(path: string): Providers {
  const file = toFileId(path);
  const content = DISK.read(file);
  if (content.kind !== "text") throw new UsageProblem(`The providers file \`${path}\` ${whyUnreadable(content)}.`);
  const invalid = (offset: number, message: string): UsageProblem => {
    const { line, character } = sourceText(content.text).positionAt(offset);
    return new UsageProblem(`${path}:${line + 1}:${character + 1}: ${message}`);
  };
  const { root, problems } = readDocument({ file, text: content.text }, PROVIDERS_FORMAT);
  if (problems[0]) throw invalid(problems[0].location.start, messageOf(problems[0]));

  return new Map(
    propertiesOf(valueAt(root, "providers")).map(({ key, value }) => {
      const provider = key.value.includes("/") ? "may not have a `/` in its name" : readProvider(value);
      if (typeof provider === "string") throw invalid(key.offset, `The provider \`${key.value}\` ${provider}.`);
      return [key.value, provider];
    }),
  );
}

/** The provider, or what is wrong with it. */
function readProvider(node: Node | undefined): HttpProvider | CommandProvider | string {
  const has = (key: string): boolean => (valueAt(node, key)?.type ?? "null") !== "null";
  const number = (key: string): number | undefined => numberOf(valueAt(node, key));
  const kind = stringOf(valueAt(node, "kind")) ?? "";
  if (!KINDS.includes(kind)) {
    return `is of kind \`${kind}\`, which is not built in (${KINDS.join(", ")} are). Serve \`llm.call\` with \`--handlers\``;
  }
  const misplaced = (kind === "command" ? ["base_url", "api_key_env", "region"] : ["command", "max_output_bytes"]).find(
    has,
  );
  if (misplaced) return `is of kind \`${kind}\`, which takes no \`${misplaced}\``;
  if (kind === "command") {
    const command = stringsOf(valueAt(node, "command"));
    if (!command[0]) return "needs a `command`: a program and its arguments";
    if (command[0].includes("{model}"))
      return "has `{model}` in its program's name, which would let a workflow choose the program";
    const maxOutputBytes = number("max_output_bytes") ?? 4 * 1024 * 1024;
    return { kind, command, maxOutputBytes, timeoutMs: number("timeout_ms") ?? 300_000 };
  }

  const format = CHAT_FORMATS[kind as ServerKind];
  const baseUrl = stringOf(valueAt(node, "base_url")) ?? format.defaultBase ?? "";
  const keyVariable = stringOf(valueAt(node, "api_key_env"));
  const temperature = number("temperature");
  if (!/^https?:/i.test(baseUrl) || !URL.canParse(baseUrl)) return "needs a `base_url` that is an http or https URL";
  if (keyVariable === undefined ? format.needsKey : !/^[A-Za-z_]\w*$/.test(keyVariable)) {
    return "needs `api_key_env`: the name of the environment variable that holds its key, never the key itself";
  }
  if (has("temperature") && temperature === undefined) return "has a `temperature` that is not a number";
  const timeoutMs = number("timeout_ms") ?? 120_000;
  return { kind: kind as ServerKind, baseUrl, keyVariable, maxTokens: number("max_tokens"), temperature, timeoutMs };
}

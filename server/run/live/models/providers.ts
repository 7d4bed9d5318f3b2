import type { Node } from "jsonc-parser";
import { parseUrl } from "../../../capabilities/net-policy";
import { numberOf, propertiesOf, stringOf, stringsOf, valueAt } from "../../../project/json/nodes";
import { type Field, type Format, NON_EMPTY_TEXT, recordOf, type Shape, TEXT } from "../../../project/json/shape";
import { type Environment, readSettingsFile, secretIn, unsetVariable, VARIABLE_NAME } from "../settings-file";
import type { StructuredOutput } from "./structured-output";

export interface Providers {
  readonly byName: ReadonlyMap<string, HttpProvider | CommandProvider>;
  /** Every provider's secrets, the longest first. */
  readonly keys: readonly string[];
}

export interface HttpProvider {
  readonly kind: ServerKind;
  readonly baseUrl: string;
  readonly key: string | undefined;
  /** For `bedrock`. Without a key, it signs its requests with the rest. */
  readonly aws?: { region: string; accessKeyId?: string; secretAccessKey?: string; sessionToken?: string };
  readonly maxTokens: number | undefined;
  readonly temperature: number | undefined;
  readonly timeoutMs: number;
}

export interface CommandProvider {
  readonly kind: "command";
  readonly command: readonly string[];
  readonly maxOutputBytes: number;
  readonly timeoutMs: number;
}

export interface ModelRequest {
  readonly prompt: string;
  readonly model: string;
  readonly output: StructuredOutput | undefined;
  readonly signal: AbortSignal;
  /** For any text of the provider's that goes into a message. */
  hideKeys(text: string): string;
}

export interface ModelReply {
  readonly text: string;
  /** Where in `text` the structured output is, if it is not all of it. */
  readonly pointer?: string;
  /** Of the prompt and the reply together. */
  readonly tokens: number | undefined;
  /** Says how the reply ended, if that was not normally. */
  readonly problem?: string | undefined;
}

type ServerKind = "openai" | "openai_compat" | "anthropic" | "bedrock" | "ollama";

const SERVER_DEFAULTS: Record<ServerKind, { baseUrl?: string; needsKey?: true; maxTokens?: number }> = {
  openai: { baseUrl: "https://api.openai.com/v1", needsKey: true },
  openai_compat: {},
  anthropic: { baseUrl: "https://api.anthropic.com", needsKey: true, maxTokens: 1024 },
  bedrock: { maxTokens: 1024 },
  ollama: { baseUrl: "http://localhost:11434" },
};

const KINDS = [...Object.keys(SERVER_DEFAULTS), "command"];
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

/** Reads the file of `--providers`, and the keys that it names. */
export function readProviders(path: string, environment: Environment): Providers {
  const { root, invalid } = readSettingsFile(path, PROVIDERS_FORMAT);
  const byName = new Map(
    propertiesOf(valueAt(root, "providers")).map(({ key, value }) => {
      const provider = key.value.includes("/") ? "may not have a `/` in its name" : readProvider(value, environment);
      if (typeof provider === "string") throw invalid(key.offset, `The provider \`${key.value}\` ${provider}.`);
      return [key.value, provider];
    }),
  );
  const keys = [...byName.values()]
    .flatMap((each) => (each.kind === "command" ? [] : [each.key, each.aws?.secretAccessKey, each.aws?.sessionToken]))
    .filter((key) => key !== undefined);
  return { byName, keys: keys.sort((left, right) => right.length - left.length) };
}

/** The provider, or what is wrong with it. */
function readProvider(node: Node | undefined, environment: Environment): HttpProvider | CommandProvider | string {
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

  const defaults = SERVER_DEFAULTS[kind as ServerKind];
  const variable = stringOf(valueAt(node, "api_key_env"));
  if (variable === undefined ? defaults.needsKey : !VARIABLE_NAME.test(variable)) {
    return "needs `api_key_env`: the name of the environment variable that holds its key, never the key itself";
  }
  const key = variable && secretIn(environment, variable);
  if (variable && !key) return `takes its key from ${unsetVariable(variable, "api_key_env")}`;
  if (key && /[^ -~]/.test(key)) return "has a key with a line break or another character that is not printable ASCII";
  const aws = kind === "bedrock" ? awsOf(stringOf(valueAt(node, "region")), key, environment) : undefined;
  if (typeof aws === "string") return aws;

  const usualUrl = aws ? `https://bedrock-runtime.${aws.region}.amazonaws.com` : defaults.baseUrl;
  const baseUrl = stringOf(valueAt(node, "base_url")) ?? usualUrl ?? "";
  if (!/^https?:/i.test(baseUrl) || !parseUrl(baseUrl)) return "needs a `base_url` that is an http or https URL";
  const temperature = number("temperature");
  if (has("temperature") && temperature === undefined) return "has a `temperature` that is not a number";
  const maxTokens = number("max_tokens") ?? defaults.maxTokens;
  return {
    kind: kind as ServerKind,
    baseUrl,
    key,
    aws,
    maxTokens,
    temperature,
    timeoutMs: number("timeout_ms") ?? 120_000,
  };
}

function awsOf(
  written: string | undefined,
  key: string | undefined,
  environment: Environment,
): HttpProvider["aws"] | string {
  const region = written ?? environment.AWS_REGION ?? environment.AWS_DEFAULT_REGION ?? "";
  if (!/^[a-z\d-]+$/.test(region)) return "needs a `region`, such as `eu-west-1`, or the variable `AWS_REGION`";
  if (key !== undefined) return { region };
  const [accessKeyId, secretAccessKey, sessionToken] = ["ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN"].map(
    (name) => secretIn(environment, `AWS_${name}`),
  );
  if (accessKeyId && secretAccessKey) return { region, accessKeyId, secretAccessKey, sessionToken };
  return "needs the variables `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`, or an `api_key_env`";
}

import { quotedList } from "../../../protocol/text";
import { HandlerFailure } from "../../../vm/handlers";
import type { ValueType } from "../../../vm/value-type";
import type { TypedValue } from "../../../vm/values/value";
import { failure } from "../../failures";
import type { Connections } from "../net/connections";
import { askCommand } from "./ask-command";
import type { Providers } from "./providers";
import { readStructured, structuredOutputFor } from "./structured-output";

interface ModelCall {
  readonly prompt: string;
  /** `PROVIDER/MODEL`. */
  readonly model: string;
  /** Any other type than String is asked for as structured output. */
  readonly wanted: ValueType;
  readonly signal: AbortSignal;
  /** Told of every reply, whole or not. The count is undefined if the provider gave none. */
  onTokens(count: number | undefined): void;
}

/** Reasoning models on local servers put their thoughts before the answer. */
const THOUGHTS = /^\s*<think>[\s\S]*?<\/think>\s*/;

/** Answers `llm.call`. A server or a command may repeat a key, so keys are taken out of messages, and never out of a reply. */
export async function askModel(
  connections: Connections,
  providers: Providers,
  call: ModelCall,
): Promise<string | TypedValue> {
  const [name = ""] = call.model.split("/", 1);
  const provider = providers.byName.get(name);
  const problem = modelProblem(providers, call.model);
  if (problem || !provider) throw failure(problem ?? "", { detail: call.model });

  const hideKeys = (text: string): string => providers.keys.reduce((rest, key) => rest.replaceAll(key, "[key]"), text);
  const output = call.wanted.kind === "string" ? undefined : structuredOutputFor(call.wanted);
  const question = {
    prompt: call.prompt,
    model: call.model.slice(name.length + 1),
    signal: call.signal,
    output,
    hideKeys,
  };
  try {
    const reply = await (provider.kind === "command"
      ? askCommand(provider, question)
      : (await import("./ask-server")).askServer(connections, provider, question));
    call.onTokens(reply.tokens);
    if (reply.problem) throw failure(`the reply ${reply.problem}`, { detail: hideKeys(reply.text) });
    const text = reply.text.replace(THOUGHTS, "");
    if (text.trim() === "") throw failure("the reply is empty");
    return output ? readStructured(output, text, reply.pointer) : text;
  } catch (error) {
    if (!(error instanceof HandlerFailure)) throw error;
    const { kind, message } = error;
    const { summary, retryAfterMs } = error.details;
    const named = (text = ""): string => `provider \`${name}\`: ${text}`;
    const detail = message.slice(summary?.length);
    throw new HandlerFailure(kind, named(summary + hideKeys(detail)), { summary: named(summary), retryAfterMs });
  }
}

/** Why no provider answers to this `PROVIDER/MODEL`, or undefined if one does. */
export function modelProblem({ byName }: Providers, model: string): string | undefined {
  const name = /^([^/]+)\/./s.exec(model)?.[1];
  if (name !== undefined && byName.has(name)) return undefined;
  const known = quotedList([...byName.keys()], "and");
  return `the model is not PROVIDER/MODEL with a provider of the \`--providers\` file, which has ${known}`;
}

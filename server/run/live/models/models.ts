import { systemReason } from "../../../host/system-error";
import { listOf } from "../../../project/wording";
import { shorten } from "../../../protocol/text";
import type { Providers, Question } from "./providers";

export type Environment = Readonly<Record<string, string | undefined>>;

const MAX_MESSAGE_LENGTH = 600;

/** Answers `llm.call`. A server or a command may repeat a key, so keys are taken out of messages. A reply is data, and stays as it is. */
export async function askModel(providers: Providers, environment: Environment, question: Question): Promise<string> {
  const problem = modelProblem(providers, question.model);
  const [name = ""] = question.model.split("/", 1);
  const provider = providers.get(name);
  if (problem || !provider) throw new Error(problem ?? "");

  const keyIn = (variable: string | undefined): string | undefined => variable && environment[variable]?.trim();
  const keys = [...providers.values()].flatMap(({ keyVariable }) => keyIn(keyVariable) || []);
  const asked = { ...question, model: question.model.slice(name.length + 1) };
  try {
    const reply = await (provider.kind === "command"
      ? (await import("./ask-command")).askCommand(provider, asked)
      : (await import("./ask-server")).askServer(provider, keyIn(provider.keyVariable), asked));
    if (reply.trim() === "") throw new Error("the reply is empty");
    return reply;
  } catch (error) {
    throw new Error(`provider \`${name}\`: ${shorten(hide(systemReason(error), keys), MAX_MESSAGE_LENGTH)}`);
  }
}

/** Why no provider answers to this `PROVIDER/MODEL`, or undefined if one does. */
export function modelProblem(providers: Providers, model: string): string | undefined {
  const name = /^([^/]+)\/./s.exec(model)?.[1];
  if (name !== undefined && providers.has(name)) return undefined;
  const known = listOf([...providers.keys()], "and");
  return `the model \`${model}\` is not PROVIDER/MODEL with a provider of the \`--providers\` file, which has ${known}`;
}

export function missingKey(providers: Providers, environment: Environment): string | undefined {
  for (const [name, { keyVariable }] of providers) {
    if (keyVariable !== undefined && !environment[keyVariable]?.trim()) {
      // Some providers' keys are valid names, and one may have been written in place of its variable.
      const variable = !/[a-z]|\d{3}/.test(keyVariable) ? `\`${keyVariable}\`` : "that `api_key_env` names";
      return `the provider \`${name}\` takes its key from the environment variable ${variable}, which is not set`;
    }
  }
  return undefined;
}

function hide(text: string, keys: readonly string[]): string {
  return keys
    .toSorted((left, right) => right.length - left.length)
    .reduce((rest, key) => rest.replaceAll(key, "[key]"), text);
}

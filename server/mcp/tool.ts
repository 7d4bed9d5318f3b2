// What all tools share: the types of their arguments, and the form of their answers.
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { type Engine, jsonText } from "../engine/index";

const MAX_HIDDEN_NAMED = 10;

/** Runs are demo runs, so no tool changes or reaches anything. */
export const annotations = { readOnlyHint: true, openWorldHint: false };

/** As in the reference, a failure of the user's input is an ordinary answer with `success: false`. */
export interface Answer {
  readonly success: boolean;
  readonly [key: string]: unknown;
}

export function failure(kind: string, message: string, details: object = {}): Answer {
  return { success: false, error_kind: kind, message, ...details };
}

/** The server reads nothing outside its folder, so it has to say when the command line would. */
export function withWarning(answer: Answer, engine: Engine): Answer {
  const hidden = engine.hidden();
  if (hidden.length === 0) return answer;
  const names = hidden.slice(0, MAX_HIDDEN_NAMED).map((name) => `\`${name}\``);
  const warning =
    `The \`boruna\` command may answer otherwise, as the server does not read what lies outside its folder: ${names.join(", ")}. ` +
    "Ask your user to start the server in a folder that holds the whole project.";
  return { warning, ...answer };
}

export function reply(answer: Answer): CallToolResult {
  return { content: [{ type: "text", text: jsonText({ ...answer, protocol_version: 1 }) }] };
}

/** Agents write `null` for what they leave out, which the reference takes too. */
export function optional<Type extends z.ZodType>(type: Type, description: string): z.ZodOptional<z.ZodNullable<Type>> {
  return type.nullish().describe(description);
}

export function count(description: string): z.ZodOptional<z.ZodNullable<z.ZodNumber>> {
  return optional(z.number().int().positive(), description);
}

/**
 * An argument whose mistakes get an answer of our own, so its types are published but not enforced. Some clients send
 * an object as its JSON text.
 */
export function json(types: readonly string[], description: string): z.ZodType {
  return z
    .preprocess(parseIfObject, z.unknown())
    .optional()
    .meta({ description, anyOf: [...types, "null"].map((type) => ({ type })) });
}

function parseIfObject(given: unknown): unknown {
  try {
    return typeof given === "string" && given.trimStart().startsWith("{") ? JSON.parse(given) : given;
  } catch {
    return given;
  }
}

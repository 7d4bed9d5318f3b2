import type { RunWorkflowArguments } from "../../protocol/commands";
import { ErrorCodes, ResponseError } from "../library";

/** A command's one argument. People write these by hand in their editor's settings, so each part is checked. */
interface CommandArgument {
  text(key: string): string;
  optionalText(key: string): string | undefined;
  optionalNumber(key: string): number | undefined;
  /** What the two commands that run a workflow share. */
  workflowRun(): RunWorkflowArguments;
}

export function readArgument(command: string, given: unknown): CommandArgument {
  const values = new Map(Object.entries(given ?? {}));
  const isText = (value: unknown): value is string => typeof value === "string";

  function optional<Value>(key: string, expected: string, fits: (value: unknown) => value is Value): Value | undefined {
    const value = values.get(key) ?? undefined;
    return value === undefined || fits(value) ? value : wrong(key, expected);
  }

  function wrong(key: string, expected: string): never {
    throw new ResponseError(ErrorCodes.InvalidParams, `${command} takes one object, whose \`${key}\` is ${expected}.`);
  }

  const optionalText = (key: string): string | undefined => optional(key, "a string", isText);
  const text = (key: string): string => optionalText(key) ?? wrong(key, "a string");
  return {
    text,
    optionalText,
    optionalNumber: (key) => optional(key, "a number", (value) => typeof value === "number"),
    workflowRun: () => ({
      workflow: text("workflow"),
      policy: optionalText("policy"),
      approve: optional(
        "approve",
        "a list of ids",
        (value): value is string[] => Array.isArray(value) && value.every(isText),
      ),
      triggers: optional(
        "triggers",
        "an object of JSON texts",
        (value): value is Record<string, string> =>
          typeof value === "object" && Object.values(value ?? {}).every(isText),
      ),
    }),
  };
}

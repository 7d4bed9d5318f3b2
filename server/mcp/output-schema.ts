import { Ajv2020, type AnySchema } from "ajv/dist/2020";
import { type Answer, failure } from "./answer";

/** Undefined for a result that matches. */
type OutputCheck = (resultJson: string, steps: number) => Answer | undefined;

const MAX_ERRORS = 100;

/** The check that `output_schema` asks for, or the answer to a schema that is none. */
export function outputCheck(schema: unknown): OutputCheck | Answer {
  if (schema === undefined || schema === null) return () => undefined;
  try {
    const matches = new Ajv2020({ allErrors: true, strict: false, logger: false }).compile(schema as AnySchema);
    if ("$async" in matches) return failure("invalid_output_schema", "`output_schema` cannot be `$async`.");
    return (resultJson, steps) => {
      if (matches(JSON.parse(resultJson))) return undefined;
      const errors = matches.errors ?? [];
      return failure("validation_failed", "The result does not match `output_schema`.", {
        phase: "output_validation",
        errors: errors.slice(0, MAX_ERRORS).map(({ instancePath, message }) => ({ path: instancePath, message })),
        truncated: errors.length > MAX_ERRORS,
        total_errors: errors.length,
        steps,
      });
    };
  } catch (error) {
    return failure("invalid_output_schema", `\`output_schema\` is no JSON Schema: ${(error as Error).message}`);
  }
}

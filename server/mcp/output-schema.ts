import { Ajv, type AnySchema, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019";
import { Ajv2020 } from "ajv/dist/2020";
import { type Answer, failure } from "./answer";

/** Undefined for a result that matches. */
type OutputCheck = (resultJson: string, steps: number) => Answer | undefined;

const MAX_ERRORS = 100;

/** The check that `output_schema` asks for, or the answer to a schema that is none. */
export function outputCheck(schema: unknown): OutputCheck | Answer {
  if (schema === undefined || schema === null) return () => undefined;
  try {
    const matches = compile(schema);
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
    return failure("invalid_output_schema", `\`output_schema\` cannot be used: ${(error as Error).message}`);
  }
}

/** By the dialect that `$schema` names, in any of the spellings that tools write. */
function compile(schema: unknown): ValidateFunction {
  const options = { allErrors: true, strict: false, logger: false } as const;
  const { $schema, ...rest } = schema as Record<string, unknown>;
  if (typeof $schema !== "string") return new Ajv2020(options).compile(schema as AnySchema);
  const Dialect = /draft-0[67]/.test($schema)
    ? Ajv
    : /2019-09/.test($schema)
      ? Ajv2019
      : /2020-12/.test($schema) && Ajv2020;
  if (!Dialect) throw new Error("`$schema` must name draft-06, draft-07, 2019-09 or 2020-12.");
  return new Dialect(options).compile(rest);
}

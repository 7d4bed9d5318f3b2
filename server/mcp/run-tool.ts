import { Ajv, type AnySchema, type ValidateFunction } from "ajv";
import { Ajv2019 } from "ajv/dist/2019";
import { Ajv2020 } from "ajv/dist/2020";
import {
  BUILT_IN_POLICIES,
  type Engine,
  type FileId,
  type Finding,
  type Host,
  isCapabilityRule,
  openTexts,
  RawJson,
  UsageProblem,
} from "../engine/index";
import { PROCESS_LIMITS } from "../host/index";
import type { FileRunReport } from "../protocol/run-report";
import { type Answer, failure } from "./tool";

interface RunInput {
  readonly source: string;
  readonly policy?: unknown;
  readonly max_steps?: number | null | undefined;
  readonly trace?: boolean | null | undefined;
  readonly limits?:
    | Partial<Record<"max_wall_ms" | "max_output_bytes" | "max_memory_mb", number | null | undefined>>
    | null
    | undefined;
  readonly output_schema?: unknown;
}

const MAX_TRACE = 500;

export async function runSource(host: Host, input: RunInput, cancel: AbortSignal): Promise<Answer> {
  const { max_wall_ms: askedWallLimit, max_memory_mb: memoryLimit } = input.limits ?? {};
  if (memoryLimit) {
    const message = "`max_memory_mb` cannot be set. Every run ends at 1 GiB.";
    return failure("unsupported_limit", message, { limit_kind: "memory_mb" });
  }
  const engine = await openSource(host, input);
  if ("success" in engine) return engine;
  const checkOutput = outputCheck(input.output_schema);
  if (typeof checkOutput !== "function") return checkOutput;

  const runs = await engine.runs();
  let run: ReturnType<typeof runs.planFile>;
  try {
    run = runs.planFile({ file: engine.paths[0] as FileId, maxSteps: input.max_steps ?? undefined });
  } catch (error) {
    // Such as a `main` with parameters, for which this tool has no inputs.
    if (!(error instanceof UsageProblem)) throw error;
    return { success: false, errors: compileErrors(engine, [], error.message) };
  }
  const wallLimit = askedWallLimit && Math.min(askedWallLimit, PROCESS_LIMITS.timeMs);
  const timeout = wallLimit ? AbortSignal.timeout(wallLimit) : undefined;
  const report = await runs.execute(run, {
    signal: timeout ? AbortSignal.any([cancel, timeout]) : cancel,
    detail: { json: "mcp" },
    readJson: (text) => new RawJson(text),
  });
  const { error, steps } = report;
  if (!error) return checkOutput(report.result?.text ?? "null", steps) ?? completed(report, input);
  if (error.kind === "CheckFailed")
    return { success: false, errors: compileErrors(engine, run.findings, error.message) };
  if (error.kind !== "Interrupted" || !timeout?.aborted) {
    return failure("runtime_error", error.message, { steps, location: error.location });
  }
  const details = { limit_kind: "wall_ms", phase: "execution", limit: wallLimit, steps };
  return failure("limit_exceeded", `The run took longer than ${wallLimit} ms.`, details);
}

/** A policy is a built-in name or an object, never a path: a request cannot make the server read a file. */
async function openSource(host: Host, { source, policy: given }: RunInput): Promise<Engine | Answer> {
  const texts = new Map([["source.ax", source]]);
  const open = (policy: string): Engine =>
    openTexts(host, texts, ["source.ax"], { policy, nameFile: () => "<source>" });
  const policy = given ?? "default";
  if (typeof policy === "string" && BUILT_IN_POLICIES.has(policy)) return open(policy);
  if (typeof policy !== "object" || Array.isArray(policy)) {
    const names = [...BUILT_IN_POLICIES.keys()].join(", ");
    return failure("invalid_policy", `\`policy\` is a policy object, or one of ${names}.`);
  }
  texts.set("policy.json", JSON.stringify(policy));
  const engine = open("policy.json");
  const read = (await engine.explaining()).policy("policy.json");
  return read.kind === "valid" ? engine : { success: false, ...read.errors[0] };
}

function completed({ result, calls, calls_omitted, steps, findings }: FileRunReport<RawJson>, input: RunInput): Answer {
  const shown = calls.flatMap(({ capability, args }) => (capability === "ui.render" ? args : []));
  const limit = input.limits?.max_output_bytes;
  const bytes = [result, ...shown].reduce((sum, json) => sum + Buffer.byteLength(json?.text ?? ""), 0);
  if (limit && bytes > limit) {
    const details = { limit_kind: "output_bytes", phase: "serialization", limit, steps };
    return failure("limit_exceeded", `The output is ${bytes} bytes, more than the limit of ${limit}.`, details);
  }
  const trace = calls.slice(0, MAX_TRACE).map((call) => `${call.capability}(${call.shown_args.join(", ")})`);
  return {
    success: true,
    result,
    steps,
    ui_output: shown,
    ...(findings.length > 0 && { findings }),
    ...(input.trace && { trace, trace_truncated: calls.length + calls_omitted > MAX_TRACE }),
  };
}

function compileErrors(engine: Engine, findings: readonly Finding[], refusal: string): object[] {
  const errors = findings
    .filter(({ rule }) => !isCapabilityRule(rule))
    .map(({ severity, rule, code, message, location }) => {
      const { line, col } = engine.locate(location);
      // The reference gives E009 for every error past the parser.
      return { severity, code: rule === "syntax" ? code : "E009", rule, message, line, col };
    });
  return errors.length > 0 ? errors : [{ severity: "error", code: "E008", message: refusal }];
}

/** Undefined for a result that matches. */
type OutputCheck = (resultJson: string, steps: number) => Answer | undefined;

const MAX_ERRORS = 100;

/** The check that `output_schema` asks for, or the answer to a schema that is none. */
function outputCheck(schema: unknown): OutputCheck | Answer {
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

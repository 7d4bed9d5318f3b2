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
import { type Answer, failure } from "./answer";
import { outputCheck } from "./output-schema";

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

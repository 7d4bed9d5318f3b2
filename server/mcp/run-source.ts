import { BUILT_IN_POLICIES } from "../capabilities/policy";
import { createRuns } from "../engine/runs";
import { nodeHost } from "../host/index";
import { policyErrors } from "../project/analysis/policy-validation";
import type { PolicyFile } from "../project/policies/policy-file";
import type { Project } from "../project/project";
import type { FileRunReport } from "../protocol/run-report";
import { type Checker, createChecker } from "../rules/checker";
import { isCapabilityRule } from "../rules/registry";
import type { Executor } from "../run/hooks";
import { RawJson } from "../run/json-text";
import { PROCESS_LIMITS } from "../run/process/messages";
import { type Answer, failure } from "./answer";
import { GIVEN_POLICY, GIVEN_SOURCE, givenProject } from "./given-project";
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

export async function runSource(input: RunInput, execute: Executor, cancel: AbortSignal): Promise<Answer> {
  const { max_wall_ms: askedWallLimit, max_memory_mb: memoryLimit } = input.limits ?? {};
  if (memoryLimit) {
    const message = "`max_memory_mb` cannot be set. Every run ends at 1 GiB.";
    return failure("unsupported_limit", message, { limit_kind: "memory_mb" });
  }
  const project = projectFor(input);
  if ("success" in project) return project;
  const checkOutput = outputCheck(input.output_schema);
  if (typeof checkOutput !== "function") return checkOutput;

  const checker = createChecker(project);
  const wallLimit = askedWallLimit && Math.min(askedWallLimit, PROCESS_LIMITS.timeMs);
  const timeout = wallLimit ? AbortSignal.timeout(wallLimit) : undefined;
  const report = await createRuns({
    host: nodeHost({ execute }),
    paths: [],
    project,
    checker,
    nameFile: () => "<source>",
  }).runFile(
    { file: GIVEN_SOURCE, maxSteps: input.max_steps ?? undefined },
    {
      signal: timeout ? AbortSignal.any([cancel, timeout]) : cancel,
      detail: { json: "mcp" },
      readJson: (text) => new RawJson(text),
    },
  );
  const { error, steps } = report;
  if (!error) return checkOutput(report.result?.text ?? "null", steps) ?? completed(report, input);
  if (error.kind === "CheckFailed") return { success: false, errors: compileErrors(project, checker, error.message) };
  if (error.kind !== "Interrupted" || !timeout?.aborted) {
    return failure("runtime_error", error.message, { steps, location: error.location });
  }
  const details = { limit_kind: "wall_ms", phase: "execution", limit: wallLimit, steps };
  return failure("limit_exceeded", `The run took longer than ${wallLimit} ms.`, details);
}

/** A policy is a built-in name or an object, never a path: a request cannot make the server read a file. */
function projectFor({ source, policy: given }: RunInput): Project | Answer {
  const texts = new Map([[GIVEN_SOURCE, source]]);
  const policy = given ?? "default";
  if (typeof policy === "string" && BUILT_IN_POLICIES.has(policy)) return givenProject(texts, policy);
  if (typeof policy !== "object" || Array.isArray(policy)) {
    return failure(
      "invalid_policy",
      `\`policy\` is a policy object, or one of ${[...BUILT_IN_POLICIES.keys()].join(", ")}.`,
    );
  }
  const project = givenProject(texts.set(GIVEN_POLICY, JSON.stringify(policy)), GIVEN_POLICY);
  const [first] = policyErrors(project.policyFile(GIVEN_POLICY) as PolicyFile);
  return first ? { success: false, ...first } : project;
}

function completed({ result, calls, calls_omitted, steps, findings }: FileRunReport<RawJson>, input: RunInput): Answer {
  const shown = calls.flatMap(({ capability, args }) => (capability === "ui.render" ? args.slice(0, 1) : []));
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

function compileErrors(project: Project, checker: Checker, refusal: string): object[] {
  const errors = checker
    .findingsIn(GIVEN_SOURCE)
    .filter(({ severity, rule }) => severity === "error" && !isCapabilityRule(rule))
    .map(({ severity, rule, code, message, location }) => {
      const { line, character } = project.text(GIVEN_SOURCE).positionAt(location.start);
      // The reference gives E009 for every error past the parser.
      return { severity, code: rule === "syntax" ? code : "E009", rule, message, line: line + 1, col: character + 1 };
    });
  return errors.length > 0 ? errors : [{ severity: "error", code: "E008", message: refusal }];
}

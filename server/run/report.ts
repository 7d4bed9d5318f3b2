import type { FileId, Location } from "../language/location";
import { lineRange, sourceText } from "../project/source-text";
import type {
  CallReport,
  Denial,
  FileRunReport,
  ProgramReport,
  RunError,
  RunLocation,
  RunSummary,
  StepReport,
  WorkflowRunReport,
} from "../protocol/run-report";
import type { Denial as GatewayDenial } from "../vm/run-error";
import {
  type CallOutcome,
  NOTHING_RAN,
  type ProgramOutcome,
  type RunFailure,
  type RunOutcome,
  type StepOutcome,
} from "./outcome";
import type { PreparedWorkflowRun } from "./planning/plan-workflow-run";
import type { PreparedRun } from "./planning/prepared-run";

const MAX_FRAMES = 100;

/** How a front end writes what the report leaves open. */
export interface ReportStyle<Json> {
  /** A path or a URI. */
  nameFile(file: FileId): string;
  /** `JSON.parse`, or a `RawJson` for `jsonText`, which keeps Ints exact. */
  readJson(text: string): Json;
}

export function fileRunReport<Json>(
  run: PreparedRun,
  outcome: RunOutcome,
  style: ReportStyle<Json>,
): FileRunReport<Json> {
  const writer = new ReportWriter(run, style);
  const program = outcome.program ?? NOTHING_RAN;
  return {
    status: outcome.error ? "failed" : "completed",
    ...writer.program(program),
    error: writer.error(outcome.error),
    duration_ms: program.durationMs,
    ...writer.summary(outcome),
  };
}

/** `id` is for a run whose evidence is on record. */
export function workflowRunReport<Json>(
  run: PreparedWorkflowRun,
  outcome: RunOutcome,
  style: ReportStyle<Json>,
  id: string = run.firstRunId,
): WorkflowRunReport<Json> {
  const writer = new ReportWriter(run, style);
  const confidence = outcome.steps.flatMap((step) => step.confidence ?? []);
  return {
    run_id: id,
    workflow_name: run.name,
    status: outcome.status,
    step: run.step ?? null,
    step_results: Object.fromEntries(outcome.steps.map((step) => [step.id, writer.step(step)])),
    step_order: outcome.steps.map((step) => step.id),
    error: writer.error(outcome.error),
    total_duration_ms: Math.round(outcome.durationMs),
    ...(confidence.length > 0 && { confidence_gates: confidence }),
    ...writer.summary(outcome),
  };
}

class ReportWriter<Json> {
  private readonly names = new Map<FileId, string>();

  constructor(
    private readonly run: PreparedRun,
    private readonly style: ReportStyle<Json>,
  ) {}

  summary({ usedDemoFile, demoStarter, notes }: RunOutcome): RunSummary {
    const { mode, policy, demoFile, findings } = this.run;
    return {
      mode,
      policy: policy.name,
      demo_file: usedDemoFile && demoFile ? this.name(demoFile) : null,
      ...(demoStarter !== undefined && !demoFile && { demo_starter: demoStarter }),
      notes,
      findings: findings.map(({ rule, message, location }) => ({ rule, message, location: this.location(location) })),
    };
  }

  program(program: ProgramOutcome): ProgramReport<Json> {
    return {
      value: program.shown ?? null,
      result: this.json(program.json),
      calls: program.calls.map((call) => this.call(call)),
      calls_omitted: program.callsOmitted,
      debug_output: program.debugOutput,
      ui_output: program.uiOutput,
      steps: program.steps,
    };
  }

  step(step: StepOutcome): StepReport<Json> {
    const calls = step.calls.map(({ capability, allowed }) => ({ capability, allowed }));
    return {
      step_id: step.id,
      status: step.status,
      output_hash: step.outputHash ?? null,
      duration_ms: Math.round(step.durationMs),
      capabilities_used: step.capabilities,
      error: step.error?.message ?? null,
      attempt_count: step.attempts,
      ...(step.inputHash !== undefined && { input_hash: step.inputHash }),
      ...(calls.length > 0 && { capability_calls: calls }),
      ...this.program(step),
    };
  }

  error(error: RunFailure | undefined): RunError | null {
    if (!error) return null;
    const { kind, message, location, stack = [], denial, step } = error;
    return {
      kind,
      message,
      location: location ? this.location(location) : null,
      stack: stack
        .slice(0, MAX_FRAMES)
        .map((frame) => ({ function: frame.function, location: this.location(frame.location) })),
      ...(denial && { denial: this.denial(denial) }),
      ...(step !== undefined && { step }),
    };
  }

  private call(call: CallOutcome): CallReport<Json> {
    return {
      capability: call.capability,
      allowed: call.allowed,
      args: call.jsonArguments.map((text) => this.json(text)),
      result: this.json(call.jsonResult),
      shown_args: call.shownArguments,
      shown_result: call.shownResult ?? null,
      ...(call.error !== undefined && { error: call.error }),
      ...(call.denial && { denial: this.denial(call.denial) }),
      ...(call.isFromDemoFile && { from_demo_file: true }),
      location: this.location(call.location),
    };
  }

  private denial(denial: GatewayDenial): Denial {
    const { capability } = denial;
    if (denial.by !== "function")
      return { capability, refused_by: denial.cause === "budget" ? `${denial.by}-budget` : denial.by };
    return {
      capability,
      refused_by: "function",
      function: denial.function,
      location: this.location(denial.declaration),
    };
  }

  private json(text: string | undefined): Json | null {
    return text === undefined ? null : this.style.readJson(text);
  }

  private location({ file, start, end }: Location): RunLocation {
    return { file: this.name(file), ...lineRange(this.run.texts.get(file) ?? sourceText(""), { start, end }) };
  }

  private name(file: FileId): string {
    const name = this.names.get(file) ?? this.style.nameFile(file);
    this.names.set(file, name);
    return name;
  }
}

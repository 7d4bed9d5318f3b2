import { findBuiltin } from "../language/builtins";
import type { FileId, Location } from "../language/location";
import { lineRange, type SourceText, sourceText } from "../project/source-text";
import { UsageProblem } from "../project/usage-problem";
import type { LocationJson } from "../protocol/diagnostics";
import type { CallReport, Denial, ProgramReport, RunError, RunReport, StepReport } from "../protocol/run-report";
import { placeText } from "../protocol/run-text";
import type { CallRecord } from "../vm/call";
import { toPlain } from "../vm/convert/plain";
import { showValue } from "../vm/convert/show";
import { toMcpJson, toTaggedJson } from "../vm/convert/tagged";
import { HandlerFailure } from "../vm/handlers";
import type { Denial as GatewayDenial, StackFrame } from "../vm/run-error";
import { type TypedValue, ValueError } from "../vm/values/value";
import { sizeOf } from "./call-facts";
import type { Detail } from "./hooks";
import type { ReportBasis } from "./plan";

const MAX_FRAMES = 100;
const MAX_SHOWN_IN_CALL = 200;

export const HIDDEN_NOTE = "A live run shows no values. `--show-values` shows them.";

const DEFAULT_DETAIL: Detail = {
  json: "tagged",
  maxCalls: 100_000,
  maxOutputLines: 100_000,
  maxShownLength: Number.POSITIVE_INFINITY,
  // A report is held in memory until its run ends.
  maxCharacters: 200_000_000,
  hidesValues: false,
  hasDemoStarter: false,
  hasPlainResult: false,
};

export const NOTHING_RAN: ProgramReport<never> = {
  value: null,
  result: null,
  calls: [],
  calls_omitted: 0,
  debug_output: [],
  ui_output: [],
  steps: 0,
};

/** Why a run failed: an error of the VM, or one of the run itself. */
export interface Failure {
  readonly kind: string;
  readonly message: string;
  /** The message without the values that it quotes, if it quotes any. */
  readonly summary?: string;
  readonly location?: Location | undefined;
  readonly stack?: readonly StackFrame[];
  readonly denial?: GatewayDenial | undefined;
  readonly call?: CallReport<string> | undefined;
}

type ReportedCall = Omit<CallRecord, "location" | "site"> & { readonly site: Omit<CallRecord["site"], "location"> };
type CallCircumstances = Pick<CallReport, "attempt" | "answered_by" | "destination" | "tokens" | "location">;

/** How a run ended. A file's has a program, and a workflow's has steps. */
export interface Ending {
  readonly status: RunReport["status"];
  readonly error?: RunError | undefined;
  readonly program?: ProgramReport<string>;
  readonly steps?: readonly StepReport<string>[];
  readonly durationMs?: number;
}

/** Writes the report of one run, and keeps it within its limits. JSON stays text, so that Ints stay exact. */
export class Reporter {
  readonly detail: Detail;
  readonly notes = new Set<string>();
  private room: number;
  private readonly texts = new Map<FileId, SourceText>();

  constructor(
    private readonly basis: ReportBasis,
    detail: Partial<Detail> = {},
  ) {
    this.detail = { ...DEFAULT_DETAIL, ...detail };
    this.room = this.detail.maxCharacters;
  }

  get isFull(): boolean {
    return this.room <= 0;
  }

  keep(text: string): string {
    this.room -= text.length;
    return text;
  }

  show(value: TypedValue, maxLength: number = this.detail.maxShownLength): string {
    return this.keep(showValue(value, this.isFull ? Math.min(maxLength, MAX_SHOWN_IN_CALL) : maxLength));
  }

  /** A program's result, as its report has it. */
  result(
    value: TypedValue | undefined,
    isSecret = this.detail.hidesValues,
  ): Pick<ProgramReport<string>, "value" | "result" | "plain_result"> {
    if (value && isSecret) this.notes.add(HIDDEN_NOTE);
    if (!value || isSecret) return { value: null, result: null };
    return {
      value: this.show(value),
      result: this.json(value),
      ...(this.detail.hasPlainResult && { plain_result: toPlain(value) }),
    };
  }

  /** Null if no JSON is wanted, or if it is too large. */
  private json(value: TypedValue | undefined): string | null {
    if (!value || this.detail.json === "none") return null;
    try {
      const text = this.detail.json === "mcp" ? toMcpJson(value) : toTaggedJson(value);
      if (text.length <= this.room) return this.keep(text);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
    }
    this.notes.add("A value was too large to report as JSON, and `null` stands in its place.");
    return null;
  }

  call(record: ReportedCall, facts: CallCircumstances, maxLength = MAX_SHOWN_IN_CALL): CallReport<string> {
    const { hidesValues } = this.detail;
    const { site, fault } = record;
    const { values = [], result } = hidesValues ? {} : record;
    const cause = fault?.cause instanceof Error ? fault.cause : fault;
    const summary = cause instanceof HandlerFailure ? cause.details.summary : cause === fault && fault?.summary;
    if (hidesValues) this.notes.add(HIDDEN_NOTE);
    const shown = values.map((value) => this.show(value, maxLength));
    return {
      capability: site.capability,
      name: site.name,
      allowed: record.allowed,
      args: values.map((value) => this.json(value)),
      result: this.json(result),
      shown_args: shown,
      source_args: sourceArguments(site, shown),
      shown_result: result ? this.show(result, MAX_SHOWN_IN_CALL) : null,
      ...(fault && { error: hidesValues ? fault.summary : fault.message }),
      ...(fault &&
        !fault.denial && {
          failure: hidesValues ? summary || "the reason is hidden, as it may quote a value" : cause?.message,
        }),
      ...(hidesValues && { bytes: bytesOf(record) }),
      ...(fault?.denial && { denial: this.denial(fault.denial) }),
      ...facts,
      ...(facts.answered_by === "demo.json" && { from_demo_file: true }),
    };
  }

  error({ kind, message, summary = message, location, stack = [], denial, call }: Failure, step?: string): RunError {
    const isHidden = this.detail.hidesValues && summary !== message;
    if (isHidden) this.notes.add(HIDDEN_NOTE);
    return {
      kind,
      message: isHidden ? summary : message,
      summary,
      location: location ? this.location(location) : (call?.location ?? null),
      stack: stack.slice(0, MAX_FRAMES).map((frame) => ({ ...frame, location: this.location(frame.location) })),
      frame_count: stack.length,
      ...(denial && { denial: this.denial(denial) }),
      ...(call && { call: { ...call, args: [] } }),
      ...(step !== undefined && { step }),
    };
  }

  location({ file, start, end }: Location): LocationJson {
    const known = this.basis.files.get(file);
    const text = this.texts.get(file) ?? sourceText(known?.text ?? "");
    this.texts.set(file, text);
    return { file: known?.name ?? file, ...lineRange(text, { start, end }) };
  }

  /** Starts the message with its place, since a front end shows nothing else of such a problem. */
  usageProblem(message: string, location: Location): UsageProblem {
    return new UsageProblem(`${placeText(this.location(location))}: ${message}`);
  }

  report({ status, error, program = NOTHING_RAN, steps = [], durationMs = 0 }: Ending): RunReport<string> {
    const { summary, workflow } = this.basis;
    const common = { status, error: error ?? null, ...summary, notes: [...this.notes] };
    if (!workflow) return { ...common, status: error ? "failed" : "completed", ...program, duration_ms: durationMs };
    const confidence = steps.flatMap((step) => step.confidence ?? []);
    return {
      ...workflow,
      ...common,
      step_results: Object.fromEntries(steps.map((step) => [step.step_id, step])),
      step_order: steps.map((step) => step.step_id),
      total_duration_ms: Math.round(durationMs),
      ...(confidence.length > 0 && { confidence_gates: confidence }),
    };
  }

  private denial(denial: GatewayDenial): Denial {
    const { capability } = denial;
    if (denial.by === "function") {
      const location = this.location(denial.declaration);
      return { capability, refused_by: "function", function: denial.function, location };
    }
    const { by, cause } = denial;
    return { capability, refused_by: cause === "budget" ? `${by}-budget` : by, cause };
  }
}

function bytesOf({ site, values, result }: ReportedCall): CallReport["bytes"] {
  const sent = sourceArguments(site, values).reduce((sum, value) => sum + sizeOf(value), 0);
  return { sent, received: result ? sizeOf(result) : null };
}

/** An error of the run itself, which has no place in the source. */
export function runError(kind: string, message: string): RunError {
  return { kind, message, summary: message, location: null, stack: [], frame_count: 0 };
}

/** The report of a run that was refused, or that was ended from outside after `steps`. */
export function failedReport(
  basis: ReportBasis,
  failure: Failure,
  steps: readonly StepReport<string>[] = [],
  step?: string,
): RunReport<string> {
  const reporter = new Reporter(basis);
  const durationMs = steps.reduce((sum, each) => sum + each.duration_ms, 0);
  return reporter.report({ status: "failed", error: reporter.error(failure, step), steps, durationMs });
}

export function cancellationOf(signal: AbortSignal | undefined): Failure {
  return { kind: "Interrupted", message: typeof signal?.reason === "string" ? signal.reason : "the run was cancelled" };
}

/** Leaves out the arguments that a builtin adds for the gateway, such as the `"delete"` of `fs_delete`. */
export function sourceArguments<Value>({ origin, name }: ReportedCall["site"], values: readonly Value[]): Value[] {
  return values.slice(0, origin === "builtin" ? findBuiltin(name)?.parameters.length : undefined);
}

/** Turns the JSON texts of a report into what its reader wants. */
export function readReportJson<Json>(report: RunReport<string>, read: (text: string) => Json): RunReport<Json> {
  const json = (text: string | null): Json | null => (text === null ? null : read(text));
  const program = ({ result, calls }: ProgramReport<string>): Pick<ProgramReport<Json>, "result" | "calls"> => ({
    result: json(result),
    calls: calls.map((call) => ({ ...call, args: call.args.map(json), result: json(call.result) })),
  });
  if (!("step_results" in report)) return { ...report, ...program(report) };
  const steps = Object.entries(report.step_results).map(([id, step]) => [id, { ...step, ...program(step) }]);
  return { ...report, step_results: Object.fromEntries(steps) };
}

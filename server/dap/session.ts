import type { DebugProtocol } from "@vscode/debugprotocol";
import { URI } from "vscode-uri";
import {
  CAPABILITIES,
  type DebugRun,
  FAILURES,
  openDebugRun,
  type Stepping,
  type Stop,
  UsageProblem,
  type WorkflowPlan,
} from "../engine";
import { memoryExcess, nodeHost, records, toNativePath } from "../host";
import { DEBUG_QUESTION, type DebugQuestion, triggerQuestion } from "../protocol/runs";
import { ClientBreakpoints } from "./breakpoints";
import { findingLine, RunConsole } from "./console";
import { Dialect } from "./dialect";
import { Inspector, ROOT_THREAD } from "./inspector";
import { explainRefusal, readLaunch } from "./launch";

/** A client that has launched and then says nothing for this long is taken not to know `configurationDone`. */
const PATIENCE_MS = 3000;

const FILTERS: DebugProtocol.ExceptionBreakpointsFilter[] = [
  {
    filter: FAILURES,
    label: "Denials, broken contracts and errors",
    description: "Stop where the run or an actor fails, before any frame is left.",
    default: true,
  },
  ...CAPABILITIES.map(({ name, permits }) => ({
    filter: name,
    label: name,
    description: `Stop before each call that needs ${name} (${permits}).`,
    default: false,
  })),
];

const FEATURES: DebugProtocol.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsConditionalBreakpoints: true,
  supportsHitConditionalBreakpoints: true,
  supportsLogPoints: true,
  supportsEvaluateForHovers: true,
  supportsClipboardContext: true,
  supportsExceptionInfoRequest: true,
  supportsDelayedStackTraceLoading: true,
  supportsTerminateRequest: true,
  exceptionBreakpointFilters: FILTERS,
};

/** The life of one debug session. Clients launch and configure in either order, and the run begins after both. */
export class Session {
  private readonly dialect = new Dialect();
  private readonly output = new RunConsole(this.dialect, (body) => this.sendEvent("output", body));
  private readonly filters = new Set([FAILURES]);
  private readonly breakpoints = new ClientBreakpoints(this.dialect);
  private readonly ending = new AbortController();
  private run: DebugRun | undefined;
  /** Set while the run is held. */
  private held: { readonly inspector: Inspector; readonly release: (stepping?: Stepping) => void } | undefined;
  /** Takes the answer to the last question. */
  takeAnswer: (answer: unknown) => void = () => undefined;
  private isConfigured = false;
  private hasBegun = false;
  private patience: NodeJS.Timeout | undefined;

  constructor(private readonly sendEvent: (name: string, body?: object) => void) {}

  initialize(client: DebugProtocol.InitializeRequestArguments): DebugProtocol.Capabilities {
    this.dialect.adopt(client);
    setImmediate(() => this.sendEvent("initialized"));
    return FEATURES;
  }

  async launch(given: Readonly<Record<string, unknown>>): Promise<void> {
    const asksEditor = given.asksEditor === true;
    const state = asksEditor ? ((await this.ask({ kind: "state" })) as object) : {};
    if (this.run) throw new UsageProblem("This session has launched its program already.");
    const { output } = this;
    const request = readLaunch({ ...state, ...given });
    this.dialect.host = { ...nodeHost({ workingFolder: request.cwd }), records };
    const run: DebugRun = await openDebugRun(this.dialect.host, request, {
      filters: this.filters,
      signal: this.ending.signal,
      interruption: memoryExcess,
      // The console shows calls as they are made, so the report need keep none.
      detail: { json: "none", maxCalls: 0, maxShownLength: 100_000, maxCharacters: 10_000_000 },
      onStepStart: ({ step, position, total }) => output.write("stdout", `Step ${step} (${position} of ${total})`),
      onCall: (call) => output.call(call),
      askTrigger: async (trigger) => {
        const workflow = URI.file(toNativePath((run.prepared.plan as WorkflowPlan).file)).toString();
        const answer = asksEditor && (await this.ask({ workflow, ...triggerQuestion(trigger) }));
        return typeof answer === "string" ? answer : undefined;
      },
      onDebugLine: (line) => output.line("stdout", line),
      log: (text, location) => output.line("stdout", text, run.locate(location)),
      warn: (text, location) => output.line("stderr", text, run.locate(location)),
      hold: (stop) => this.hold(run, stop),
    });
    for (const finding of run.prepared.basis.summary.findings)
      output.write("stderr", findingLine(finding), finding.location);
    if (run.prepared.refusal) throw new UsageProblem(explainRefusal(run.prepared));
    this.run = run;
    this.dialect.changedSources = [...run.changedSources];
    for (const breakpoint of this.breakpoints.attach(run))
      this.sendEvent("breakpoint", { reason: "changed", breakpoint });
    this.patience = setTimeout(() => this.finishConfiguration(), PATIENCE_MS).unref();
    this.beginWhenReady();
  }

  finishConfiguration(): void {
    this.isConfigured = true;
    this.beginWhenReady();
  }

  setBreakpoints(request: DebugProtocol.SetBreakpointsArguments): DebugProtocol.Breakpoint[] {
    this.patience?.refresh();
    return this.breakpoints.set(request);
  }

  storedText({ source, sourceReference }: DebugProtocol.SourceArguments): string {
    const [, changed] = this.dialect.changedSources[(source?.sourceReference ?? sourceReference) - 1] ?? [];
    if (!changed) throw new UsageProblem("This session has no such stored text.");
    return changed.text;
  }

  setFilters({ filters }: DebugProtocol.SetExceptionBreakpointsArguments): DebugProtocol.Breakpoint[] {
    this.patience?.refresh();
    this.filters.clear();
    for (const filter of filters) this.filters.add(filter);
    return filters.map((id) => ({ verified: FILTERS.some(({ filter }) => filter === id) }));
  }

  /** While the program runs, one thread stands for all: pausing it pauses every actor. */
  threads(): DebugProtocol.Thread[] {
    return this.held?.inspector.threads() ?? [{ id: ROOT_THREAD, name: "main" }];
  }

  inspector(): Inspector {
    if (!this.held) throw new UsageProblem("The program is not paused.");
    return this.held.inspector;
  }

  resume(stepping?: Stepping): void {
    const { held } = this;
    this.held = undefined;
    // The answer to this request must reach the client before the next stop does.
    setImmediate(() => held?.release(stepping));
  }

  pause(): void {
    if (!this.held) this.run?.pause();
  }

  terminate(): void {
    this.ending.abort();
    this.takeAnswer(undefined);
    if (this.hasBegun) return;
    this.hasBegun = true;
    setImmediate(() => this.sendEvent("terminated"));
  }

  private ask(question: DebugQuestion): Promise<unknown> {
    return new Promise((resolve) => {
      this.takeAnswer = resolve;
      this.sendEvent(DEBUG_QUESTION, question);
    });
  }

  private hold(run: DebugRun, stop: Stop): Promise<Stepping | undefined> {
    return new Promise((release) => {
      this.held = { inspector: new Inspector(run, stop, this.dialect), release };
      this.output.stopped();
      this.sendEvent("stopped", this.held.inspector.event());
    });
  }

  private beginWhenReady(): void {
    const { run } = this;
    if (!run || !this.isConfigured || this.hasBegun) return;
    this.hasBegun = true;
    setImmediate(async () => {
      const hasCompleted = await this.execute(run).catch((error: unknown) => {
        console.error(error);
        this.output.write("stderr", `The debugger itself failed: ${String(error)}`);
        return false;
      });
      this.sendEvent("exited", { exitCode: hasCompleted ? 0 : 1 });
      this.sendEvent("terminated");
    });
  }

  private async execute(run: DebugRun): Promise<boolean> {
    this.output.begin(run.prepared);
    const report = await run.execute();
    this.held = undefined;
    if (this.ending.signal.aborted) this.output.write("stdout", "The run was stopped.");
    else this.output.end(report);
    return report.verdict ? !report.verdict.failure : report.status === "completed";
  }
}

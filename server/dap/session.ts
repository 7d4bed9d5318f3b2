import type { DebugProtocol } from "@vscode/debugprotocol";
import { Breakpoints } from "./breakpoints";
import { RunConsole, showFinding } from "./console";
import type { Stepping } from "./controller";
import { DebugRun } from "./debug-run";
import { Dialect } from "./dialect";
import { EXCEPTION_FILTERS, FAILURES } from "./exception-filters";
import { type Launch, prepareLaunch } from "./launch";
import { RequestProblem } from "./request-problem";
import { ROOT_THREAD, type Stop } from "./stop";

const MOST_FINDINGS_IN_REFUSAL = 5;
/** A client that has launched and then says nothing for this long is taken not to know `configurationDone`. */
const PATIENCE_MS = 3000;

const CAPABILITIES: DebugProtocol.Capabilities = {
  supportsConfigurationDoneRequest: true,
  supportsConditionalBreakpoints: true,
  supportsHitConditionalBreakpoints: true,
  supportsLogPoints: true,
  supportsEvaluateForHovers: true,
  supportsClipboardContext: true,
  supportsExceptionInfoRequest: true,
  supportsDelayedStackTraceLoading: true,
  supportsTerminateRequest: true,
  exceptionBreakpointFilters: [...EXCEPTION_FILTERS],
};

/** The life of one debug session. Clients launch and configure in either order, and the run begins after both. */
export class Session {
  private readonly dialect = new Dialect();
  private readonly breakpoints = new Breakpoints(this.dialect);
  private readonly filters = new Set([FAILURES]);
  private run: DebugRun | undefined;
  private isConfigured = false;
  private hasBegun = false;
  private patience: NodeJS.Timeout | undefined;

  constructor(private readonly sendEvent: (name: string, body?: object) => void) {}

  initialize(client: DebugProtocol.InitializeRequestArguments): DebugProtocol.Capabilities {
    this.dialect.adopt(client);
    setImmediate(() => this.sendEvent("initialized"));
    return CAPABILITIES;
  }

  launch(given: unknown): void {
    if (this.run) throw new RequestProblem("This session has launched its program already.");
    const launch = prepareLaunch(given);
    const { project, run, debuggee, debuggees } = launch;
    const { dialect, breakpoints, filters } = this;
    const output = new RunConsole(project, dialect, (body) => this.sendEvent("output", body));
    output.findings(run.findings);
    if (!run.plan) throw new RequestProblem(explainRefusal(launch));
    for (const breakpoint of debuggee ? breakpoints.attach(project, debuggees) : []) {
      this.sendEvent("breakpoint", { reason: "changed", breakpoint });
    }
    const stopped = (body: object): void => this.sendEvent("stopped", body);
    this.run = new DebugRun(launch, { dialect, filters, output, stopped });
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

  setFilters({ filters }: DebugProtocol.SetExceptionBreakpointsArguments): DebugProtocol.Breakpoint[] {
    this.patience?.refresh();
    this.filters.clear();
    for (const filter of filters) this.filters.add(filter);
    return filters.map((id) => ({ verified: EXCEPTION_FILTERS.some(({ filter }) => filter === id) }));
  }

  /** While the program runs, one thread stands for all: pausing it pauses every actor. */
  threads(): DebugProtocol.Thread[] {
    return this.run?.stop?.threads() ?? [{ id: ROOT_THREAD, name: "main" }];
  }

  stop(): Stop {
    if (!this.run?.stop) throw new RequestProblem("The program is not paused.");
    return this.run.stop;
  }

  resume(stepping?: Stepping): void {
    this.run?.resume(stepping);
  }

  pause(): void {
    this.run?.pause();
  }

  terminate(): void {
    this.run?.end();
    if (this.hasBegun) return;
    this.hasBegun = true;
    setImmediate(() => this.sendEvent("terminated"));
  }

  private beginWhenReady(): void {
    const { run } = this;
    if (!run || !this.isConfigured || this.hasBegun) return;
    this.hasBegun = true;
    setImmediate(async () => {
      const hasCompleted = await run.execute().catch((error: unknown) => {
        console.error(error);
        this.sendEvent("output", { category: "stderr", output: `The debugger itself failed: ${String(error)}\n` });
        return false;
      });
      this.sendEvent("exited", { exitCode: hasCompleted ? 0 : 1 });
      this.sendEvent("terminated");
    });
  }
}

function explainRefusal({ project, run: { findings, refusal } }: Launch): string {
  if (!findings.some(({ location }) => location === refusal?.location)) return refusal?.message ?? "";
  const rest = findings.length - MOST_FINDINGS_IN_REFUSAL;
  return [
    "The program has errors, so it cannot be debugged.",
    ...findings.slice(0, MOST_FINDINGS_IN_REFUSAL).map((finding) => showFinding(project, finding)),
    ...(rest > 0 ? [`The debug console has ${rest} more.`] : []),
  ].join("\n");
}

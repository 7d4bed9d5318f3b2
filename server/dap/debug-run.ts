import type { DebugProtocol } from "@vscode/debugprotocol";
import type { Location } from "../language/location";
import type { LocationJson } from "../protocol/diagnostics";
import type { Detail, LocalHooks } from "../run/hooks";
import type { RunView } from "../vm/debug/debugger";
import { execute } from "../vm/execute";
import type { RunConsole } from "./console";
import { type Cause, Controller, type Stepping } from "./controller";
import type { Dialect } from "./dialect";
import type { Debuggee, Launch } from "./launch";
import { memoryExcess } from "./memory";
import { Stop } from "./stop";

/** The console shows calls as they are made, so the outcome need keep none. */
const DETAIL: Partial<Detail> = { json: "none", maxCalls: 0, maxShownLength: 100_000, maxCharacters: 10_000_000 };

interface Client {
  readonly dialect: Dialect;
  readonly filters: ReadonlySet<string>;
  readonly output: RunConsole;
  stopped(body: DebugProtocol.StoppedEvent["body"]): void;
}

/** One launched run. */
export class DebugRun {
  /** Set while the run is held. */
  stop: Stop | undefined;
  private readonly controller: Controller | undefined;
  private readonly ending = new AbortController();
  private release: ((stepping: Stepping | undefined) => void) | undefined;

  constructor(
    private readonly launch: Launch,
    private readonly client: Client,
  ) {
    const { project, debuggee, stopOnEntry } = launch;
    if (!debuggee) return;
    this.controller = new Controller({
      project,
      debuggee,
      stopOnEntry,
      filters: client.filters,
      stop: (running, cause, run) => this.hold(running, cause, run),
      warn: (message, statement) => client.output.line("stderr", message, statement),
      log: (message, statement) => client.output.line("stdout", message, statement),
    });
  }

  /** Answers whether the run completed. */
  async execute(): Promise<boolean> {
    const { output } = this.client;
    output.begin(this.launch.run);
    const outcome = await this.launch.runs.execute(this.launch.run, this.hooks());
    this.stop = undefined;
    if (this.ending.signal.aborted) output.write("stdout", "The run was stopped.");
    else output.end(outcome, this.locate(outcome.error?.location));
    return outcome.status === "completed";
  }

  resume(stepping?: Stepping): void {
    const { release } = this;
    this.stop = this.release = undefined;
    // The answer to this request must reach the client before the next stop does.
    setImmediate(() => release?.(stepping));
  }

  pause(): void {
    if (!this.stop) this.controller?.pause();
  }

  end(): void {
    this.ending.abort("the debugger stopped the run");
  }

  private locate(place: LocationJson | null | undefined): Location | undefined {
    return place ? this.launch.runs.locationOf(this.launch.run, place) : undefined;
  }

  private hooks(): LocalHooks {
    const { output } = this.client;
    const { controller } = this;
    const debuggees = new Map(this.launch.debuggees.map((each) => [each.step?.id, each]));
    return {
      detail: DETAIL,
      signal: this.ending.signal,
      isResponsive: true,
      interruption: memoryExcess,
      onStepStart: ({ step, position, total }) => output.write("stdout", `Step ${step} (${position} of ${total})`),
      onCall: (call) => output.call(call, this.locate(call.location)),
      onDebugLine: (line) => output.line("stdout", line),
      executeProgram(program, options, step) {
        const running = debuggees.get(step);
        if (!controller || !running) return execute(program, options);
        controller.beginAttempt(running);
        // A step's `timeout_ms` would run out while the user looks around.
        return execute(running.program, {
          ...options,
          limits: { ...options.limits, timeoutMs: undefined },
          debugger: controller,
        });
      },
    };
  }

  private hold(debuggee: Debuggee, cause: Cause, run: RunView): Promise<Stepping | undefined> {
    const { dialect, output, stopped } = this.client;
    this.stop = new Stop({ project: this.launch.project, debuggee, dialect }, cause, run);
    output.stopped();
    stopped(this.stop.event());
    return new Promise((resolve) => {
      this.release = resolve;
    });
  }
}

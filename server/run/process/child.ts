import { type ChildProcess, fork } from "node:child_process";
import type { Socket } from "node:net";
import { systemReason } from "../../host/system-error";
import type { RunReport, StepReport } from "../../protocol/run-report";
import type { RunHooks } from "../hooks";
import type { RunPlan } from "../plan";
import { cancellationOf, type Failure, failedReport } from "../reporter";
import type { RunState } from "../state";
import {
  type ChildQuestion,
  type FromRunProcess,
  memoryLimitMessage,
  type ProcessLimits,
  type ToRunProcess,
  timeLimitMessage,
} from "./messages";

/** The process stops itself at the time limit, with a position. This is for one that is stuck in a single operation. */
const GRACE_MS = 2000;
const MAX_COMPLAINT_LENGTH = 8192;

/** One run process. It takes one run at a time, and never keeps its parent alive while it is idle. */
export class Child {
  isUsable = true;
  private readonly process: ChildProcess;
  private complaint = "";
  private lastFiles: RunPlan["basis"]["files"] | undefined;
  private onEnd: ((error: Failure) => void) | undefined;

  constructor(
    bundle: string,
    private readonly limits: ProcessLimits,
  ) {
    this.process = fork(bundle, [String(process.pid)], {
      // The parent's own flags, such as `--inspect`, are not for this process.
      execArgv: [`--max-old-space-size=${limits.memoryMiB}`],
      env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
    });
    this.process.stderr?.setEncoding("utf8").on("data", (text: string) => {
      if (this.complaint.length < MAX_COMPLAINT_LENGTH) this.complaint += text;
    });
    this.process.on("error", (error) => this.stop(ended(`could not be reached: ${systemReason(error)}`)));
    this.process.on("close", (status, signal) =>
      this.stop(this.explain(signal ? `was ended by ${signal}` : `exited with status ${status}`)),
    );
    this.holdParent(false);
  }

  run(plan: RunPlan, state: RunState, hooks: RunHooks): Promise<RunReport<string>> {
    return new Promise((resolve) => {
      const steps: StepReport<string>[] = [];
      let running: string | undefined;
      let deadline = performance.now() + this.limits.timeMs + GRACE_MS;
      let timer: NodeJS.Timeout | undefined;
      const startClock = (): void => {
        const error = { kind: "Interrupted", message: timeLimitMessage(this.limits) };
        timer = setTimeout(() => this.stop(error), deadline - performance.now());
      };
      const cancel = (): void => this.stop(cancellationOf(hooks.signal));
      const finish = (report: RunReport<string>): void => {
        clearTimeout(timer);
        hooks.signal?.removeEventListener("abort", cancel);
        this.process.removeAllListeners("message");
        this.onEnd = undefined;
        this.holdParent(false);
        resolve(report);
      };
      const ask = async ({ kind, question }: ChildQuestion): Promise<void> => {
        clearTimeout(timer);
        const asked = performance.now();
        const asking = kind === "gate" ? hooks.askGate?.(question) : hooks.askTrigger?.(question);
        // An editor that cannot ask leaves the run paused.
        const answer = await asking?.catch(() => undefined);
        if (!this.isUsable) return;
        deadline += performance.now() - asked;
        startClock();
        this.send({ kind: "answer", answer });
      };

      this.onEnd = (error) => finish(failedReport(plan.basis, error, steps, running));
      this.process.on("message", async (message: FromRunProcess) => {
        if (message.kind === "step-start") {
          running = message.progress.step;
          hooks.onStepStart?.(message.progress);
        } else if (message.kind === "step-end") {
          steps.push(message.step);
          hooks.onStepEnd?.(message.step, message.error);
        } else if (message.kind !== "done") {
          await ask(message);
        } else {
          finish(message.report);
          if (message.isSpent) this.stop();
        }
      });
      hooks.signal?.addEventListener("abort", cancel);
      this.holdParent(true);
      startClock();
      const keepsFiles = plan.basis.files === this.lastFiles;
      this.lastFiles = plan.basis.files;
      const sent = keepsFiles ? { ...plan, basis: { ...plan.basis, files: new Map() } } : plan;
      this.send({ kind: "run", plan: sent, keepsFiles, state, detail: hooks.detail ?? {}, limits: this.limits });
    });
  }

  /** A run in progress ends with the error. */
  stop(error: Failure = cancellationOf(undefined)): void {
    if (this.isUsable) {
      this.isUsable = false;
      this.process.kill("SIGKILL");
    }
    this.onEnd?.(error);
  }

  private send(message: ToRunProcess): void {
    try {
      this.process.send(message);
    } catch (error) {
      this.stop(ended(`could not be handed the program: ${systemReason(error)}`));
    }
  }

  private explain(ending: string): Failure {
    if (/out of memory|invalid (table )?size/i.test(this.complaint))
      return { kind: "Interrupted", message: memoryLimitMessage(this.limits) };
    const cause = /^\w*Error\b.*$/m.exec(this.complaint)?.[0];
    return ended(`${ending} before the run had finished${cause ? ` (${cause})` : ""}`);
  }

  private holdParent(isHeld: boolean): void {
    for (const handle of [this.process, this.process.channel, this.process.stderr as Socket | null]) {
      if (isHeld) handle?.ref();
      else handle?.unref();
    }
  }
}

function ended(what: string): Failure {
  return { kind: "RunProcessEnded", message: `the run process ${what}` };
}

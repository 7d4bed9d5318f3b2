import type { RunError, StepReport } from "../../protocol/run-report";
import { timestamp } from "../hooks";
import type { PlannedStep, WorkflowPlan } from "../plan";
import type { RunContext } from "../program-run";
import { cancellationOf, type Ending, type Failure, HIDDEN_NOTE } from "../reporter";
import { firstInDoubt, prepareToGoOn } from "./going-on";
import { executeSourceStep, interruptionOf, replaySourceStep } from "./source-step";
import { type StepEnding, StepResults } from "./step-results";
import { keepEnding, storedStepReport } from "./stored-report";
import { executeGate, executeTrigger } from "./waiting-steps";

/** Why a run stops before its last step. Without a failure, it waits at a gate or a trigger. */
interface Halt {
  readonly status: "failed" | "paused";
  readonly failure?: Failure | undefined;
  readonly step?: string | undefined;
}

/** Runs the steps that have not completed, and puts the run's end on record. */
export async function executeSteps(context: RunContext, plan: WorkflowPlan): Promise<Ending> {
  const { journal, reporter, storedReporter, machine } = context;
  const started = performance.now();
  const results = new StepResults(context, plan);
  const reports = new Map<string, StepReport<string>>();
  if (plan.replayed) return replaySteps(context, plan, results);
  for (const note of context.hooks.earlierNotes ?? []) reporter.notes.add(note);

  const obstacle = prepareToGoOn(context, plan);
  const halt: Halt | undefined = obstacle ?? (await runInOrder(context, plan, results, reports));
  const durationMs = journal.state.durationMs + performance.now() - started;
  const stop = ({ status, failure, step }: Partial<Halt>): Ending => {
    if (journal.isKept) {
      const notes = [...reporter.notes].filter((note) => note !== HIDDEN_NOTE);
      const ending = keepEnding(journal, failure && storedReporter.error(failure, step), notes);
      const hasDoubt = firstInDoubt(journal, plan.steps) !== undefined;
      const at = timestamp(machine);
      journal.add({ kind: "stop", at, status: status ?? "completed", isInDoubt: hasDoubt, durationMs, ending });
    }
    return { status: status ?? "completed", error: failure && reporter.error(failure, step), durationMs };
  };
  const unrecorded = (): Halt | undefined =>
    journal.trouble === undefined
      ? undefined
      : {
          status: "failed",
          failure: { ...halt?.failure, kind: "RecordFailed", message: journal.trouble, summary: journal.trouble },
          step: halt?.step,
        };
  let ending = stop(unrecorded() ?? halt ?? {});
  const lost = unrecorded();
  if (lost?.failure) ending = { ...ending, status: "failed", error: reporter.error(lost.failure, lost.step) };
  const steps = plan.steps.flatMap(({ id }) => reports.get(id) ?? storedStepReport(context, id) ?? []);
  return { ...ending, steps };
}

/**
 * Starts each step once those that it depends on have completed, in the order of the plan. After a step fails or waits,
 * none is started, and those under way run to their end.
 */
async function runInOrder(
  context: RunContext,
  plan: WorkflowPlan,
  results: StepResults,
  reports: Map<string, StepReport<string>>,
): Promise<Halt | undefined> {
  const { hooks, journal, reporter } = context;
  const queue = new ReadySteps(plan.steps);
  const running = new Set<Promise<void>>();
  const stateOf = ({ id }: PlannedStep) => journal.state.steps.get(id);
  const mayAsk = (step: PlannedStep): boolean =>
    step.kind !== "source" && !stateOf(step)?.decision && stateOf(step)?.payload === undefined;
  let halt: Halt | undefined;
  let position = 0;

  const run = async (step: PlannedStep): Promise<void> => {
    hooks.onStepStart?.({ step: step.id, position, total: plan.steps.length });
    const { report, failure } = await executeStep(context, step, results);
    reports.set(step.id, report);
    hooks.onStepEnd?.(report, failure && reporter.error(failure, step.id));
    if (failure) halt = halt?.failure ? halt : { status: "failed", failure, step: step.id };
    else if (report.status === "completed") queue.complete(step);
    else if (hooks.signal?.aborted) halt ??= { status: "failed", failure: cancellationOf(hooks.signal) };
    else halt ??= { status: "paused" };
  };

  try {
    for (;;) {
      // A question gets the terminal or the editor to itself.
      const hasRoom = !halt && running.size < (hooks.concurrency ?? 1);
      const step = hasRoom ? queue.take((each) => running.size === 0 || !mayAsk(each)) : undefined;
      if (!step && running.size === 0) return halt;
      if (!step) {
        await Promise.race(running);
        continue;
      }
      position += 1;
      if (stateOf(step)?.end?.status === "completed") {
        results.release(step);
        queue.complete(step);
        continue;
      }
      // A signal is only seen on a turn of the event loop, which steps without a waiting call never take.
      if (hooks.isResponsive) await new Promise(setImmediate);
      const failure = interruptionOf(context, step);
      if (failure) halt ??= { status: "failed", failure };
      if (halt) continue;
      const isAsking = mayAsk(step);
      const task: Promise<void> = run(step).finally(() => running.delete(task));
      running.add(task);
      if (isAsking) await task;
    }
  } finally {
    // If a hook has thrown, the other steps must still end before their handlers and journal are closed.
    await Promise.allSettled(running);
  }
}

function executeStep(context: RunContext, step: PlannedStep, results: StepResults): Promise<StepEnding> {
  if (step.kind === "source") return executeSourceStep(context, step, results);
  return step.kind === "approval_gate" ? executeGate(context, step, results) : executeTrigger(context, step, results);
}

/** The steps whose dependencies have all completed. */
class ReadySteps {
  private readonly ready: PlannedStep[] = [];
  private readonly positions = new Map<PlannedStep, number>();
  private readonly missing = new Map<PlannedStep, number>();
  private readonly dependents = new Map<string, PlannedStep[]>();

  constructor(steps: readonly PlannedStep[]) {
    for (const [position, step] of steps.entries()) {
      // A step that is given its inputs has dependencies outside the plan.
      const awaited = step.dependencies.flatMap((id) => this.dependents.get(id)?.push(step) ?? []);
      this.dependents.set(step.id, []);
      this.positions.set(step, position);
      this.missing.set(step, awaited.length);
      if (awaited.length === 0) this.ready.push(step);
    }
  }

  /** The first in the order of the plan that is wanted. */
  take(isWanted: (step: PlannedStep) => boolean): PlannedStep | undefined {
    const index = this.ready.findIndex(isWanted);
    return index < 0 ? undefined : this.ready.splice(index, 1)[0];
  }

  complete({ id }: PlannedStep): void {
    const { ready, positions, missing } = this;
    for (const step of this.dependents.get(id) ?? []) {
      missing.set(step, (missing.get(step) as number) - 1);
      if (missing.get(step) !== 0) continue;
      const before = ready.findLastIndex((each) => (positions.get(each) as number) < (positions.get(step) as number));
      ready.splice(before + 1, 0, step);
    }
  }
}

/** A step that fails as it did before is no difference. Only a replay of that one step ends with its error. */
async function replaySteps(context: RunContext, plan: WorkflowPlan, results: StepResults): Promise<Ending> {
  const { hooks, reporter } = context;
  const replayed = plan.steps.filter(({ id }) => plan.replayed?.has(id));
  const steps: StepReport<string>[] = [];
  let error: RunError | undefined;
  for (const step of replayed) {
    if (step.kind !== "source" || error) continue;
    hooks.onStepStart?.({ step: step.id, position: steps.length + 1, total: replayed.length });
    const { report, failure, isSame } = await replaySourceStep(context, step, results);
    steps.push(report);
    hooks.onStepEnd?.(report, failure && reporter.error(failure, step.id));
    if (failure && (!isSame || plan.basis.workflow?.step === step.id)) error = reporter.error(failure, step.id);
  }
  const durationMs = steps.reduce((sum, step) => sum + step.duration_ms, 0);
  return { status: error ? "failed" : "completed", error, steps, durationMs };
}

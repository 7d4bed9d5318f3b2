import type { FunctionCode, Program } from "./bytecode";
import type { ExecutionOptions, Outcome } from "./execution";
import { describeFault, link } from "./link";
import type { RunError } from "./run-error";
import { Fault } from "./run-error";
import { NO_CALLERS } from "./runtime/capability-calls";
import { Machine } from "./runtime/machine";
import type { FunctionValueType } from "./value-type";
import { TypedValue } from "./values/value";
import { verify } from "./verify/verify";

/** Verifies, translates and runs a program. It rejects for invalid bytecode; any other failure is an outcome. */
export async function execute(program: Program, options: ExecutionOptions): Promise<Outcome> {
  return runEntry(machineFor(program, options), program, options);
}

/**
 * An `execute` for many short calls, one after another, into programs that differ only in their entry. It translates each
 * once, and again after a call that failed. All calls must have the same limits.
 */
export function repeatedExecute(): typeof execute {
  const machines = new Map<Program["functions"], Machine>();
  return async (program, options) => {
    const machine = machines.get(program.functions)?.restart(options) ?? machineFor(program, options);
    machines.delete(program.functions);
    const outcome = await runEntry(machine, program, options);
    if (outcome.status === "completed") machines.set(program.functions, machine);
    return outcome;
  };
}

function machineFor(program: Program, options: ExecutionOptions): Machine {
  verify(program);
  return new Machine(link(program), options);
}

async function runEntry(machine: Machine, program: Program, options: ExecutionOptions): Promise<Outcome> {
  const { linked, scheduler } = machine;
  const { result } = linked.types[(program.functions[program.entry] as FunctionCode).type] as FunctionValueType;
  const describe = (fault: Fault, actorFunction: number): RunError =>
    describeFault(fault, fault.sites, actorFunction, linked);
  const start = performance.now();
  machine.watchdog.start(start);
  let ending: { status: "completed"; value: TypedValue } | { status: "failed"; error: RunError };
  try {
    const values = options.arguments?.map(({ value }) => value);
    ending = {
      status: "completed",
      value: new TypedValue(await scheduler.run(program.entry, NO_CALLERS, values), result),
    };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    ending = {
      status: "failed",
      error: describe(error, scheduler.actors.length > 0 ? scheduler.current.function : program.entry),
    };
  }
  return {
    durationMs: performance.now() - start,
    steps: machine.counter.steps,
    passedReferenceDepth: machine.passedReferenceDepth,
    actorFailures: scheduler.failures.map(({ actor, fault }) => ({
      actor: actor.id,
      error: describe(fault, actor.function),
    })),
    ...ending,
  };
}

import { type CapabilitySet, hasCapability } from "../../capabilities/capability-set";
import { type Effect, forEachInstruction, type Instruction, type Program } from "../bytecode";
import { hasOutput } from "../runtime/builtins";

/**
 * How each function is called. The tables go on after the functions with one entry for each type, which stands for the
 * calls of a function value of that type.
 */
export interface Conventions {
  /** It may have to wait, itself or in a callee. */
  readonly isGenerator: readonly boolean[];
  /** It can reach a capability instruction, and so is told who called it. */
  readonly takesCallers: readonly boolean[];
  /** It is called, and nobody could tell if a call of it were made twice. */
  readonly isRepeatable: readonly boolean[];
  readonly waiting: CapabilitySet;
}

export function callingConventions(program: Program, waiting: CapabilitySet): Conventions {
  const { functions, types, effects } = program;
  const callers = Array.from({ length: functions.length + types.length }, (): number[] => []);
  const waiters: number[] = [];
  const performers: number[] = [];
  const observed: number[] = [];
  for (const [index, { body }] of functions.entries()) {
    forEachInstruction(body, (instruction) => {
      if (instruction.op === "call") callers[instruction.function]?.push(index);
      if (instruction.op === "call-value") callers[valueCall(program, instruction.type)]?.push(index);
      if (instruction.op === "function") {
        callers[instruction.function]?.push(valueCall(program, functions[instruction.function]?.type as number));
      }
      if (isObserved(instruction)) observed.push(index);
      if (instruction.op === "receive") waiters.push(index);
      if (instruction.op !== "capability") return;
      performers.push(index);
      if (hasCapability(waiting, (effects[instruction.effect] as Effect).capability)) waiters.push(index);
    });
  }
  const withCallers = (reached: number[]): boolean[] => {
    const marks = callers.map(() => false);
    for (const node of reached) {
      if (marks[node]) continue;
      marks[node] = true;
      for (const caller of callers[node] ?? []) reached.push(caller);
    }
    return marks;
  };
  const isRepeatable = withCallers(observed).map((isSeen, node) => !isSeen && callers[node]?.length !== 0);
  return { isGenerator: withCallers(waiters), takesCallers: withCallers(performers), isRepeatable, waiting };
}

/** Whether the instruction leaves a trace outside the program's own values. */
function isObserved(instruction: Instruction): boolean {
  const { op } = instruction;
  if (op === "builtin") return hasOutput(instruction.name);
  return op === "capability" || op === "receive" || op === "contract" || op === "statement";
}

export function valueCall(program: Program, type: number): number {
  return program.functions.length + type;
}

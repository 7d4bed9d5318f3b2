import { type FunctionCode, forEachInstruction, TYPE } from "../bytecode";
import type { DebugSession } from "../debug/debug-session";
import type { ExecutionOptions } from "../execution";
import type { LinkedProgram } from "../link";
import type { CapabilityInstruction } from "../runtime/capability-calls";
import type { QuickCalls } from "../runtime/quick-calls";
import type { Scheduler } from "../runtime/scheduler";
import type { StepCounter } from "../runtime/step-counter";
import type { Value } from "../values/value";
import type { Conventions } from "./conventions";
import { type Constants, Variables } from "./variables";

/** A value on the bytecode's stack, as a JavaScript expression that has no effect and cannot fail. */
export interface Operand {
  readonly code: string;
  /** A name or a literal, which may be written twice. */
  readonly isAtom: boolean;
  readonly readsLocals: boolean;
  /** The temporaries that it reads. They are free again once it is used. */
  readonly temporaries: readonly string[];
  /** For an Int that is sure to be a number, the most that its size can be. */
  readonly bound?: number | undefined;
  readonly constant?: unknown;
}

/** How one set of a program's functions is written. */
export interface Translation extends Conventions {
  /** Called when the fuel has run out. A generator waits for what it gives. */
  readonly refuel: () => unknown;
  /** The plain functions that generators try first. */
  readonly quick?: { readonly calls: QuickCalls; readonly functions: readonly unknown[] };
}

/** Longer expressions are stored, so that a long chain does not nest in the JavaScript parser. */
const MAX_EXPRESSION_LENGTH = 200;

/** The text of one JavaScript function while it is written, with the operands that are not yet used. */
export class FunctionWriter {
  readonly runtime: Runtime;
  readonly conventions: Translation;
  readonly index: number;
  readonly code: FunctionCode;
  readonly constants: Constants;
  readonly variables: Variables;
  readonly parameterCount: number;
  text = "";
  stack: Operand[] = [];
  /** The most arguments that one of its calls passes. */
  widestCall = 0;

  constructor(runtime: Runtime, conventions: Translation, constants: Constants, index: number) {
    const { functions, types } = runtime.linked.program;
    this.runtime = runtime;
    this.conventions = conventions;
    this.constants = constants;
    this.index = index;
    this.code = functions[index] as FunctionCode;
    this.parameterCount = (types[this.code.type]?.parts.length as number) - 1;
    this.variables = new Variables(this.parameterCount, this.code.locals.length, carriedFloats(this.code));
  }

  name(value: unknown, key?: unknown): string {
    return this.constants.nameOf(value, key);
  }

  /** A statement that uses up its operands. */
  write(statement: string, ...operands: readonly Operand[]): void {
    this.text += `${statement}\n`;
    this.release(operands);
  }

  release(operands: readonly Operand[]): void {
    for (const { temporaries } of operands) this.variables.release(temporaries);
  }

  pushConstant(code: string, constant: unknown, bound?: number): void {
    this.stack.push({ code, isAtom: true, readsLocals: false, temporaries: [], bound, constant });
  }

  pushLocal(local: number): void {
    this.stack.push({ code: this.variables.local(local), isAtom: true, readsLocals: true, temporaries: [] });
  }

  pushTemporary(name: string, bound?: number): void {
    this.stack.push(temporary(name, bound));
  }

  pushExpression(code: string, operands: readonly Operand[], bound?: number): void {
    const readsLocals = operands.some((operand) => operand.readsLocals);
    const temporaries = operands.flatMap((operand) => operand.temporaries);
    const operand = { code: `(${code})`, isAtom: false, readsLocals, temporaries, bound };
    this.stack.push(code.length > MAX_EXPRESSION_LENGTH ? this.store(operand) : operand);
  }

  /** For what may fail or has an effect. The target is none of the operands. */
  compute(operands: readonly Operand[], statement: (target: string) => string, bound?: number): void {
    const target = this.variables.takeTemporary();
    this.write(statement(target));
    this.release(operands);
    this.pushTemporary(target, bound);
  }

  pop(): Operand {
    return this.stack.pop() as Operand;
  }

  popAtom(): Operand {
    const operand = this.pop();
    return operand.isAtom ? operand : this.store(operand);
  }

  popMany(count: number): Operand[] {
    return this.stack.splice(this.stack.length - count);
  }

  /** Before a local may change: operands that wait must keep the values they had. */
  settle(): void {
    for (const [position, operand] of this.stack.entries()) {
      if (operand.readsLocals) this.stack[position] = this.store(operand);
    }
  }

  /** Counts one step. Without a site, a failure is the caller's. */
  step(site?: number): string {
    return (
      (site === undefined ? "" : `at=${site};`) +
      (this.conventions.isGenerator[this.index] ? waitFor("step()") : "step();")
    );
  }

  private store(operand: Operand): Operand {
    const target = this.variables.takeTemporary();
    this.write(`${target}=${operand.code};`, operand);
    return temporary(target, operand.bound);
  }
}

/** Yields what the call gives, if it gives anything. */
export function waitFor(call: string): string {
  return `if(w=${call})yield w;`;
}

export function operandList(operands: readonly Operand[]): string {
  return operands.map(({ code }) => code).join();
}

/** The Float locals that a function with a loop sets more than once. */
function carriedFloats({ body, locals }: FunctionCode): number[] {
  const sets = locals.map(() => 0);
  let hasLoop = false;
  if (!locals.includes(TYPE.float)) return [];
  forEachInstruction(body, (instruction) => {
    hasLoop ||= instruction.op === "while" || instruction.op === "for";
    if (instruction.op === "set") (sets[instruction.local] as number)++;
  });
  return hasLoop ? [...sets.keys()].filter((local) => locals[local] === TYPE.float && (sets[local] as number) > 1) : [];
}

function temporary(name: string, bound: number | undefined): Operand {
  return { code: name, isAtom: true, readsLocals: false, temporaries: [name], bound };
}

/** The run that code is translated for. */
export interface Runtime {
  readonly linked: LinkedProgram;
  readonly options: ExecutionOptions;
  readonly counter: StepCounter;
  readonly scheduler: Scheduler;
  readonly debugSession: DebugSession | undefined;
  /** A call whose depth is greater asks `isPastStack`. */
  readonly room: number;
  /** Fails at the frame limit. */
  isPastStack(depth: number): boolean;
  callOnHeap(target: number, passed: readonly unknown[]): Value;
  /** What to throw on, when an error leaves a frame that was at the site. */
  unwind(error: unknown, site: number): unknown;
  capabilityInstruction(effect: number): CapabilityInstruction;
}

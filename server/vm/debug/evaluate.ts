import type { ImportItem, Let } from "../../../grammar/ast";
import { parse } from "../../../grammar/parse";
import { namesIn } from "../../capabilities/capability-set";
import { DENY_ALL } from "../../capabilities/policy";
import { checkModule } from "../../language/check-module";
import type { CheckedFunction, Module } from "../../language/module";
import { showType } from "../../language/show";
import { sameType } from "../../language/types";
import type { FunctionCode, Program } from "../bytecode";
import { compileFunction, compileMain, holdsReturn } from "../compile/compile";
import { compileValue } from "../compile/compile-code";
import { FunctionBuilder } from "../compile/function-builder";
import { Declarations, ProgramBuilder } from "../compile/program-builder";
import { EventLog } from "../event-log";
import { execute } from "../execute";
import type { Limits } from "../execution";
import { CapabilityGateway } from "../gateway";
import { link } from "../link";
import { type FunctionValueType, type ValueType, variantsOf } from "../value-type";
import type { TypedValue } from "../values/value";
import type { Frame, Local } from "./debugger";

type Evaluation = { readonly value: TypedValue } | { readonly error: string };

/** Serves any frame that has the same locals, such as the later stops at one breakpoint. */
export type Evaluator = (frame: Frame) => Promise<Evaluation>;

const LIMITS = { maxSteps: 1_000_000, timeoutMs: 2000 };
const ONLY_PURE = "only pure expressions are evaluated, and this one";
const NOT_AN_EXPRESSION = "this is not a single expression";

/**
 * Compiles a pure expression over the locals of a frame of the program `root`, or says why it cannot be. It is checked as
 * a function at the end of the frame's file, and `firstError` puts that file's first error into words.
 */
export function prepareExpression(
  root: Module,
  frame: Frame,
  text: string,
  firstError: (module: Module) => string | undefined,
  interruption?: Limits["interruption"],
): Evaluator | string {
  if (text.trim() === "") return NOT_AN_EXPRESSION;
  const words = wordsIn(text);
  const locals = frame.locals(words);
  // A lone local needs no compiling, so it has a value even if its type cannot be written down.
  if (locals[0]?.name === text.trim()) return async (stopped) => readLocal(stopped, text.trim());
  const parameters = locals.map(({ name, value }) => `${name}: ${showType(value.type)}`).join(", ");
  const original = new Declarations(root).moduleOf(frame.location.file);
  const module = withFunction(original, `(${parameters}) { let _ = (\n${text}\n) }`);
  const checked = module.functions.at(-1) as CheckedFunction;
  const [statement, ...more] = checked.item.body?.statements ?? [];
  const unnameable = "a local in it has a type that this file has no name for";
  const isInHeader = ({ start }: { start: number }): boolean => start < checked.item.signatureEnd;
  if ([...checked.item.problems, ...checked.problems].some(isInHeader)) return unnameable;
  const error = firstError(module);
  if (error !== undefined) return error;
  const isAlone = module.functions.length === original.functions.length + 1 && more.length === 0;
  if (!isAlone || statement?.kind !== "let" || holdsReturn(statement)) return NOT_AN_EXPRESSION;
  const needs = checked.uses.reduce((set, use) => set | use.needs, 0);
  if (needs !== 0) return `${ONLY_PURE} needs ${namesIn(needs).join(", ")}`;

  const program = compileExpression(
    root,
    checked,
    statement,
    locals.some(({ value }) => mayHoldFunction(value.type)),
  );
  const type = link(program).types[(program.functions[program.entry] as FunctionCode).type] as FunctionValueType;
  if (locals.some(({ value }, index) => !sameType(value.type, type.parameters[index] ?? value.type))) return unnameable;
  return (stopped) => evaluate(program, locals, stopped.locals(words), { ...LIMITS, interruption });
}

/** Among them are the names of all the locals that an expression uses. */
export function wordsIn(expression: string): Set<string> {
  return new Set(expression.match(/\w+/g));
}

function readLocal(frame: Frame, name: string): Evaluation {
  return frame.locals(new Set([name]))[0] ?? notInScope(name);
}

function notInScope(name: string): Evaluation {
  return { error: `\`${name}\` is not in scope here` };
}

function mayHoldFunction(type: ValueType): boolean {
  const types = new Set([type]);
  for (const each of types) {
    if (each.kind === "function") return true;
    if (each.kind === "list") types.add(each.item);
    if (each.kind === "map") types.add(each.value);
    if (each.kind === "record") for (const field of each.fields) types.add(field.type);
    for (const { payload } of variantsOf(each)) if (payload) types.add(payload);
  }
  return false;
}

function withFunction(module: Module, afterName: string): Module {
  let name = "evaluated";
  while (module.scope.functions.has(name)) name += "_";
  const tree = parse(`${module.tree.text}\nfn ${name}${afterName}`, module.tree);
  const items = tree.items.filter((item) => item.kind === "import");
  const imports = module.imports.map((resolved, index) => ({ ...resolved, item: items[index] as ImportItem }));
  return checkModule(module.file, tree, imports, module, module.subject);
}

/**
 * For the function values of the stopped run to have the same indices here, `main` must come first. Otherwise it is left
 * out, since each turn of a condition would pay for the whole program.
 */
function compileExpression(root: Module, checked: CheckedFunction, { value }: Let, takesFunctions: boolean): Program {
  const program = takesFunctions ? compileMain(root, false) : new ProgramBuilder(root, false);
  const entry = program.reach(checked);
  program.compilePending((next) => {
    if (next !== checked) return compileFunction(next, program);
    const code = new FunctionBuilder(checked, program, 0);
    compileValue(code, value);
    return code.finish(checked.typeOf(value));
  });
  return program.finish(entry);
}

async function evaluate(
  program: Program,
  expected: readonly Local[],
  given: readonly Local[],
  limits: Limits,
): Promise<Evaluation> {
  const locals = new Map(given.map(({ name, value }) => [name, value]));
  const values: TypedValue[] = [];
  for (const { name, value } of expected) {
    const current = locals.get(name);
    if (!current || !sameType(current.type, value.type)) return notInScope(name);
    values.push(current);
  }
  const outcome = await execute(program, {
    gateway: new CapabilityGateway(DENY_ALL),
    handlers: { waiting: 0, handle: () => undefined },
    log: new EventLog(),
    limits,
    arguments: values,
  });
  if (outcome.status === "completed") return { value: outcome.value };
  return { error: outcome.error.kind === "Deadlock" ? `${ONLY_PURE} waits for a message` : outcome.error.message };
}

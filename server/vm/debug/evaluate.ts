import type { ImportItem, Let } from "../../../grammar/ast";
import { parse } from "../../../grammar/parse";
import { namesIn } from "../../capabilities/capability-set";
import { DENY_ALL } from "../../capabilities/policy";
import { checkModule } from "../../language/check-module";
import type { CheckedFunction, Module } from "../../language/module";
import { showType } from "../../language/show";
import { sameType } from "../../language/types";
import type { FunctionCode, Program } from "../bytecode";
import { compileMain } from "../compile/compile";
import { compileValue } from "../compile/compile-code";
import { compileFunction, holdsReturn } from "../compile/compile-function";
import { Declarations } from "../compile/declarations";
import { FunctionBuilder } from "../compile/function-builder";
import { EventLog } from "../event-log";
import { execute } from "../execute";
import { CapabilityGateway } from "../gateway";
import { link } from "../link";
import type { FunctionValueType } from "../value-type";
import type { TypedValue } from "../values/value";
import type { Frame } from "./debugger";

type Evaluation = { readonly value: TypedValue } | { readonly error: string };

/** Serves any frame that has the same locals, such as the later stops at one breakpoint. */
export type Evaluator = (frame: Frame) => Promise<Evaluation>;

const LIMITS = { maxSteps: 1_000_000, timeoutMs: 2000 };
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
): Evaluator | string {
  const words = new Set(text.match(/\w+/g));
  const locals = frame.locals().filter(({ name }) => words.has(name));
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
  if (needs !== 0) return `only pure expressions are evaluated, and this one needs ${namesIn(needs).join(", ")}`;

  const program = compileExpression(root, checked, statement);
  const type = link(program).types[(program.functions[program.entry] as FunctionCode).type] as FunctionValueType;
  if (locals.some(({ value }, index) => !sameType(value.type, type.parameters[index] ?? value.type))) return unnameable;
  return (stopped) => evaluate(program, locals, stopped);
}

function withFunction(module: Module, afterName: string): Module {
  let name = "evaluated";
  while (module.scope.functions.has(name)) name += "_";
  const tree = parse(`${module.tree.text}\nfn ${name}${afterName}`, module.tree);
  const items = tree.items.filter((item) => item.kind === "import");
  const imports = module.imports.map((resolved, index) => ({ ...resolved, item: items[index] as ImportItem }));
  return checkModule(module.file, tree, imports, module);
}

/** `main` comes first, so that the function values of the stopped run have the same indices here. */
function compileExpression(root: Module, checked: CheckedFunction, { value }: Let): Program {
  const program = compileMain(root, false);
  const entry = program.reach(checked);
  program.compilePending((next) => {
    if (next !== checked) return compileFunction(next, program);
    const code = new FunctionBuilder(checked, program, 0);
    compileValue(code, value);
    return code.finish(checked.typeOf(value));
  });
  return program.finish(entry);
}

async function evaluate(program: Program, expected: ReturnType<Frame["locals"]>, frame: Frame): Promise<Evaluation> {
  const locals = new Map(frame.locals().map(({ name, value }) => [name, value]));
  const values: TypedValue[] = [];
  for (const { name, value } of expected) {
    const current = locals.get(name);
    if (!current || !sameType(current.type, value.type)) return { error: `\`${name}\` is not in scope here` };
    values.push(current);
  }
  const outcome = await execute(program, {
    gateway: new CapabilityGateway(DENY_ALL),
    handlers: { waiting: 0, handle: () => undefined },
    log: new EventLog(),
    limits: LIMITS,
    arguments: values,
  });
  return outcome.status === "completed" ? { value: outcome.value } : { error: outcome.error.message };
}

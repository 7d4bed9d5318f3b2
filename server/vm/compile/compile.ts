import type { Block, Statement } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import type { CapabilityName } from "../../capabilities/capabilities";
import { namesIn } from "../../capabilities/capability-set";
import { inFile } from "../../language/location";
import type { CheckedFunction, Module } from "../../language/module";
import { type Effect, type FunctionCode, type Program, TYPE } from "../bytecode";
import { compileBody, compileValue } from "./compile-code";
import { FunctionBuilder } from "./function-builder";
import { ProgramBuilder } from "./program-builder";

interface CompileOptions {
  /** Adds the places where a debugger may stop, and the names of locals. */
  readonly debug?: boolean;
  /** The function that a run calls, if not `main`. */
  readonly entry?: string;
}

/** Compiles the entry function and all that it reaches. Those functions must have no errors, other than about capabilities. */
export function compile(module: Module, { debug = false, entry = "main" }: CompileOptions = {}): Program {
  const program = compileMain(module, debug, entry);
  const { item, signature } = module.functionNamed(entry) as CheckedFunction;
  const inputs = signature.parameters.map(({ name, type }, index) => {
    const span = inFile(item.parameters[index]?.name ?? item, module.tree.offsetOf(item));
    const effect: Effect = {
      capability: "step.input",
      origin: "parameter",
      name: "input",
      parameters: [TYPE.string],
      result: program.types.indexOf(type),
      site: program.sites.push({ function: 0, ...span }) - 1,
    };
    return { name, effect: program.effects.push(effect) - 1 };
  });
  return program.finish(0, inputs);
}

export function compileMain(module: Module, debug: boolean, entry = "main"): ProgramBuilder {
  const main = module.functionNamed(entry);
  if (!main) throw new Error(`${module.file} has no \`${entry}\``);
  const program = new ProgramBuilder(module, debug);
  program.functionIndex(main.signature);
  program.compilePending(compileFunction);
  return program;
}

export function compileFunction(checked: CheckedFunction, program: ProgramBuilder): FunctionCode {
  const { item, signature } = checked;
  const code = new FunctionBuilder(checked, program, program.declarations.moduleOf(signature.file).tree.offsetOf(item));
  compileContracts(code, "requires");
  const result = checked.locals.find(({ origin }) => origin === "result");
  if (result) {
    // The body's own locals stay in scope for `ensures`, so they are set outside the block that `return` leaves.
    compileGuardedBody(code, result.index);
    compileContracts(code, "ensures");
    code.emit({ op: "get", local: result.index });
  } else {
    compileResult(code, item.body as Block);
  }
  return code.finish(signature.result);
}

function compileGuardedBody(code: FunctionBuilder, resultLocal: number): void {
  const { item, signature } = code.checked;
  const block = item.body as Block;
  const firstReturn = block.statements.findIndex(holdsReturn);
  const split = firstReturn >= 0 ? firstReturn : block.statements.findLastIndex(({ kind }) => kind === "let") + 1;
  compileBody(code, { ...block, statements: block.statements.slice(0, split) }, false);
  const body = code.nested((label) => {
    code.returnLabel = label;
    compileResult(code, { ...block, statements: block.statements.slice(split) });
  });
  code.emit({ op: "block", result: code.typeIndex(signature.result), body });
  code.emit({ op: "set", local: resultLocal });
}

export function holdsReturn(statement: Statement): boolean {
  let found = false;
  walk(statement, (node) => {
    found ||= "kind" in node && node.kind === "return";
    return !found;
  });
  return found;
}

function compileResult(code: FunctionBuilder, body: Block): void {
  const { item, signature } = code.checked;
  if (!signature.isHost) {
    compileBody(code, body, signature.result.kind !== "unit");
    if (signature.result.kind === "unit") code.constant("unit", null);
    return;
  }
  for (const local of signature.parameters.keys()) code.emit({ op: "get", local });
  const effect = {
    capability: namesIn(signature.declared)[0] as CapabilityName,
    origin: "host" as const,
    name: signature.name,
    parameters: signature.parameters.map(({ type }) => code.typeIndex(type)),
    result: code.typeIndex(signature.result),
  };
  code.capability(effect, item.name ?? item);
}

function compileContracts(code: FunctionBuilder, kind: "requires" | "ensures"): void {
  let index = 0;
  for (const clause of code.checked.item.clauses) {
    if (clause.kind !== kind) continue;
    code.statement(clause.condition);
    compileValue(code, clause.condition);
    code.emit({ op: "contract", kind, index: index++, site: code.site(clause.condition) });
  }
}

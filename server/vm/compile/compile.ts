import type { Module } from "../../language/module";
import type { Program } from "../bytecode";
import { compileFunction } from "./compile-function";
import { ProgramBuilder } from "./program-builder";

interface CompileOptions {
  /** Adds the places where a debugger may stop, and the names of locals. */
  readonly debug?: boolean;
}

/** Compiles `main` and all that it reaches. Those functions must have no errors, other than about capabilities. */
export function compile(module: Module, { debug = false }: CompileOptions = {}): Program {
  return compileMain(module, debug).finish(0);
}

export function compileMain(module: Module, debug: boolean): ProgramBuilder {
  const main = module.functionNamed("main");
  if (!main) throw new Error(`${module.file} has no \`main\``);
  const program = new ProgramBuilder(module, debug);
  program.functionIndex(main.signature);
  program.compilePending(compileFunction);
  return program;
}

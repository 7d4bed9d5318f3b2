import { frameCost } from "../limits";
import type { Runtime, Translation } from "./function-writer";
import { FunctionWriter, waitFor } from "./function-writer";
import { translateBody } from "./translate-control";
import { Constants } from "./variables";

/** Takes the depth, the arguments and, if it needs them, its callers. A generator gives an `Activation`. */
export type TranslatedFunction = (...passed: readonly unknown[]) => unknown;

/**
 * Turns a verified program into JavaScript functions. The text is made of fixed words and numbers alone: every name is
 * numbered, and every string and helper comes from a table.
 */
export function translate(runtime: Runtime, conventions: Translation): TranslatedFunction[] {
  const constants = new Constants();
  const { functions } = runtime.linked.program;
  const texts = functions.map((_, index) =>
    translateFunction(new FunctionWriter(runtime, conventions, constants, index)),
  );
  const table = `var f=[${functions.map((_, index) => `f${index}`).join()}];`;
  // V8 inlines it. Written at each place, every rarely taken call would cost that function its optimized code once.
  const counter = constants.nameOf(runtime.counter);
  const step = `function step(){if(--${counter}.fuel<0)return ${constants.nameOf(conventions.refuel)}()}`;
  const source = `"use strict";${constants.declarations}${step}\n${texts.join("\n")}\n${table}return f;`;
  return new Function("all", source)(constants.values);
}

/**
 * In the generated text, `d` is the depth, `r` the callers, and `w` holds a wait or a count of steps for a moment. `at`
 * holds the site of the last thing that could fail, which costs next to nothing until something does.
 */
function translateFunction(writer: FunctionWriter): string {
  const { runtime, conventions, index, variables, code } = writer;
  translateBody(writer);
  const run = writer.name(runtime);
  const parameters = [...variables.parameters, ...(conventions.takesCallers[index] ? ["r"] : [])];
  const declarations = ["at=-1", "w", ...variables.declarations];
  const cost = frameCost(declarations.length + parameters.length + writer.widestCall);
  const isDeep = `(d+=${cost})>${run}.room&&${run}.isPastStack(d)`;
  const isGenerator = conventions.isGenerator[index];
  const entry = isGenerator
    ? `${isDeep};`
    : `if(${isDeep})return ${run}.callOnHeap(${index},[${[`d-${cost}`, ...parameters].join()}]);`;
  const head = `function${isGenerator ? "*" : ""} f${index}(${["d", ...parameters].join()}){`;
  const start = `${head}var ${declarations.join()};${entry}${writer.step()}\n`;
  const unwind = `throw ${run}.unwind(e,at)`;
  if (!runtime.debugSession) return `${start}try{\n${writer.text}}catch(e){${unwind}}}`;
  const session = writer.name(runtime.debugSession);
  const enter = `${session}.enter(${index},r,()=>[${["at", ...variables.locals(code.variables.length)].join()}]);`;
  const failure = waitFor(`${session}.beforeUnwinding(e)`);
  return `${start}${enter}try{\n${writer.text}}catch(e){${failure}${unwind}}finally{${session}.leave()}}`;
}

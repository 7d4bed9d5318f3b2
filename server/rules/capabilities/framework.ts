import type { CheckedFunction, Module } from "../../language/module";

/** A framework app's `update` and `view`, which must stay pure. */
export function mustStayPure(module: Module, { signature }: CheckedFunction): boolean {
  return (signature.name === "update" || signature.name === "view") && module.functionNamed("init") !== undefined;
}

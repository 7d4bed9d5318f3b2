import { addTo } from "../../language/lists";
import type { CheckedFunction, Signature } from "../../language/module";
import type { FlatProgram } from "./flat-program";

/** A function, or every function that the program names as a value. */
export type Callee = Signature | "value";

/** For a fault that passes from a function to its callers: each affected callee, with the function in which it starts. */
export function spreadToCallers(
  program: FlatProgram,
  sources: readonly CheckedFunction[],
  calleesOf: (caller: CheckedFunction) => readonly Callee[],
): ReadonlyMap<Callee, Signature> {
  const affected = new Map<Callee, Signature>(sources.map(({ signature }) => [signature, signature]));
  if (affected.size === 0) return affected;
  const callers = new Map<Callee, Callee[]>();
  for (const { functions } of program.modules) {
    for (const caller of functions) {
      for (const callee of calleesOf(caller)) addTo(callers, callee, caller.signature);
      for (const use of caller.uses) if (use.kind === "value") addTo(callers, use.callee, "value");
    }
  }
  // A Map's iterator also yields what is added on the way.
  for (const [callee, source] of affected) {
    for (const caller of callers.get(callee) ?? []) if (!affected.has(caller)) affected.set(caller, source);
  }
  return affected;
}

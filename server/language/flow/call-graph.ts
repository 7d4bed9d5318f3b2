import { addTo } from "../lists";
import type { FileId } from "../location";
import {
  type CheckedFunction,
  type FunctionUse,
  isFunctionUse,
  type Module,
  type PlacedFunction,
  type Signature,
  type Use,
} from "../module";

export type FindModule = (file: FileId) => Module | undefined;

export interface ReachedFunction extends PlacedFunction {
  /** The last use on a shortest way here; undefined for where the walk began. */
  readonly through: { readonly caller: ReachedFunction; readonly use: FunctionUse } | undefined;
}

/** The starts and every function that they call, name or spawn, at any depth, nearest first. Those in `seen` are passed over. */
export function reachableFrom(
  starts: readonly PlacedFunction[],
  findModule: FindModule,
  seen = new Set<CheckedFunction>(),
): ReachedFunction[] {
  const reached: ReachedFunction[] = starts.map(({ module, checked }) => ({ module, checked, through: undefined }));
  for (const { checked } of starts) seen.add(checked);
  for (const caller of reached) {
    for (const use of caller.checked.uses) {
      if (!isFunctionUse(use)) continue;
      const callee = findFunction(use.callee, caller.module, findModule);
      if (!callee || seen.has(callee.checked)) continue;
      seen.add(callee.checked);
      reached.push({ module: callee.module, checked: callee.checked, through: { caller, use } });
    }
  }
  return reached;
}

export function findFunction(signature: Signature, from: Module, findModule: FindModule): PlacedFunction | undefined {
  const module = signature.file === from.file ? from : findModule(signature.file);
  const checked = module?.functionNamed(signature.name);
  return module && checked && { module, checked };
}

/** For each function, those among the given ones that use it. */
export function callersAmong(
  functions: readonly CheckedFunction[],
  calleeOf: (use: FunctionUse) => CheckedFunction | undefined,
): ReadonlyMap<CheckedFunction, readonly CheckedFunction[]> {
  const callers = new Map<CheckedFunction, CheckedFunction[]>();
  for (const caller of functions) {
    for (const use of caller.uses) {
      const callee = isFunctionUse(use) && calleeOf(use);
      if (callee && callers.get(callee)?.at(-1) !== caller) addTo(callers, callee, caller);
    }
  }
  return callers;
}

/** Functions from which all the module's others are reached: `main`, those that nothing uses, and one of each recursion left. */
export function outermostIn(module: Module): PlacedFunction[] {
  const isUnused = (checked: CheckedFunction): boolean =>
    checked.signature.name === "main" || module.callersOf(checked).length === 0;
  const outermost: PlacedFunction[] = [];
  const reached = new Set<CheckedFunction>();
  for (const checked of [...module.functions.filter(isUnused), ...module.functions]) {
    if (reached.has(checked)) continue;
    outermost.push({ module, checked });
    reachableFrom([{ module, checked }], () => undefined, reached);
  }
  return outermost;
}

/** The function that a use names, if the module itself declares it. */
export function ownCallee(module: Module, use: Use): CheckedFunction | undefined {
  return isFunctionUse(use) && use.callee.file === module.file ? module.functionNamed(use.callee.name) : undefined;
}

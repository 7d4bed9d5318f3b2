import type { Item, Span } from "../../grammar/ast";
import type { CapabilityName } from "../capabilities/capabilities";
import { type CapabilitySet, hasCapability, NO_CAPABILITIES } from "../capabilities/capability-set";
import type { FileId, Location } from "./location";
import type { CheckedFunction, FunctionUse, Module, Signature, Use } from "./module";

export type FindModule = (file: FileId) => Module | undefined;

/** A function with the module that gives its spans a place. */
export interface PlacedFunction {
  readonly module: Module;
  readonly checked: CheckedFunction;
}

export interface ReachedFunction extends PlacedFunction {
  /** The last use on a shortest way here; undefined for where the walk began. */
  readonly through: { readonly caller: ReachedFunction; readonly use: FunctionUse } | undefined;
}

/** The starts and every function that they call, name or spawn, at any depth, nearest first. */
export function reachableFrom(starts: readonly PlacedFunction[], findModule: FindModule): ReachedFunction[] {
  const reached: ReachedFunction[] = starts.map((start) => ({ ...start, through: undefined }));
  const seen = new Set(starts.map(({ checked }) => checked));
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

export function importedModules(module: Module): Module[] {
  // Searches ask this of every module, and `flatMap` costs several times as much.
  const all: Module[] = [];
  for (const { modules } of module.imports) if (modules) all.push(...modules);
  return all;
}

/** Whether something in the function itself needs the capability. */
export function usesCapability({ uses }: CheckedFunction, name: CapabilityName): boolean {
  return uses.some(({ needs }) => hasCapability(needs, name));
}

export function findFunction(signature: Signature, from: Module, findModule: FindModule): PlacedFunction | undefined {
  const module = signature.file === from.file ? from : findModule(signature.file);
  const checked = module?.functionNamed(signature.name);
  return module && checked && { module, checked };
}

export function mainOf(module: Module | undefined): PlacedFunction | undefined {
  const checked = module?.functionNamed("main");
  return module && checked && { module, checked };
}

/** For each of the module's own functions, those of the module that use it. */
export function callersIn(module: Module): ReadonlyMap<CheckedFunction, readonly CheckedFunction[]> {
  const callers = new Map<CheckedFunction, CheckedFunction[]>();
  for (const caller of module.functions) {
    for (const use of caller.uses) {
      const callee = ownCallee(module, use);
      if (!callee) continue;
      const known = callers.get(callee);
      if (!known) callers.set(callee, [caller]);
      else if (known.at(-1) !== caller) known.push(caller);
    }
  }
  return callers;
}

/** The function that a use names, if the module itself declares it. */
export function ownCallee(module: Module, use: Use): CheckedFunction | undefined {
  return isFunctionUse(use) && use.callee.file === module.file ? module.functionNamed(use.callee.name) : undefined;
}

export function isFunctionUse(use: Use): use is FunctionUse {
  return use.kind !== "builtin" && use.kind !== "keyword";
}

/** The word at the use, as the source has it. */
export function nameOfUse(use: Use): string {
  if (isFunctionUse(use)) return use.callee.name;
  return use.kind === "builtin" ? use.builtin.name : use.keyword;
}

/** What the function's own uses oblige it to declare. */
export function directNeeds(checked: CheckedFunction): CapabilitySet {
  let needs = NO_CAPABILITIES;
  for (const use of checked.uses) needs |= use.needs;
  return needs;
}

export function locate(module: Module, item: Item, span: Span): Location {
  const offset = module.tree.offsetOf(item);
  return { file: module.file, start: offset + span.start, end: offset + span.end };
}

export function locateIn({ module, checked }: PlacedFunction, span: Span): Location {
  return locate(module, checked.item, span);
}

export function locateName(placed: PlacedFunction): Location {
  return locateIn(placed, placed.checked.item.name ?? placed.checked.item);
}

import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import { type CheckedFunction, type FunctionUse, isFunctionUse, type Signature } from "../../language/module";
import type { Project } from "../../project/project";
import type { DeclaredSymbol, HierarchyCall } from "../results";
import { modulesMentioning, searchedPathOf } from "../search";
import { symbolOf } from "../symbols";
import { sameFunction, topLevelDeclarationOf } from "./declarations";
import { locationIn, nameAt, type PlacedItem, place, placedFunctionAt } from "./names";

/** The function that is named at the cursor. Naming one as a value, or spawning it, counts as a call. */
export function callHierarchyRoot(project: Project, file: FileId, offset: number): DeclaredSymbol | undefined {
  const module = project.module(file);
  const referent = module && nameAt(module, offset)?.referent;
  return referent?.kind === "function" ? symbolOfCallee(project, referent.signature) : undefined;
}

/** The callers of the function whose declaration holds the offset. */
export function incomingCalls(project: Project, file: FileId, offset: number): HierarchyCall[] {
  const target = functionAround(project, searchedPathOf(project, file), offset);
  if (!target) return [];
  const { signature } = target.checked;
  return modulesMentioning(project, target.module, [signature.name]).flatMap((module) =>
    module.functions.flatMap((checked) => {
      const uses = functionUses(checked).filter(({ callee }) => sameFunction(callee, signature));
      if (uses.length === 0) return [];
      const caller = place(module, checked);
      return toCall(symbolOf(caller), caller, uses);
    }),
  );
}

export function outgoingCalls(project: Project, file: FileId, offset: number): HierarchyCall[] {
  const caller = functionAround(project, file, offset);
  if (!caller) return [];
  const byCallee = new Map<Signature, FunctionUse[]>();
  for (const use of functionUses(caller.checked)) addTo(byCallee, use.callee, use);
  return [...byCallee].flatMap(([callee, uses]) => toCall(symbolOfCallee(project, callee), caller, uses));
}

function functionAround(project: Project, file: FileId, offset: number): PlacedItem<CheckedFunction> | undefined {
  const module = project.module(file);
  return module && placedFunctionAt(module, offset);
}

function functionUses({ uses }: CheckedFunction): FunctionUse[] {
  return uses.filter(isFunctionUse);
}

function symbolOfCallee(project: Project, signature: Signature): DeclaredSymbol | undefined {
  const declaration = topLevelDeclarationOf(project, { kind: "function", signature });
  return declaration && symbolOf(declaration);
}

function toCall(symbol: DeclaredSymbol | undefined, caller: PlacedItem, uses: readonly FunctionUse[]): HierarchyCall[] {
  const sites = uses.map((use) => locationIn(caller, use));
  return symbol ? [{ symbol, sites }] : [];
}

import type { Name, Span } from "../../grammar/ast";
import { type FileId, inFile } from "../language/location";
import { showSignature, showType } from "../language/show";
import { type Project, perProject } from "../project/project";
import type { Workflow } from "../project/workflows/workflow";
import { bestMatches } from "./matching";
import type { DeclaredSymbol, SymbolKind } from "./results";
import { isFunction, locationIn, type PlacedItem, placedItems } from "./source/names";

const MOST_SEARCH_RESULTS = 256;

export function documentSymbols(project: Project, file: FileId): DeclaredSymbol[] {
  const module = project.module(file);
  return module ? placedItems(module).flatMap((placed) => symbolOf(placed) ?? []) : [];
}

/** The best matches first. Fields, variants and steps count too, under the name of their type or workflow. */
export function workspaceSymbols(project: Project, query: string, open: readonly FileId[] = []): DeclaredSymbol[] {
  const files = new Set([...open, ...project.options.folders.flatMap((folder) => project.filesIn(folder))]);
  const symbols: DeclaredSymbol[] = [];
  for (const file of files) for (const symbol of searchableIn(project, file)) symbols.push(symbol);
  return bestMatches(symbols, ({ name }) => name, query.trim()).slice(0, MOST_SEARCH_RESULTS);
}

/** Undefined for a declaration that has no name yet. */
export function symbolOf(placed: PlacedItem): DeclaredSymbol | undefined {
  const { checked, base } = placed;
  const symbol = (kind: SymbolKind, whole: Span, name: Name): DeclaredSymbol => ({
    name: name.text,
    kind,
    location: locationIn(placed, whole),
    nameSpan: inFile(name, base),
  });
  const { name } = checked.item;
  if (!name) return undefined;
  if (isFunction(checked)) {
    return {
      ...symbol("function", checked.item, name),
      detail: showSignature(checked.signature, "").slice("fn ".length),
    };
  }
  const { item, type } = checked;
  const members: readonly (Span & { readonly name: Name })[] = item.kind === "record" ? item.fields : item.variants;
  const children = members.map((member) => {
    const index = type.positions.get(member.name.text) ?? -1;
    const held = type.kind === "record" ? type.fields[index]?.type : type.variants[index]?.payload;
    const kind = type.kind === "record" ? "field" : "variant";
    return { ...symbol(kind, member, member.name), detail: held && showType(held), container: name.text };
  });
  return { ...symbol(item.kind, item, name), children };
}

const searchableIn = perProject((project, file: FileId): readonly DeclaredSymbol[] => {
  const role = project.roleOf(file);
  const workflow = role === "workflow" ? project.workflow(file) : undefined;
  if (workflow) return stepSymbols(workflow);
  const declared = role === "source" ? documentSymbols(project, file) : [];
  return declared.flatMap(({ children = [], ...symbol }) => [symbol, ...children]);
});

function stepSymbols({ name, steps }: Workflow): DeclaredSymbol[] {
  return steps.map(({ id, idLocation }) => ({
    name: id,
    kind: "step",
    container: name,
    location: idLocation,
    nameSpan: idLocation,
  }));
}

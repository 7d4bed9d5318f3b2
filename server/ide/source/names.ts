import type { Item, Name, SourceTree, Span } from "../../../grammar/ast";
import { type Node, walk } from "../../../grammar/walk";
import { type Location, overlaps, touches } from "../../language/location";
import type { CheckedFunction, CheckedType, Module, Referent, Use } from "../../language/module";
import type { Occurrence } from "../results";

/** A function or a type, with the place where its item's text begins in the file. */
export interface PlacedItem<Checked = CheckedFunction | CheckedType> {
  readonly module: Module;
  readonly checked: Checked;
  readonly base: number;
}

export interface WrittenName {
  readonly name: Name;
  readonly role: Occurrence["role"];
  /** The node that has the name, or is it. */
  readonly node: Node;
}

export interface NameAtCursor extends PlacedItem, WrittenName {
  readonly referent: Referent | undefined;
}

export function nameAt(module: Module, offset: number): NameAtCursor | undefined {
  const placed = placedItemAt(module, offset);
  if (!placed) return undefined;
  const cursor = offset - placed.base;
  const found = namesWrittenIn(placed.checked.item, { start: cursor, end: cursor }).at(-1);
  return found && { ...placed, ...found, referent: placed.checked.referentOf(found.name) };
}

/** A cursor just after a declaration is still in it, although the next item's text begins there. */
export function itemAtCursor(tree: SourceTree, offset: number): Item | undefined {
  const item = tree.itemAt(offset);
  if (!item || offset === 0 || offset > tree.offsetOf(item) || (item.start === 0 && item.kind !== "stray")) return item;
  return tree.itemAt(offset - 1);
}

export function placedItemAt(module: Module, offset: number): PlacedItem | undefined {
  const item = itemAtCursor(module.tree, offset);
  const candidates: readonly (CheckedFunction | CheckedType)[] =
    item?.kind === "function" ? module.functions : module.types;
  const checked = candidates.find((each) => each.item === item);
  return checked && place(module, checked);
}

export function placedFunctionAt(module: Module, offset: number): PlacedItem<CheckedFunction> | undefined {
  const placed = placedItemAt(module, offset);
  return placed && isFunction(placed.checked) ? { ...placed, checked: placed.checked } : undefined;
}

export function place<Checked extends CheckedFunction | CheckedType>(
  module: Module,
  checked: Checked,
): PlacedItem<Checked> {
  return { module, checked, base: module.tree.offsetOf(checked.item) };
}

export function locationIn({ module, base }: PlacedItem, span: Span): Location {
  return { file: module.file, start: base + span.start, end: base + span.end };
}

/** The module's functions and types, in source order. */
export function placedItems(module: Module): PlacedItem[] {
  return [...module.functions, ...module.types]
    .map((checked) => place(module, checked))
    .sort((left, right) => left.base - right.base);
}

export function isFunction(checked: CheckedFunction | CheckedType): checked is CheckedFunction {
  return checked.item.kind === "function";
}

/** Every name of a function, type, field, variant or local that touches that part of the item, in source order. */
export function namesWrittenIn(item: Item, part: Span = item): WrittenName[] {
  const names: WrittenName[] = [];
  const add = (name: Name | undefined, role: WrittenName["role"], node: Node): void => {
    if (name && overlaps(name, part)) names.push({ name, role, node });
  };
  walk(item, (node) => {
    if (!overlaps(node, part)) return false;
    switch (node.kind) {
      case "reference":
        return add(node, "read", node);
      case "binding":
        return add(node, "declaration", node);
      case "assignment":
        return add(node.target, "write", node);
      case "let":
      case "for":
        return add(node.name, "declaration", node);
      case "named-type":
      case "field":
        return add(node.name, "read", node);
      case "variant-literal":
      case "variant-pattern":
        add(node.enumName, "read", node);
        return add(node.name, "read", node);
      case "record-literal":
        for (const field of node.fields) add(field.name, "write", node);
        return add(node.name, "read", node);
      case "function":
      case "record":
      case "enum": {
        const members =
          node.kind === "function" ? node.parameters : node.kind === "record" ? node.fields : node.variants;
        for (const member of members) add(member.name, "declaration", node);
        return add(node.name, "declaration", node);
      }
    }
  });
  return names.sort((left, right) => left.name.start - right.name.start);
}

/** The call, the name or the keyword at the cursor, if it needs a capability. */
export function effectAt(
  module: Module | undefined,
  offset: number,
): { placed: PlacedItem<CheckedFunction>; use: Use } | undefined {
  const placed = module && placedFunctionAt(module, offset);
  const use = placed?.checked.uses.find((each) => each.needs && touches(each, offset - placed.base));
  return placed && use && { placed, use };
}

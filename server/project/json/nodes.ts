import type { Node } from "jsonc-parser";
import { findCapability } from "../../capabilities/capabilities";
import { type CapabilitySet, NO_CAPABILITIES, setOf } from "../../capabilities/capability-set";
import type { Location } from "../../language/location";
import type { CapabilityEntry, JsonName, JsonText } from "./document";

// Each reader answers undefined, or nothing, for a node that is absent or of another type. Validation reports those.

export interface Property {
  readonly key: Node;
  /** Undefined only in broken text. */
  readonly value: Node | undefined;
  readonly node: Node;
}

export function propertiesOf(object: Node | undefined): Property[] {
  return object?.type === "object" ? (object.children ?? []).map(asProperty) : [];
}

export function propertyOf(object: Node | undefined, key: string): Property | undefined {
  const node =
    object?.type === "object" ? object.children?.find((each) => each.children?.[0]?.value === key) : undefined;
  return node && asProperty(node);
}

export function valueAt(object: Node | undefined, key: string): Node | undefined {
  return propertyOf(object, key)?.value;
}

export function itemsOf(array: Node | undefined): readonly Node[] {
  return array?.type === "array" ? (array.children ?? []) : [];
}

export function stringOf(node: Node | undefined): string | undefined {
  return node?.type === "string" ? node.value : undefined;
}

export function numberOf(node: Node | undefined): number | undefined {
  return node?.type === "number" ? node.value : undefined;
}

export function booleanOf(node: Node | undefined): boolean | undefined {
  return node?.type === "boolean" ? node.value : undefined;
}

export function stringsOf(array: Node | undefined): string[] {
  return itemsOf(array).flatMap((item) => stringOf(item) ?? []);
}

/** The node as it is written. */
export function writtenText({ text }: JsonText, node: Node): string {
  return text.slice(node.offset, node.offset + node.length);
}

export function locationOf({ file }: JsonText, node: Node): Location {
  return { file, start: node.offset, end: node.offset + node.length };
}

/** The narrowest place that stands for a value: a string's inside, a container's key or else its opening bracket. */
export function anchorOf(json: JsonText, node: Node): Location {
  if (node.type === "string" && node.value !== "") return nameAt(json, node).location;
  if (node.type !== "object" && node.type !== "array") return locationOf(json, node);
  const key = node.parent?.type === "property" ? node.parent.children?.[0] : undefined;
  return key ? anchorOf(json, key) : { file: json.file, start: node.offset, end: node.offset + 1 };
}

/** For a string node. */
export function nameAt({ file, text }: JsonText, node: Node): JsonName {
  const end = node.offset + node.length;
  const isClosed = node.length > 1 && text[end - 1] === '"';
  return { text: node.value, location: { file, start: node.offset + 1, end: isClosed ? end - 1 : end } };
}

export function optionalName(json: JsonText, node: Node | undefined): JsonName | undefined {
  return node?.type === "string" ? nameAt(json, node) : undefined;
}

export function namesOf(json: JsonText, array: Node | undefined): JsonName[] {
  return itemsOf(array).flatMap((item) => optionalName(json, item) ?? []);
}

export function keyLocation(json: JsonText, object: Node | undefined, key: string): Location | undefined {
  return optionalName(json, propertyOf(object, key)?.key)?.location;
}

export function capabilityEntry(json: JsonText, node: Node): CapabilityEntry {
  return { capability: findCapability(node.value)?.name, node, ...nameAt(json, node) };
}

export function capabilityEntries(json: JsonText, array: Node | undefined): CapabilityEntry[] {
  return itemsOf(array).flatMap((item) => (item.type === "string" ? capabilityEntry(json, item) : []));
}

export function setOfEntries(entries: readonly CapabilityEntry[]): CapabilitySet {
  return entries.reduce((set, { capability }) => (capability ? set | setOf(capability) : set), NO_CAPABILITIES);
}

/** Whether a list of capabilities, if there is one, holds nothing but known names. */
export function isClearList(list: Node | undefined): boolean {
  return !list || (list.type === "array" && itemsOf(list).every((item) => findCapability(stringOf(item) ?? "")));
}

function asProperty(node: Node): Property {
  return { key: node.children?.[0] as Node, value: node.children?.[1], node };
}

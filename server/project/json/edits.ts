import type { Node } from "jsonc-parser";
import { lineEndOf } from "../source-text";
import type { TextEdit } from "../text-edit";
import type { JsonFix, JsonName, JsonText } from "./document";
import { locationOf, propertyOf } from "./nodes";

// These touch nothing but the text that they add or remove. jsonc-parser's `modify` lays out the neighbours anew.
// Values are plain JSON data, written on one line.

export function appendItems(json: JsonText, array: Node, values: readonly unknown[]): TextEdit {
  return insertMembers(json, array, values.map(inlineJson));
}

/** Replaces the key's value, or adds the property as the last one. */
export function setProperty(json: JsonText, object: Node, key: string, value: unknown): TextEdit {
  const old = propertyOf(object, key)?.value;
  return old ? replaceNode(json, old, value) : insertMembers(json, object, [propertyText(key, value)]);
}

/** Adds to the array under the key, which is made if it is missing. */
export function appendToList(json: JsonText, object: Node, key: string, values: readonly unknown[]): TextEdit {
  const list = propertyOf(object, key)?.value;
  return list?.type === "array" ? appendItems(json, list, values) : setProperty(json, object, key, values);
}

/** Given a key's node, this renames the key. */
export function replaceNode(json: JsonText, node: Node, value: unknown): TextEdit {
  return { ...locationOf(json, node), text: inlineJson(value) };
}

/** Replaces the text between the quotes. */
export function replaceName({ location }: JsonName, text: string): TextEdit {
  return { ...location, text: JSON.stringify(text).slice(1, -1) };
}

/** The fix for a name that was meant to be another. */
export function changeName(name: JsonName, text: string): JsonFix {
  return { title: `Change to \`${text}\``, edits: [replaceName(name, text)] };
}

/** Removes an array's item or an object's property (given it, its key or its value), with its comma. */
export function removeMember({ file }: JsonText, node: Node): TextEdit {
  const member = node.parent?.type === "property" ? node.parent : node;
  const container = member.parent as Node;
  const siblings = container.children ?? [];
  const index = siblings.indexOf(member);
  const [before, after] = [siblings[index - 1], siblings[index + 1]];
  if (after) return { file, start: member.offset, end: after.offset, text: "" };
  if (before) return { file, start: endOf(before), end: endOf(member), text: "" };
  return { file, start: container.offset + 1, end: endOf(container) - 1, text: "" };
}

/** Puts items or properties, given as text, at an index (by default last), spaced as their neighbours are. */
export function insertMembers(json: JsonText, container: Node, members: readonly string[], index?: number): TextEdit {
  const { file } = json;
  const siblings = container.children ?? [];
  const gap = gapIn(json, container);
  const text = members.join(`,${gap}`);
  const [first] = siblings;
  if (!first) return fillEmpty(json, container, members);
  const before = siblings[(index ?? siblings.length) - 1];
  if (before) return { file, start: endOf(before), end: endOf(before), text: `,${gap}${text}` };
  return { file, start: first.offset, end: first.offset, text: `${text},${gap}` };
}

export function propertyText(key: string, value: unknown): string {
  return `${JSON.stringify(key)}: ${inlineJson(value)}`;
}

function inlineJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inlineJson).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const properties = Object.entries(value).map(([key, each]) => propertyText(key, each));
  return properties.length === 0 ? "{}" : `{ ${properties.join(", ")} }`;
}

/** The white space that follows a comma in this container. */
function gapIn({ text }: JsonText, container: Node): string {
  const siblings = container.children ?? [];
  const last = siblings.at(-1);
  if (!last) return " ";
  const from = siblings.length > 1 ? endOf(siblings.at(-2) as Node) : container.offset + 1;
  const between = text.slice(from, last.offset);
  const lineStart = between.lastIndexOf("\n") + 1;
  if (lineStart > 0) return lineEndOf(between) + between.slice(lineStart).replace(/[^ \t].*/, "");
  return between === "," ? "" : " ";
}

function fillEmpty({ file, text }: JsonText, container: Node, members: readonly string[]): TextEdit {
  const start = container.offset + 1;
  const end = endOf(container) - 1;
  const inside = text.slice(start, end);
  const lineStart = inside.lastIndexOf("\n") + 1;
  if (lineStart === 0) {
    const padding = container.type === "object" ? " " : "";
    return { file, start, end, text: padding + members.join(", ") + padding };
  }
  const closing = lineEndOf(inside) + inside.slice(lineStart);
  const gap = closing + (/^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ");
  return { file, start, end, text: gap + members.join(`,${gap}`) + closing };
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

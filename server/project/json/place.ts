import { findNodeAtOffset, getLocation, type Node } from "jsonc-parser";
import type { Location } from "../../language/location";
import type { JsonDocument } from "./document";
import { itemsOf, locationOf, propertiesOf, valueAt } from "./nodes";
import { type Field, type PlainShape, plainShape } from "./shape";

/** What the format expects at an offset, for completion and hover. It works on half-typed text. */
export interface JsonPlace {
  readonly kind: "key" | "value";
  /** The keys and indexes that lead here. At a key, the last is that key so far. */
  readonly path: readonly (string | number)[];
  /** The key or the plain value at the offset, quotes included. Undefined between tokens. */
  readonly token: { readonly text: string; readonly location: Location } | undefined;
  /** The object or array around the place. */
  readonly container: Node | undefined;
  /** At a key of a fixed set, the record; at a key that the user chooses, or at a value, what belongs there. */
  readonly shape: PlainShape | undefined;
  /** At a key of a fixed set, that key's field. Elsewhere the innermost field around the place. */
  readonly field: Field | undefined;
  /** At a key, the object's other keys. */
  readonly otherKeys: readonly string[];
}

export function placeAt(json: JsonDocument, offset: number): JsonPlace | undefined {
  if (json.problems.some(({ kind }) => kind === "too-deep")) return undefined;
  const { path, isAtPropertyKey, previousNode } = getLocation(json.text, offset);
  let node = json.tree;
  let container: Node | undefined;
  let shape: PlainShape | undefined = plainShape(json.format.shape, node);
  let field: Field | undefined;
  for (const [index, segment] of path.entries()) {
    container = node;
    node = typeof segment === "number" ? itemsOf(node)[segment] : valueAt(node, segment);
    if (shape?.type === "record") field = shape.fields.get(String(segment));
    if (isAtPropertyKey && index === path.length - 1) {
      shape = shape?.type === "map" ? shape.keys : shape?.type === "record" ? shape : undefined;
    } else {
      shape = innerShape(shape, segment, node);
    }
  }
  const found = json.tree && findNodeAtOffset(json.tree, offset, true);
  const written = found && !found.children ? found : previousNode;
  const isOnToken = written && written.offset <= offset && offset <= written.offset + written.length;
  const token = isOnToken ? { text: String(written.value), location: locationOf(json, written) } : undefined;
  const otherKeys = propertiesOf(isAtPropertyKey ? container : undefined)
    .filter(({ key }) => key.offset !== token?.location.start)
    .map(({ key }) => key.value);
  return { kind: isAtPropertyKey ? "key" : "value", path, token, container, shape, field, otherKeys };
}

function innerShape(
  shape: PlainShape | undefined,
  segment: string | number,
  node: Node | undefined,
): PlainShape | undefined {
  if (typeof segment === "number") return shape?.type === "array" ? plainShape(shape.items, node) : undefined;
  if (shape?.type === "map") return plainShape(shape.values, node);
  const field = shape?.type === "record" ? shape.fields.get(segment) : undefined;
  return field && plainShape(field.shape, node);
}

/** JSON that is text already. */
export class RawJson {
  constructor(readonly text: string) {}
}

/** As `JSON.stringify` with two spaces, but it also writes a bigint, a `RawJson`, and a Map in its own order. */
export function jsonText(value: unknown): string {
  const pieces: string[] = [];
  writeJson(value, (piece) => pieces.push(piece));
  return pieces.join("");
}

/** The same in pieces, for a text that may be too long for one string. */
export function writeJson(value: unknown, write: (piece: string) => void, indent = "\n"): void {
  if (value instanceof RawJson) write(value.text);
  else if (typeof value === "bigint") write(String(value));
  else if (typeof value !== "object" || value === null) write(JSON.stringify(value ?? null));
  else writeMembers(value, write, indent);
}

function writeMembers(value: object, write: (piece: string) => void, indent: string): void {
  const isList = Array.isArray(value);
  const inner = `${indent}  `;
  let separator = "";
  write(isList ? "[" : "{");
  for (const [key, member] of isList || value instanceof Map ? value.entries() : Object.entries(value)) {
    if (member === undefined && !isList) continue;
    write(`${separator}${inner}${isList ? "" : `${JSON.stringify(key)}: `}`);
    writeJson(member, write, inner);
    separator = ",";
  }
  write(`${separator && indent}${isList ? "]" : "}"}`);
}

/** What lies at a path in parsed JSON, or undefined if any part of the path is missing. */
export function valueAt(json: unknown, ...path: readonly (string | number)[]): unknown {
  return path.reduce((node, key) => (typeof node === "object" && node ? Reflect.get(node, key) : undefined), json);
}

/** Undefined for a text that is not JSON. */
export function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

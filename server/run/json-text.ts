/** JSON that is text already. */
export class RawJson {
  constructor(readonly text: string) {}
}

/** As `JSON.stringify` with two spaces, but it also writes a bigint, a `RawJson`, and a Map in its own order. */
export function jsonText(value: unknown, indent = "\n"): string {
  if (value instanceof RawJson) return value.text;
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  const inner = `${indent}  `;
  const members = Array.isArray(value)
    ? value.map((item) => jsonText(item, inner))
    : (value instanceof Map ? [...value] : Object.entries(value))
        .filter(([, member]) => member !== undefined)
        .map(([key, member]) => `${JSON.stringify(key)}: ${jsonText(member, inner)}`);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  return members.length === 0 ? `${open}${close}` : `${open}${inner}${members.join(`,${inner}`)}${indent}${close}`;
}

export function taggedString(text: string): string {
  return JSON.stringify({ String: text });
}

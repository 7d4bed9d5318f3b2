/** What lies at a path in parsed JSON, or undefined if any part of the path is missing. */
export function valueAt(json: unknown, ...path: readonly (string | number)[]): unknown {
  return path.reduce((node, key) => (typeof node === "object" && node ? Reflect.get(node, key) : undefined), json);
}

const ESCAPES: ReadonlyMap<string, string> = new Map([
  ["\\\\", "\\"],
  ['\\"', '"'],
  ["\\n", "\n"],
  ["\\t", "\t"],
  ["\\r", "\r"],
  ["\r\n", "\n"],
]);

/** Decodes the text between a string's quotes. A pair that is no escape stays as it is. */
export function stringValue(content: string): string {
  return content.replace(/\\[\\"ntr]|\r\n/g, (pair) => ESCAPES.get(pair) ?? pair);
}

export function hasEscape(content: string): boolean {
  return /\\[\\"ntr]/.test(content);
}

/** "`a`, `b` and `c`". */
export function listOf(names: readonly string[], conjunction: "and" | "or"): string {
  const quoted = names.map((name) => `\`${name}\``);
  return quoted.length > 1 ? `${quoted.slice(0, -1).join(", ")} ${conjunction} ${quoted.at(-1)}` : quoted.join("");
}

export const CLOSED_FOLDER_ADVICE = "Make it readable, or add it to `exclude` in `boruna.json`.";

export function closedFolderMessage(folder: string, reason: string): string {
  return `The folder \`${folder}\` cannot be listed: ${reason}. ${CLOSED_FOLDER_ADVICE}`;
}

/** As in "`a`, `b` and `c`". */
export function quotedList(names: readonly string[], conjunction: "and" | "or"): string {
  const quoted = names.map((name) => `\`${name}\``);
  return quoted.length > 1 ? `${quoted.slice(0, -1).join(", ")} ${conjunction} ${quoted.at(-1)}` : quoted.join("");
}

const MAX_NAMES_SHOWN = 12;

/** As in "`a` -> `b` -> `a`". The middle of a long path is left out. */
export function showPath(names: readonly string[]): string {
  const shown = names.map((name) => `\`${name}\``);
  const surplus = shown.length - MAX_NAMES_SHOWN;
  if (surplus > 1) shown.splice(MAX_NAMES_SHOWN / 2, surplus, `(${surplus} more)`);
  return shown.join(" -> ");
}

export const CLOSED_FOLDER_ADVICE = "Make it readable, or add it to `exclude` in `boruna.json`.";

export function closedFolderMessage(folder: string, reason: string): string {
  return `The folder \`${folder}\` cannot be listed: ${reason}. ${CLOSED_FOLDER_ADVICE}`;
}

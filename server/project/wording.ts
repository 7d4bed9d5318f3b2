/** "`a`, `b` and `c`". */
export function listOf(names: readonly string[], conjunction: "and" | "or"): string {
  const quoted = names.map((name) => `\`${name}\``);
  return quoted.length > 1 ? `${quoted.slice(0, -1).join(", ")} ${conjunction} ${quoted.at(-1)}` : quoted.join("");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function closedFolderMessage(folder: string, reason: string): string {
  return `The folder \`${folder}\` cannot be listed: ${reason}. Make it readable, or add it to \`exclude\` in \`boruna.json\`.`;
}

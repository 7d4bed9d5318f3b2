import { languages, type TextDocument, Uri } from "vscode";

/** The files that a project is made of, by their usual names. */
export const PROJECT_FILES = "**/{*.ax,workflow.json,policy.json,package.ax.json,policy.ax.json,boruna.json,demo.json}";

/** What a search for projects passes over. */
export const FOREIGN_FOLDERS = "**/{node_modules,.git,.boruna}/**";

export function looksLikeProjectFile(document: TextDocument): boolean {
  return languages.match(["ax", { scheme: "file", pattern: PROJECT_FILES }], document) > 0;
}

/** One file has several spellings as a URI. */
export function isSameFile(one: string | Uri, other: string | Uri): boolean {
  return Uri.parse(String(one)).toString() === Uri.parse(String(other)).toString();
}

/** Whether the server reads this document. */
export function isServed({ languageId, uri }: TextDocument): boolean {
  if (uri.scheme === "untitled") return languageId === "ax";
  return uri.scheme === "file" && (languageId === "ax" || languageId === "json" || uri.path.endsWith(".json"));
}

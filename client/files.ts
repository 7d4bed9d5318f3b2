// Which files are ours, and how a place in one is named and shown.
import { type FileRenameEvent, languages, Range, type TextDocument, Uri, ViewColumn, window, workspace } from "vscode";
import type { Location } from "vscode-languageclient";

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

/** The file's new URI, if it or a folder above it was renamed. */
export function renamed(file: string, { files }: FileRenameEvent): string | undefined {
  const { path } = Uri.parse(file);
  const move = files.find(({ oldUri }) => `${path}/`.startsWith(`${oldUri.path}/`));
  return move?.newUri.with({ path: move.newUri.path + path.slice(move.oldUri.path.length) }).toString();
}

/** Whether the server reads this document. */
export function isServed({ languageId, uri }: TextDocument): boolean {
  if (uri.scheme === "untitled") return languageId === "ax";
  return uri.scheme === "file" && (languageId === "ax" || languageId === "json" || uri.path.endsWith(".json"));
}

/** Shows a place in the editor group that has its file, else in a group with text, so that the graph stays in view. */
export async function reveal({ uri, range }: { uri: Uri; range?: Range }): Promise<void> {
  const editors = window.visibleTextEditors.filter((editor) => editor.viewColumn !== undefined);
  const showing = editors.find((editor) => isSameFile(editor.document.uri, uri));
  const viewColumn = showing?.viewColumn ?? window.activeTextEditor?.viewColumn ?? editors[0]?.viewColumn;
  await window.showTextDocument(uri, {
    viewColumn: viewColumn ?? ViewColumn.One,
    selection: range && new Range(range.start, range.start),
  });
}

/** Such as `steps/fetch.ax:4:5`. */
export function shortPlace({ uri, range: { start } }: Location): string {
  return `${workspace.asRelativePath(Uri.parse(uri))}:${start.line + 1}:${start.character + 1}`;
}

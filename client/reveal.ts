import { Range, type Uri, ViewColumn, window } from "vscode";

/** Shows a place in the editor group that has its file, else in a group with text, so that the graph stays in view. */
export async function reveal({ uri, range }: { uri: Uri; range?: Range }): Promise<void> {
  const editors = window.visibleTextEditors.filter((editor) => editor.viewColumn !== undefined);
  const showing = editors.find((editor) => editor.document.uri.toString() === uri.toString());
  const viewColumn = showing?.viewColumn ?? window.activeTextEditor?.viewColumn ?? editors[0]?.viewColumn;
  await window.showTextDocument(uri, {
    viewColumn: viewColumn ?? ViewColumn.One,
    selection: range && new Range(range.start, range.start),
  });
}

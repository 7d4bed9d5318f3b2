import { Disposable, Range, type TextEditorDecorationType, ThemeColor, Uri, window } from "vscode";
import type { LastRun } from "./last-run";
import { type Mark, marksOf } from "./run-text";

/** Writes the last run's calls and values at the ends of their lines. */
export function registerRunMarks(lastRun: LastRun): Disposable {
  const styles: Record<Mark["kind"], TextEditorDecorationType> = {
    value: styleIn("boruna.runValueForeground"),
    call: styleIn("editorCodeLens.foreground"),
    failure: styleIn("editorError.foreground"),
  };

  function draw(): void {
    const run = lastRun.current();
    const marks = run ? marksOf(run) : [];
    for (const editor of window.visibleTextEditors) {
      const { document } = editor;
      const own = marks.filter(
        ({ uri, line }) => line < document.lineCount && Uri.parse(uri).toString() === document.uri.toString(),
      );
      for (const [kind, style] of Object.entries(styles)) {
        const decorations = own
          .filter((mark) => mark.kind === kind)
          .map(({ line, text }) => {
            const { end } = document.lineAt(line).range;
            return { range: new Range(end, end), renderOptions: { after: { contentText: text } } };
          });
        editor.setDecorations(style, decorations);
      }
    }
  }

  return Disposable.from(...Object.values(styles), lastRun.onChanged(draw), window.onDidChangeVisibleTextEditors(draw));
}

function styleIn(color: string): TextEditorDecorationType {
  return window.createTextEditorDecorationType({
    after: { color: new ThemeColor(color), fontStyle: "italic", margin: "0 0 0 3ch" },
  });
}

// What a run gave: all of it in the output view, and each line's part at the end of that line.
import {
  commands,
  Disposable,
  DocumentLink,
  languages,
  MarkdownString,
  type OutputChannel,
  Range,
  type TextDocument,
  type TextEditorDecorationType,
  ThemeColor,
  Uri,
  window,
} from "vscode";
import type { LogLine, Mark } from "../../server/protocol/runs";
import { isSameFile, shortPlace } from "../files";
import type { CurrentRun, OpenQuestion } from "./current-run";

export const SHOW_LOG_COMMAND = "boruna.showRunLog";

const LANGUAGE = "boruna-run";
const BEFORE_PLACE = "  at ";

/** The output view. Each place in it is a link. */
export interface RunLog extends Disposable {
  show(lines: readonly LogLine[]): void;
}

export function createRunLog(run: CurrentRun): RunLog {
  // It is made for the first run, so that those who never use Boruna do not find it in their list.
  let channel: OutputChannel | undefined;
  let asked: OpenQuestion | undefined;
  const targets = new Map<string, Uri>();

  function show(lines: readonly LogLine[]): void {
    targets.clear();
    const texts = lines.map(({ text, location }) => {
      if (!location) return text;
      const { line, character } = location.range.start;
      const place = shortPlace(location);
      targets.set(place, Uri.parse(location.uri).with({ fragment: `L${line + 1},${character + 1}` }));
      return `${text}${BEFORE_PLACE}${place}`;
    });
    channel ??= window.createOutputChannel("Boruna Run", LANGUAGE);
    channel.replace(`${texts.join("\n")}\n`);
    channel.show(true);
  }

  function showQuestion(): void {
    if (!run.question || run.question === asked) return;
    asked = run.question;
    const results = asked.results.flatMap(({ step, value }) => [`step ${step}: completed`, `  value  ${value}`, ""]);
    show([...results, asked.text].map((text) => ({ text })));
  }

  const subscriptions = Disposable.from(
    { dispose: () => channel?.dispose() },
    languages.registerDocumentLinkProvider(LANGUAGE, { provideDocumentLinks: (log) => linksIn(log, targets) }),
    commands.registerCommand(SHOW_LOG_COMMAND, () => channel?.show()),
    run.onChanged(showQuestion),
    run.onFinished(({ log }) => show(log)),
  );
  return { show, dispose: () => subscriptions.dispose() };
}

function linksIn(log: TextDocument, targets: ReadonlyMap<string, Uri>): DocumentLink[] {
  return log
    .getText()
    .split(/\r?\n/)
    .flatMap((text, line) => {
      const start = text.lastIndexOf(BEFORE_PLACE) + BEFORE_PLACE.length;
      const target = targets.get(text.slice(start));
      return target ? new DocumentLink(new Range(line, start, line, text.length), target) : [];
    });
}

export function registerRunMarks(run: CurrentRun): Disposable {
  const styles: Record<Mark["kind"], TextEditorDecorationType> = {
    value: styleIn("boruna.runValueForeground"),
    call: styleIn("editorCodeLens.foreground"),
    failure: styleIn("editorError.foreground"),
  };

  function draw(): void {
    for (const editor of window.visibleTextEditors) {
      const { document } = editor;
      const marks =
        run.finished?.marks.filter(({ uri, line }) => line < document.lineCount && isSameFile(uri, document.uri)) ?? [];
      for (const [kind, style] of Object.entries(styles)) {
        const decorations = marks
          .filter((mark) => mark.kind === kind)
          .map(({ line, text, details }) => {
            const { end } = document.lineAt(line).range;
            const hoverMessage = details.map((detail) => new MarkdownString().appendText(detail));
            return { range: new Range(end, end), hoverMessage, renderOptions: { after: { contentText: text } } };
          });
        editor.setDecorations(style, decorations);
      }
    }
  }

  return Disposable.from(...Object.values(styles), run.onChanged(draw), window.onDidChangeVisibleTextEditors(draw));
}

function styleIn(color: string): TextEditorDecorationType {
  return window.createTextEditorDecorationType({
    after: { color: new ThemeColor(color), fontStyle: "italic", margin: "0 0 0 3ch" },
  });
}

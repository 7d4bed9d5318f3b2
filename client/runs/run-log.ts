import { Disposable, DocumentLink, languages, type OutputChannel, Range, type TextDocument, Uri, window } from "vscode";
import { shortPlace } from "../files";
import type { Server } from "../server";
import { logLinesOf } from "./run-text";

const LANGUAGE = "boruna-run";
const BEFORE_PLACE = "  at ";

/** The output view, which shows the last run in full. Each place in it is a link. */
export function registerRunLog(server: Server): Disposable {
  // Made at the first run, so that those who never use Boruna do not find it in their list.
  let channel: OutputChannel | undefined;
  const targets = new Map<string, Uri>();

  return Disposable.from(
    { dispose: () => channel?.dispose() },
    languages.registerDocumentLinkProvider(LANGUAGE, { provideDocumentLinks: (log) => linksIn(log, targets) }),
    server.onRunFinished((run) => {
      targets.clear();
      const lines = logLinesOf(run).map(({ text, location }) => {
        if (!location) return text;
        const { line, character } = location.range.start;
        const place = shortPlace(location);
        targets.set(place, Uri.parse(location.uri).with({ fragment: `L${line + 1},${character + 1}` }));
        return `${text}${BEFORE_PLACE}${place}`;
      });
      channel ??= window.createOutputChannel("Boruna Run", LANGUAGE);
      channel.replace(`${lines.join("\n")}\n`);
      channel.show(true);
    }),
  );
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

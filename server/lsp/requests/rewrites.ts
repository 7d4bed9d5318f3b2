import type { TextEdit } from "../../engine";
import {
  DocumentFormattingRequest,
  DocumentRangeFormattingRequest,
  MessageType,
  PrepareRenameRequest,
  type Range,
  RenameRequest,
  type ServerCapabilities,
  WillRenameFilesRequest,
} from "../library";
import { tell } from "../messages";
import { answer, cursorOf, refusal, type Session, sendAndForget } from "../session";

export function serveRewrites(session: Session): ServerCapabilities {
  const { editor, analysis, convert, client, uris } = session;

  /** An edit that was worked out for an older text would garble a file that is not open. */
  const isStale = (edits: readonly TextEdit[]): boolean => editor.reread(edits.map(({ file }) => file));

  answer(session, PrepareRenameRequest.type, (parameters) => {
    const [file, offset] = cursorOf(session, parameters);
    const target = analysis.renameTarget(file, offset);
    if (target?.kind === "refused") throw refusal(target.reason);
    return target ? { range: convert.linesOf(file).range(target.span), placeholder: target.text } : null;
  });

  answer(session, RenameRequest.type, (parameters) => {
    const rename = () => analysis.rename(...cursorOf(session, parameters), parameters.newName);
    const first = rename();
    const renaming = first?.kind === "edits" && isStale(first.edits) ? rename() : first;
    if (renaming?.kind === "refused") throw refusal(renaming.reason);
    if (renaming?.moves?.length && !client.movesFiles) {
      throw refusal("The package's folder has this name too, and this editor cannot rename a folder for the server.");
    }
    return renaming && convert.workspaceEdit(renaming.edits, renaming.moves);
  });

  answer(session, WillRenameFilesRequest.type, ({ files }) => {
    const moves = files.map(({ oldUri, newUri }) => ({ from: uris.fileOf(oldUri), to: uris.fileOf(newUri) }));
    const first = analysis.editsForMoves(moves);
    const edits = isStale(first) ? analysis.editsForMoves(moves) : first;
    return edits.length > 0 ? convert.workspaceEdit(edits) : null;
  });

  return {
    renameProvider: client.prepareRename ? { prepareProvider: true } : true,
    workspace: { fileOperations: { willRename: { filters: [{ scheme: "file", pattern: { glob: "**/*" } }] } } },
  };
}

export function serveFormatting(session: Session): ServerCapabilities {
  const { analysis, convert, client, uris } = session;

  async function format(uri: string, range?: Range) {
    const file = uris.fileOf(uri);
    const edits = await analysis.format(file, range && convert.linesOf(file).span(range));
    if (!edits || !("reason" in edits)) return edits?.map(convert.textEdit);
    // Editors only log a failed request, and some would not save the file after one.
    tell(session, MessageType.Info, edits.reason);
    return undefined;
  }

  answer(session, DocumentFormattingRequest.type, ({ textDocument }) => format(textDocument.uri));
  answer(session, DocumentRangeFormattingRequest.type, ({ textDocument, range }) => format(textDocument.uri, range));
  return client.registersFormatting ? {} : { documentFormattingProvider: true, documentRangeFormattingProvider: true };
}

/** Where the editor lets it, the server claims only `.ax` files, so that JSON files keep the formatter that they have. */
export function registerFormatting({ connection, client }: Session): void {
  if (!client.registersFormatting) return;
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "ax" }));
  const options = { documentSelector: [...documentSelector, { scheme: "file", pattern: "**/*.ax" }] };
  sendAndForget(connection.client.register(DocumentFormattingRequest.type, options));
  sendAndForget(connection.client.register(DocumentRangeFormattingRequest.type, options));
}

import type { TextEdit } from "../../engine";
import {
  DocumentFormattingRequest,
  PrepareRenameRequest,
  RenameRequest,
  type ServerCapabilities,
  WillRenameFilesRequest,
} from "../library";
import { answer, cursorOf, refusal, type Session } from "../session";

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
    return renaming ? convert.workspaceEdit(renaming.edits) : null;
  });

  answer(session, WillRenameFilesRequest.type, ({ files }) => {
    const moves = files.map(({ oldUri, newUri }) => ({ from: uris.fileOf(oldUri), to: uris.fileOf(newUri) }));
    const first = analysis.editsForMoves(moves);
    const edits = isStale(first) ? analysis.editsForMoves(moves) : first;
    return edits.length > 0 ? convert.workspaceEdit(edits) : null;
  });

  answer(session, DocumentFormattingRequest.type, async ({ textDocument }) => {
    return (await analysis.format(uris.fileOf(textDocument.uri)))?.map(convert.textEdit);
  });

  return {
    renameProvider: client.prepareRename ? { prepareProvider: true } : true,
    documentFormattingProvider: true,
    workspace: { fileOperations: { willRename: { filters: [{ scheme: "file", pattern: { glob: "**/*" } }] } } },
  };
}

import {
  DocumentFormattingRequest,
  PrepareRenameRequest,
  RenameRequest,
  type ServerCapabilities,
  WillRenameFilesRequest,
} from "../library";
import { answer, cursorOf, refusal, type Session } from "../session";

export function serveRewrites(session: Session): ServerCapabilities {
  const { analysis, convert, client, uris } = session;

  answer(session, PrepareRenameRequest.type, (parameters) => {
    const [file, offset] = cursorOf(session, parameters);
    const target = analysis.renameTarget(file, offset);
    if (target?.kind === "refused") throw refusal(target.reason);
    return target ? { range: convert.linesOf(file).range(target.span), placeholder: target.text } : null;
  });

  answer(session, RenameRequest.type, (parameters) => {
    const [file, offset] = cursorOf(session, parameters);
    const renaming = analysis.rename(file, offset, parameters.newName);
    if (renaming?.kind === "refused") throw refusal(renaming.reason);
    return renaming ? convert.workspaceEdit(renaming.edits) : null;
  });

  answer(session, WillRenameFilesRequest.type, ({ files }) => {
    const moves = files.map(({ oldUri, newUri }) => ({ from: uris.fileOf(oldUri), to: uris.fileOf(newUri) }));
    const edits = analysis.editsForMoves(moves);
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

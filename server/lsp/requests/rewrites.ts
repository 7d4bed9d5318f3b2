import { renameAt, renameTargetAt } from "../../ide/any-file";
import { editsForMoves } from "../../ide/json/move-files";
import {
  DocumentFormattingRequest,
  PrepareRenameRequest,
  RenameRequest,
  type ServerCapabilities,
  WillRenameFilesRequest,
} from "../library";
import { narrowEdit } from "../narrow-edit";
import { answer, cursorOf, refusal, type Session } from "../session";

export function serveRewrites(session: Session): ServerCapabilities {
  const { project, convert, client, uris } = session;

  answer(session, PrepareRenameRequest.type, (parameters) => {
    const { file, offset } = cursorOf(session, parameters);
    const target = renameTargetAt(project, file, offset);
    if (target?.kind === "refused") throw refusal(target.reason);
    return target ? { range: convert.linesOf(file).range(target.span), placeholder: target.text } : null;
  });

  answer(session, RenameRequest.type, (parameters) => {
    const { file, offset } = cursorOf(session, parameters);
    const renaming = renameAt(project, file, offset, parameters.newName);
    if (renaming?.kind === "refused") throw refusal(renaming.reason);
    return renaming ? convert.workspaceEdit(renaming.edits) : null;
  });

  answer(session, WillRenameFilesRequest.type, ({ files }) => {
    const moves = files.map(({ oldUri, newUri }) => ({ from: uris.fileOf(oldUri), to: uris.fileOf(newUri) }));
    const edits = editsForMoves(project, moves);
    return edits.length > 0 ? convert.workspaceEdit(edits) : null;
  });

  answer(session, DocumentFormattingRequest.type, async ({ textDocument }) => {
    // Loaded here, so that the layout library does not slow the start.
    const { format } = await import("../../../grammar/format/format");
    const file = uris.fileOf(textDocument.uri);
    const tree = project.roleOf(file) === "source" ? project.module(file)?.tree : undefined;
    const formatted = tree && format(tree);
    if (!tree || formatted === undefined) return null;
    return narrowEdit(file, tree.text, formatted).map(convert.textEdit);
  });

  return {
    renameProvider: client.prepareRename ? { prepareProvider: true } : true,
    documentFormattingProvider: true,
    workspace: { fileOperations: { willRename: { filters: [{ scheme: "file", pattern: { glob: "**/*" } }] } } },
  };
}

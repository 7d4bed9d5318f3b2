import type { TextDocument } from "vscode-languageserver-textdocument";
import {
  type Analysis,
  type FileId,
  type FileSpan,
  type Location,
  type Markup,
  type Move,
  nameOf,
  type TextEdit,
  toMarkdown,
  toPlainText,
  UsageProblem,
} from "../engine";
import type { ClientFeatures } from "./client-features";
import {
  type Location as LspLocation,
  type TextEdit as LspTextEdit,
  type MarkupContent,
  MarkupKind,
  type Position,
  type Range,
  RenameFile,
  type WorkspaceEdit,
} from "./library";
import type { Uris } from "./uris";

/** The one place where offsets and files become positions and URIs, and back. */
export interface Converter {
  linesOf(file: FileId): Lines;
  location(location: Location): LspLocation;
  textEdit(edit: TextEdit): LspTextEdit;
  workspaceEdit(edits: readonly TextEdit[], moves?: readonly Move[]): WorkspaceEdit;
  markup(markup: Markup, isMarkdown: boolean): MarkupContent;
}

export interface Lines {
  offset(position: Position): number;
  span(range: Range): FileSpan;
  position(offset: number): Position;
  range(span: FileSpan): Range;
}

export function createConverter(
  analysis: Analysis,
  documents: ReadonlyMap<FileId, TextDocument>,
  uris: Uris,
  client: ClientFeatures,
): Converter {
  function linesOf(file: FileId): Lines {
    const text = analysis.text(file);
    // Some editors send a byte order mark as the first character of the text, and count it in their positions.
    const skipped = documents.get(file)?.getText().startsWith("\uFEFF") ? 1 : 0;
    const move = (at: Position, by: number): Position =>
      at.line === 0 ? { line: 0, character: at.character + by } : at;
    const offset = (position: Position): number => text.offsetAt(move(position, -skipped));
    const position = (at: number): Position => move(text.positionAt(at), skipped);
    return {
      offset,
      position,
      span: ({ start, end }) => ({ start: offset(start), end: offset(end) }),
      range: ({ start, end }) => ({ start: position(start), end: position(end) }),
    };
  }

  function location(target: Location): LspLocation {
    return { uri: uris.uriOf(target.file), range: linesOf(target.file).range(target) };
  }

  /** Where the disk counts in place of an outdated document, an edit would garble the text that the editor has. */
  function requireCurrent(file: FileId): void {
    const shown = documents.get(file)?.getText();
    const { text } = analysis.text(file);
    if (shown === undefined || shown === text || shown === `\uFEFF${text}`) return;
    throw new UsageProblem(`${nameOf(file)} has changed on the disk. Reload it in the editor first.`);
  }

  function textEdit(edit: TextEdit): LspTextEdit {
    requireCurrent(edit.file);
    return { range: linesOf(edit.file).range(edit), newText: edit.text };
  }

  function workspaceEdit(edits: readonly TextEdit[], moves: readonly Move[] = []): WorkspaceEdit {
    const byFile = new Map(edits.map(({ file }): [FileId, LspTextEdit[]] => [file, []]));
    for (const edit of edits) byFile.get(edit.file)?.push(textEdit(edit));
    if (!client.documentChanges && moves.length === 0) {
      return { changes: Object.fromEntries([...byFile].map(([file, changes]) => [uris.uriOf(file), changes])) };
    }
    const edited = [...byFile].map(([file, changes]) => ({
      textDocument: { uri: uris.uriOf(file), version: documents.get(file)?.version ?? null },
      edits: changes,
    }));
    const moved = moves.map(({ from, to }) => RenameFile.create(uris.uriOf(from), uris.uriOf(to)));
    return { documentChanges: [...edited, ...moved] };
  }

  function linkTo(target: Location): string {
    const { uri, range } = location(target);
    return `${uri}#L${range.start.line + 1},${range.start.character + 1}`;
  }

  return {
    linesOf,
    location,
    textEdit,
    workspaceEdit,
    markup: (markup, isMarkdown) =>
      isMarkdown
        ? { kind: MarkupKind.Markdown, value: toMarkdown(markup, linkTo) }
        : { kind: MarkupKind.PlainText, value: toPlainText(markup) },
  };
}

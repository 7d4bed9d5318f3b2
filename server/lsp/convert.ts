import type { FileSpan } from "../../grammar/ast";
import { type Markup, toMarkdown, toPlainText } from "../ide/markup";
import { addTo } from "../language/lists";
import type { FileId, Location } from "../language/location";
import type { Project } from "../project/project";
import type { TextEdit } from "../project/text-edit";
import type { ClientFeatures } from "./client-features";
import { type Buffers, bomLength } from "./files/buffers";
import type { Uris } from "./files/uris";
import {
  type Location as LspLocation,
  type TextEdit as LspTextEdit,
  type MarkupContent,
  MarkupKind,
  type Position,
  type Range,
  type WorkspaceEdit,
} from "./library";

/** The one place where offsets and files become positions and URIs, and back. */
export interface Converter {
  linesOf(file: FileId): Lines;
  location(location: Location): LspLocation;
  textEdit(edit: TextEdit): LspTextEdit;
  workspaceEdit(edits: readonly TextEdit[]): WorkspaceEdit;
  markup(markup: Markup, isMarkdown: boolean): MarkupContent;
}

export interface Lines {
  offset(position: Position): number;
  span(range: Range): FileSpan;
  position(offset: number): Position;
  range(span: FileSpan): Range;
}

export function createConverter(project: Project, buffers: Buffers, uris: Uris, client: ClientFeatures): Converter {
  function linesOf(file: FileId): Lines {
    const text = project.text(file);
    const skipped = bomLength(buffers.documents.get(file)?.getText() ?? "");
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

  function textEdit(edit: TextEdit): LspTextEdit {
    return { range: linesOf(edit.file).range(edit), newText: edit.text };
  }

  function workspaceEdit(edits: readonly TextEdit[]): WorkspaceEdit {
    const byFile = new Map<FileId, LspTextEdit[]>();
    for (const edit of edits) addTo(byFile, edit.file, textEdit(edit));
    if (!client.documentChanges) {
      return { changes: Object.fromEntries([...byFile].map(([file, changes]) => [uris.uriOf(file), changes])) };
    }
    return {
      documentChanges: [...byFile].map(([file, changes]) => ({
        textDocument: { uri: uris.uriOf(file), version: buffers.documents.get(file)?.version ?? null },
        edits: changes,
      })),
    };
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

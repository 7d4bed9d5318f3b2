import { inlayHintsIn } from "../../ide/any-file";
import { TOKEN_MODIFIERS, TOKEN_TYPES } from "../../ide/results";
import { folds } from "../../ide/source/folding";
import { semanticTokens } from "../../ide/source/semantic-tokens";
import {
  FoldingRangeRequest,
  InlayHintKind,
  InlayHintRequest,
  type Range,
  type SemanticTokens,
  SemanticTokensBuilder,
  SemanticTokensRangeRequest,
  SemanticTokensRequest,
  type ServerCapabilities,
} from "../library";
import { answer, type Session } from "../session";

/** What an editor draws on the text by itself: hints, colours and folds. */
export function serveDecorations(session: Session): ServerCapabilities {
  const { project, convert, client, uris } = session;

  function tokensIn(uri: string, range?: Range): SemanticTokens | null {
    const file = uris.fileOf(uri);
    if (project.roleOf(file) !== "source") return null;
    const lines = convert.linesOf(file);
    const builder = new SemanticTokensBuilder();
    for (const { start, end, type, modifiers } of semanticTokens(project, file, range && lines.span(range))) {
      const { line, character } = lines.position(start);
      builder.push(line, character, end - start, type, modifiers);
    }
    return { data: builder.build().data };
  }

  answer(session, SemanticTokensRequest.type, ({ textDocument }) => tokensIn(textDocument.uri));
  answer(session, SemanticTokensRangeRequest.type, ({ textDocument, range }) => tokensIn(textDocument.uri, range));

  answer(session, InlayHintRequest.type, ({ textDocument, range }) => {
    const file = uris.fileOf(textDocument.uri);
    const lines = convert.linesOf(file);
    const kinds = { types: true, capabilities: true, dependencies: true, ...session.settings.inlayHints };
    return inlayHintsIn(project, file, lines.span(range), kinds).map(
      ({ offset, kind, label, tooltip, isInsertable }) => {
        const position = lines.position(offset);
        return {
          position,
          label,
          ...(kind === "type" ? { kind: InlayHintKind.Type } : { paddingLeft: true }),
          tooltip: tooltip && convert.markup(tooltip, client.hoverMarkdown),
          textEdits: isInsertable ? [{ range: { start: position, end: position }, newText: label }] : undefined,
        };
      },
    );
  });

  answer(session, FoldingRangeRequest.type, ({ textDocument }) => {
    const file = uris.fileOf(textDocument.uri);
    if (project.roleOf(file) !== "source") return null;
    const lines = convert.linesOf(file);
    return folds(project, file)
      .slice(0, client.foldLimit)
      .map(({ start, end, kind }) => ({
        startLine: lines.position(start).line,
        endLine: lines.position(end).line,
        kind,
      }));
  });

  const legend = { tokenTypes: [...TOKEN_TYPES], tokenModifiers: [...TOKEN_MODIFIERS] };
  return {
    semanticTokensProvider: { legend, full: true, range: true },
    inlayHintProvider: true,
    foldingRangeProvider: true,
  };
}

import { type Lens, TOKEN_MODIFIERS, TOKEN_TYPES } from "../../engine";
import { CLIENT_COMMANDS, type ClientCommand } from "../../protocol/commands";
import {
  CodeLensRequest,
  type Command,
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
import { chosenPolicy, pickPolicyCommand } from "../policies";
import { runArguments, runCommand } from "../runs/offers";
import { answer, type Session } from "../session";
import { isEditable } from "../uris";

/** What an editor draws on the text by itself: hints, colours and folds. */
export function serveDecorations(session: Session): ServerCapabilities {
  const { analysis, convert, client, uris } = session;

  function tokensIn(uri: string, range?: Range): SemanticTokens | null {
    const file = uris.fileOf(uri);
    const lines = convert.linesOf(file);
    const tokens = analysis.semanticTokens(file, range && lines.span(range));
    if (!tokens) return null;
    const builder = new SemanticTokensBuilder();
    for (const { start, end, type, modifiers } of tokens) {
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
    return analysis.inlayHints(file, lines.span(range), kinds).map(({ offset, kind, label, tooltip, isInsertable }) => {
      const position = lines.position(offset);
      return {
        position,
        label,
        ...(kind === "type" ? { kind: InlayHintKind.Type } : { paddingLeft: true }),
        tooltip: tooltip && convert.markup(tooltip, client.hoverMarkdown),
        textEdits: isInsertable ? [{ range: { start: position, end: position }, newText: label }] : undefined,
      };
    });
  });

  answer(session, FoldingRangeRequest.type, ({ textDocument }) => {
    const file = uris.fileOf(textDocument.uri);
    const lines = convert.linesOf(file);
    return analysis
      .folds(file)
      ?.slice(0, client.foldLimit)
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

export function serveLenses(session: Session): ServerCapabilities {
  const { analysis, convert, client, uris } = session;

  function commandOf({ title, action, target }: Lens, uri: string): Command | undefined {
    const ifOffered = (command: ClientCommand, argument: object): Command | undefined =>
      client.commands.has(command) ? { title, command, arguments: [argument] } : undefined;
    switch (action) {
      case "run":
        return runCommand(title, runArguments(session, target));
      case "debug":
        // The debugger reads files, and an untitled document is none.
        if (!uri.startsWith("file:")) return undefined;
        return ifOffered(CLIENT_COMMANDS.debug, runArguments(session, target, chosenPolicy(session)));
      case "pick-policy":
        return pickPolicyCommand(session, title, uri);
      case "run-app":
        return ifOffered(CLIENT_COMMANDS.runApp, { file: uri });
      case "show-graph":
        return ifOffered(CLIENT_COMMANDS.showGraph, { workflow: uri });
    }
  }

  answer(session, CodeLensRequest.type, ({ textDocument: { uri } }) => {
    const file = uris.fileOf(uri);
    return (isEditable(uri) ? analysis.lenses(file) : []).flatMap((lens) => {
      const command = commandOf(lens, uri);
      return command ? { range: convert.linesOf(file).range(lens.span), command } : [];
    });
  });

  return { codeLensProvider: { resolveProvider: false } };
}

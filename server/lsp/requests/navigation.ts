import type { Definition, FileId, Occurrence } from "../../engine";
import {
  DefinitionRequest,
  DocumentHighlightKind,
  DocumentHighlightRequest,
  HoverRequest,
  type Location,
  type LocationLink,
  ReferencesRequest,
  type ServerCapabilities,
  SignatureHelpRequest,
  TypeDefinitionRequest,
} from "../library";
import { answer, cursorOf, type Session } from "../session";

const HIGHLIGHT_KINDS: Record<Occurrence["role"], DocumentHighlightKind> = {
  declaration: DocumentHighlightKind.Write,
  read: DocumentHighlightKind.Read,
  write: DocumentHighlightKind.Write,
};

export function serveNavigation(session: Session): ServerCapabilities {
  const { analysis, convert, client } = session;

  function targets(from: FileId, found: readonly Definition[], asLinks: boolean): Location[] | LocationLink[] {
    if (!asLinks) return found.map(({ location, name }) => convert.location({ ...name, file: location.file }));
    return found.map(({ origin, location, name }) => {
      const { uri, range } = convert.location(location);
      return {
        originSelectionRange: convert.linesOf(from).range(origin),
        targetUri: uri,
        targetRange: range,
        targetSelectionRange: convert.linesOf(location.file).range(name),
      };
    });
  }

  answer(session, DefinitionRequest.type, (parameters) => {
    const [file, offset] = cursorOf(session, parameters);
    return targets(file, analysis.definitions(file, offset), client.definitionLinks);
  });

  answer(session, TypeDefinitionRequest.type, (parameters) => {
    const [file, offset] = cursorOf(session, parameters);
    return targets(file, analysis.typeDefinitions(file, offset) ?? [], client.typeDefinitionLinks);
  });

  answer(session, ReferencesRequest.type, (parameters) => {
    return analysis
      .references(...cursorOf(session, parameters))
      .filter(({ role }) => parameters.context.includeDeclaration || role !== "declaration")
      .map(convert.location);
  });

  answer(session, DocumentHighlightRequest.type, (parameters) => {
    const [file, offset] = cursorOf(session, parameters);
    const lines = convert.linesOf(file);
    return analysis.highlights(file, offset).map((at) => ({
      range: lines.range(at),
      kind: HIGHLIGHT_KINDS[at.role],
    }));
  });

  return {
    definitionProvider: true,
    typeDefinitionProvider: true,
    referencesProvider: true,
    documentHighlightProvider: true,
  };
}

export function serveHelp(session: Session): ServerCapabilities {
  const { analysis, convert, client } = session;

  answer(session, HoverRequest.type, (parameters) => {
    const [file, offset] = cursorOf(session, parameters);
    const hover = analysis.hover(file, offset);
    if (!hover) return null;
    const contents = convert.markup(hover.contents, client.hoverMarkdown);
    return { range: convert.linesOf(file).range(hover.span), contents };
  });

  answer(session, SignatureHelpRequest.type, (parameters) => {
    const help = analysis.signatureHelp(...cursorOf(session, parameters));
    if (!help) return null;
    const signature = {
      label: help.label,
      documentation: convert.markup(help.documentation, client.signatureMarkdown),
      parameters: help.parameters.map(({ start, end }) => ({
        label: client.signatureOffsets ? ([start, end] as [number, number]) : help.label.slice(start, end),
      })),
    };
    return { signatures: [signature], activeSignature: 0, activeParameter: help.activeParameter };
  });

  return { hoverProvider: true, signatureHelpProvider: { triggerCharacters: ["(", ","] } };
}

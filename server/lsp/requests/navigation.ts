import { definitionsAt, highlightsAt, referencesAt } from "../../ide/any-file";
import type { Definition, Occurrence } from "../../ide/results";
import { typeDefinitions } from "../../ide/source/definition";
import type { FileId } from "../../language/location";
import {
  DefinitionRequest,
  DocumentHighlightKind,
  DocumentHighlightRequest,
  type Location,
  type LocationLink,
  ReferencesRequest,
  type ServerCapabilities,
  TypeDefinitionRequest,
} from "../library";
import { answer, cursorOf, type Session } from "../session";

const HIGHLIGHT_KINDS: Record<Occurrence["role"], DocumentHighlightKind> = {
  declaration: DocumentHighlightKind.Write,
  read: DocumentHighlightKind.Read,
  write: DocumentHighlightKind.Write,
};

export function serveNavigation(session: Session): ServerCapabilities {
  const { project, convert, client } = session;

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
    const { file, offset } = cursorOf(session, parameters);
    return targets(file, definitionsAt(project, file, offset), client.definitionLinks);
  });

  answer(session, TypeDefinitionRequest.type, (parameters) => {
    const { file, offset } = cursorOf(session, parameters);
    if (project.roleOf(file) !== "source") return [];
    return targets(file, typeDefinitions(project, file, offset), client.typeDefinitionLinks);
  });

  answer(session, ReferencesRequest.type, (parameters) => {
    const { file, offset } = cursorOf(session, parameters);
    return referencesAt(project, file, offset)
      .filter(({ role }) => parameters.context.includeDeclaration || role !== "declaration")
      .map(convert.location);
  });

  answer(session, DocumentHighlightRequest.type, (parameters) => {
    const { file, offset } = cursorOf(session, parameters);
    const lines = convert.linesOf(file);
    return highlightsAt(project, file, offset).map((at) => ({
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

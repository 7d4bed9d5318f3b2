import type { DeclaredSymbol, HierarchyCall } from "../../engine";
import {
  CallHierarchyIncomingCallsRequest,
  type CallHierarchyItem,
  CallHierarchyOutgoingCallsRequest,
  CallHierarchyPrepareRequest,
  type DocumentSymbol,
  DocumentSymbolRequest,
  type Range,
  type ServerCapabilities,
  type SymbolInformation,
  SymbolKind,
  WorkspaceSymbolRequest,
} from "../library";
import { answer, cursorOf, type Session } from "../session";
import { isEditable } from "../uris";

/** The second of each is for a client that knows only the protocol's first kinds. */
const KINDS: Record<DeclaredSymbol["kind"], readonly [SymbolKind, SymbolKind?]> = {
  function: [SymbolKind.Function],
  record: [SymbolKind.Struct, SymbolKind.Class],
  enum: [SymbolKind.Enum],
  field: [SymbolKind.Field],
  variant: [SymbolKind.EnumMember, SymbolKind.Constant],
  step: [SymbolKind.Method],
};

export function serveSymbols(session: Session): ServerCapabilities {
  const { analysis, convert, client, uris } = session;

  function describe(symbol: DeclaredSymbol): DocumentSymbol {
    const lines = convert.linesOf(symbol.location.file);
    return {
      name: symbol.name,
      kind: kindOf(symbol, client.documentSymbolKinds),
      detail: symbol.detail,
      range: lines.range(symbol.location),
      selectionRange: lines.range(symbol.nameSpan),
    };
  }

  function nested(symbol: DeclaredSymbol): DocumentSymbol {
    return { ...describe(symbol), children: symbol.children?.map(nested) };
  }

  function flat(symbol: DeclaredSymbol, known: readonly SymbolKind[] | undefined): SymbolInformation {
    const { name, container, location } = symbol;
    return { name, kind: kindOf(symbol, known), containerName: container, location: convert.location(location) };
  }

  function hierarchyItem(symbol: DeclaredSymbol): CallHierarchyItem {
    return { ...describe(symbol), uri: uris.uriOf(symbol.location.file) };
  }

  function calls(
    find: typeof analysis.incomingCalls,
    { uri, selectionRange }: CallHierarchyItem,
  ): readonly HierarchyCall[] {
    return find(...cursorOf(session, { textDocument: { uri }, position: selectionRange.start })) ?? [];
  }

  function rangesOf({ sites }: HierarchyCall): Range[] {
    return sites.map((site) => convert.linesOf(site.file).range(site));
  }

  answer(session, DocumentSymbolRequest.type, ({ textDocument }) => {
    const symbols = analysis.outline(uris.fileOf(textDocument.uri));
    if (!symbols) return null;
    if (client.hierarchicalSymbols) return symbols.map(nested);
    return symbols
      .flatMap((symbol) => [symbol, ...(symbol.children ?? [])])
      .map((symbol) => flat(symbol, client.documentSymbolKinds));
  });

  answer(session, WorkspaceSymbolRequest.type, ({ query }) => {
    const open = [...session.documents.keys()].filter((file) => isEditable(uris.uriOf(file)));
    const symbols = analysis.findSymbols(query, open);
    return symbols.map((symbol) => flat(symbol, client.workspaceSymbolKinds));
  });

  answer(session, CallHierarchyPrepareRequest.type, (parameters) => {
    const root = analysis.callHierarchyRoot(...cursorOf(session, parameters));
    return root ? [hierarchyItem(root)] : null;
  });

  answer(session, CallHierarchyIncomingCallsRequest.type, ({ item }) =>
    calls(analysis.incomingCalls, item).map((call) => ({
      from: hierarchyItem(call.symbol),
      fromRanges: rangesOf(call),
    })),
  );

  answer(session, CallHierarchyOutgoingCallsRequest.type, ({ item }) =>
    calls(analysis.outgoingCalls, item).map((call) => ({ to: hierarchyItem(call.symbol), fromRanges: rangesOf(call) })),
  );

  return { documentSymbolProvider: true, workspaceSymbolProvider: true, callHierarchyProvider: true };
}

function kindOf({ kind }: DeclaredSymbol, known: readonly SymbolKind[] | undefined): SymbolKind {
  const [best, older = best] = KINDS[kind];
  return known?.includes(best) ? best : older;
}

import { stepSymbols } from "../../ide/json/step-symbols";
import type { DeclaredSymbol, HierarchyCall } from "../../ide/results";
import { callHierarchyRoot, incomingCalls, outgoingCalls } from "../../ide/source/call-hierarchy";
import { documentSymbols, workspaceSymbols } from "../../ide/source/symbols";
import { isEditable } from "../files/uris";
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
  const { project, convert, client, uris } = session;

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

  function calls(find: typeof incomingCalls, { uri, selectionRange }: CallHierarchyItem): readonly HierarchyCall[] {
    const { file, offset } = cursorOf(session, { textDocument: { uri }, position: selectionRange.start });
    return project.roleOf(file) === "source" ? find(project, file, offset) : [];
  }

  function rangesOf({ sites }: HierarchyCall): Range[] {
    return sites.map((site) => convert.linesOf(site.file).range(site));
  }

  answer(session, DocumentSymbolRequest.type, ({ textDocument }) => {
    const file = uris.fileOf(textDocument.uri);
    if (project.roleOf(file) !== "source") return null;
    const symbols = documentSymbols(project, file);
    if (client.hierarchicalSymbols) return symbols.map(nested);
    return symbols
      .flatMap((symbol) => [symbol, ...(symbol.children ?? [])])
      .map((symbol) => flat(symbol, client.documentSymbolKinds));
  });

  answer(session, WorkspaceSymbolRequest.type, ({ query }) => {
    const open = [...session.buffers.documents.keys()].filter((file) => isEditable(uris.uriOf(file)));
    const symbols = [...workspaceSymbols(project, query, open), ...stepSymbols(project, query)];
    return symbols.map((symbol) => flat(symbol, client.workspaceSymbolKinds));
  });

  answer(session, CallHierarchyPrepareRequest.type, (parameters) => {
    const { file, offset } = cursorOf(session, parameters);
    const root = project.roleOf(file) === "source" ? callHierarchyRoot(project, file, offset) : undefined;
    return root ? [hierarchyItem(root)] : null;
  });

  answer(session, CallHierarchyIncomingCallsRequest.type, ({ item }) =>
    calls(incomingCalls, item).map((call) => ({ from: hierarchyItem(call.symbol), fromRanges: rangesOf(call) })),
  );

  answer(session, CallHierarchyOutgoingCallsRequest.type, ({ item }) =>
    calls(outgoingCalls, item).map((call) => ({ to: hierarchyItem(call.symbol), fromRanges: rangesOf(call) })),
  );

  return { documentSymbolProvider: true, workspaceSymbolProvider: true, callHierarchyProvider: true };
}

function kindOf({ kind }: DeclaredSymbol, known: readonly SymbolKind[] | undefined): SymbolKind {
  const [best, older = best] = KINDS[kind];
  return known?.includes(best) ? best : older;
}

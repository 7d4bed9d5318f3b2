import type { ClientCommand } from "../protocol/commands";
import type { InitializationOptions } from "../protocol/options";
import { type InitializeParams, MarkupKind } from "./library";

export type ClientFeatures = ReturnType<typeof clientFeatures>;

/** What the client said it can do. The server uses nothing else. */
export function clientFeatures({ capabilities, initializationOptions }: InitializeParams) {
  const { textDocument: text, workspace, window } = capabilities;
  const options: InitializationOptions = initializationOptions ?? {};
  const completionItem = text?.completion?.completionItem;
  const signature = text?.signatureHelp?.signatureInformation;
  const hasMarkdown = (formats: readonly MarkupKind[] | undefined): boolean => formats?.[0] === MarkupKind.Markdown;
  return {
    hoverMarkdown: hasMarkdown(text?.hover?.contentFormat),
    completionMarkdown: hasMarkdown(completionItem?.documentationFormat),
    signatureMarkdown: hasMarkdown(signature?.documentationFormat),
    signatureOffsets: signature?.parameterInformation?.labelOffsetSupport === true,
    snippets: completionItem?.snippetSupport === true,
    resolvesDocumentation: completionItem?.resolveSupport?.properties?.includes("documentation") === true,
    labelDetails: completionItem?.labelDetailsSupport === true,
    completionKinds: text?.completion?.completionItemKind?.valueSet,
    relatedInformation: text?.publishDiagnostics?.relatedInformation === true,
    diagnosticTags: text?.publishDiagnostics?.tagSupport?.valueSet ?? [],
    diagnosticVersions: text?.publishDiagnostics?.versionSupport === true,
    codeDescriptions: text?.publishDiagnostics?.codeDescriptionSupport === true,
    definitionLinks: text?.definition?.linkSupport === true,
    typeDefinitionLinks: text?.typeDefinition?.linkSupport === true,
    hierarchicalSymbols: text?.documentSymbol?.hierarchicalDocumentSymbolSupport === true,
    documentSymbolKinds: text?.documentSymbol?.symbolKind?.valueSet,
    workspaceSymbolKinds: workspace?.symbol?.symbolKind?.valueSet,
    foldLimit: text?.foldingRange?.rangeLimit,
    codeActionLiterals: Boolean(text?.codeAction?.codeActionLiteralSupport),
    preferredActions: text?.codeAction?.isPreferredSupport === true,
    prepareRename: text?.rename?.prepareSupport === true,
    applyEdit: workspace?.applyEdit === true,
    documentChanges: workspace?.workspaceEdit?.documentChanges === true,
    movesFiles: workspace?.workspaceEdit?.resourceOperations?.includes("rename") === true,
    registersFormatting:
      text?.formatting?.dynamicRegistration === true && text.rangeFormatting?.dynamicRegistration === true,
    watchesFiles: workspace?.didChangeWatchedFiles?.dynamicRegistration === true,
    workspaceFolders: workspace?.workspaceFolders === true,
    refreshesLenses: workspace?.codeLens?.refreshSupport === true,
    refreshesHints: workspace?.inlayHint?.refreshSupport === true,
    refreshesTokens: workspace?.semanticTokens?.refreshSupport === true,
    showsDocuments: window?.showDocument?.support === true,
    asksQuestions: Boolean(window?.showMessage),
    reloadsDocuments: options.reloadsDocuments === true,
    showsRuns: options.showsRuns === true,
    commands: new Set<ClientCommand>(Array.isArray(options.commands) ? options.commands : []),
    ruleLink: typeof options.ruleLink === "string" ? options.ruleLink : undefined,
  };
}

import { COMPLETION_TRIGGERS, type Completion, type CompletionKind } from "../../engine";
import { CLIENT_COMMANDS } from "../../protocol/commands";
import type { Lines } from "../convert";
import {
  type CompletionItem,
  CompletionItemKind,
  CompletionRequest,
  CompletionResolveRequest,
  InsertTextFormat,
  type MarkupContent,
  type ServerCapabilities,
} from "../library";
import { answer, cursorOf, type Session } from "../session";

/** The second of each is for a client that knows only the protocol's first kinds. */
const KINDS: Record<CompletionKind, readonly [CompletionItemKind, CompletionItemKind?]> = {
  variable: [CompletionItemKind.Variable],
  function: [CompletionItemKind.Function],
  field: [CompletionItemKind.Field],
  variant: [CompletionItemKind.EnumMember, CompletionItemKind.Value],
  record: [CompletionItemKind.Struct, CompletionItemKind.Class],
  enum: [CompletionItemKind.Enum],
  type: [CompletionItemKind.Class],
  keyword: [CompletionItemKind.Keyword],
  snippet: [CompletionItemKind.Snippet],
  capability: [CompletionItemKind.Event, CompletionItemKind.Value],
  package: [CompletionItemKind.Module],
  property: [CompletionItemKind.Property],
  value: [CompletionItemKind.Value],
  file: [CompletionItemKind.File],
  folder: [CompletionItemKind.Folder, CompletionItemKind.File],
};

const OPENERS = { signature: CLIENT_COMMANDS.showSignature, completions: CLIENT_COMMANDS.showCompletions };

export function serveCompletion(session: Session): ServerCapabilities {
  const { analysis, convert, client } = session;
  // A client that says it will ask gets the documentation of one item at a time, from the latest list.
  let latest: readonly Completion[] = [];

  function toItem(completion: Completion, index: number, lines: Lines): CompletionItem {
    const { label, filterText, detail, note, replaces } = completion;
    const [best, older = best] = KINDS[completion.kind];
    const snippet = client.snippets ? completion.snippet : undefined;
    const next = snippet && completion.opens && OPENERS[completion.opens];
    return {
      label,
      kind: client.completionKinds?.includes(best) ? best : older,
      detail,
      filterText,
      sortText: String(index).padStart(6, "0"),
      textEdit: { range: lines.range(replaces), newText: snippet ?? completion.text ?? label },
      additionalTextEdits: completion.edits?.map(convert.textEdit),
      insertTextFormat: snippet === undefined ? undefined : InsertTextFormat.Snippet,
      labelDetails: note && client.labelDetails ? { description: note } : undefined,
      documentation: client.resolvesDocumentation ? undefined : documentationOf(completion),
      command: next && client.commands.has(next) ? { title: label, command: next } : undefined,
      data: index,
    };
  }

  function documentationOf({ documentation }: Completion): MarkupContent | undefined {
    return documentation && convert.markup(documentation(), client.completionMarkdown);
  }

  answer(session, CompletionRequest.type, (parameters) => {
    const [file, offset] = cursorOf(session, parameters);
    const { items, isIncomplete } = analysis.completions(file, offset, parameters.context?.triggerCharacter);
    const lines = convert.linesOf(file);
    latest = client.snippets ? items : items.filter(({ kind }) => kind !== "snippet");
    return { isIncomplete, items: latest.map((completion, index) => toItem(completion, index, lines)) };
  });

  answer(session, CompletionResolveRequest.type, (item) => {
    const completion = latest[item.data];
    return completion?.label === item.label ? { ...item, documentation: documentationOf(completion) } : item;
  });

  return { completionProvider: { triggerCharacters: [...COMPLETION_TRIGGERS], resolveProvider: true } };
}

import type { TextDocument } from "vscode-languageserver-textdocument";
import {
  type Analysis,
  type Editor,
  type EditorHost,
  type Engine,
  type FileId,
  openEditor,
  UsageProblem,
} from "../engine";
import type { EditorSettings } from "../protocol/options";
import { thrownMessage } from "../protocol/text";
import { type ClientFeatures, clientFeatures } from "./client-features";
import { type Converter, createConverter } from "./convert";
import {
  type CancellationToken,
  type Connection,
  ErrorCodes,
  type InitializeParams,
  LSPErrorCodes,
  type RequestType,
  ResponseError,
  type TextDocumentPositionParams,
} from "./library";
import { createUris, type Uris } from "./uris";

/** What every part of the server works with. */
export interface Session {
  readonly connection: Connection;
  readonly client: ClientFeatures;
  readonly uris: Uris;
  /** The open documents as the client has them, with their versions. */
  readonly documents: Map<FileId, TextDocument>;
  readonly engine: Engine;
  readonly editor: Editor;
  readonly analysis: Analysis;
  readonly convert: Converter;
  settings: EditorSettings;
}

export function createSession(
  connection: Connection,
  parameters: InitializeParams,
  host: EditorHost,
  onChange: (edited?: FileId) => void,
): Session {
  const client = clientFeatures(parameters);
  const uris = createUris(host);
  const documents = new Map<FileId, TextDocument>();
  const engine = openEditor(host, { nameFile: uris.uriOf, onChange, reloadsDocuments: client.reloadsDocuments });
  const { editor } = engine;
  const { analysis } = editor;
  return {
    connection,
    client,
    uris,
    documents,
    engine,
    editor,
    analysis,
    convert: createConverter(analysis, documents, uris, client),
    settings: parameters.initializationOptions?.settings ?? {},
  };
}

/** Where the protocol has null for no answer, undefined does too. */
type Answer<Result, Given = Result | (null extends Result ? undefined : never)> = Given | Promise<Given>;

/** Answers a request. A fault in the handler is logged, and costs only that request. */
export function answer<Parameters, Result>(
  { connection }: Session,
  type: RequestType<Parameters, Result, unknown> | string,
  handler: (parameters: Parameters, token: CancellationToken) => Answer<NoInfer<Result>>,
): void {
  const method = typeof type === "string" ? type : type.method;
  connection.onRequest<unknown, void>(method, async (parameters: Parameters, token: CancellationToken) => {
    try {
      return (await handler(parameters, token)) ?? null;
    } catch (error) {
      if (error instanceof ResponseError) throw error;
      if (error instanceof UsageProblem) throw refusal(error.message);
      throw new ResponseError(ErrorCodes.InternalError, logFailure(connection, method, error));
    }
  });
}

/** Logs the stack, and returns a sentence for the user. */
export function logFailure(connection: Connection, task: string, error: unknown): string {
  connection.console.error(`${task} failed: ${error instanceof Error ? error.stack : error}`);
  return `${task} failed: ${thrownMessage(error)}. The language server's log has the details.`;
}

/** To be thrown: the editor shows the reason. */
export function refusal(reason: string): ResponseError {
  return new ResponseError(LSPErrorCodes.RequestFailed, reason);
}

/** For a message whose loss harms nothing: a client may refuse it, or be gone. */
export function sendAndForget(sending: Promise<unknown>): void {
  sending.catch(() => undefined);
}

export function cursorOf(
  { uris, convert }: Session,
  { textDocument, position }: TextDocumentPositionParams,
): [file: FileId, offset: number] {
  const file = uris.fileOf(textDocument.uri);
  return [file, convert.linesOf(file).offset(position)];
}

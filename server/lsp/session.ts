import type { FileId } from "../language/location";
import { createProject } from "../project/create-project";
import type { FileSystem } from "../project/file-system";
import type { Project } from "../project/project";
import type { EditorSettings } from "../protocol/options";
import { type Checker, createChecker } from "../rules/checker";
import { type ClientFeatures, clientFeatures } from "./client-features";
import { type Converter, createConverter } from "./convert";
import { type Buffers, createBuffers } from "./files/buffers";
import { createUris, type Uris } from "./files/uris";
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

/** What every part of the server works with. */
export interface Session {
  readonly connection: Connection;
  readonly client: ClientFeatures;
  readonly uris: Uris;
  readonly buffers: Buffers;
  readonly project: Project;
  readonly checker: Checker;
  readonly convert: Converter;
  /** The editor's own. Their files show findings, open or not. */
  folders: readonly FileId[];
  settings: EditorSettings;
}

interface Cursor {
  readonly file: FileId;
  readonly offset: number;
}

export function createSession(connection: Connection, parameters: InitializeParams, disk: FileSystem): Session {
  const client = clientFeatures(parameters);
  const uris = createUris();
  const buffers = createBuffers(disk);
  const project = createProject(buffers, { folders: [] });
  return {
    connection,
    client,
    uris,
    buffers,
    project,
    checker: createChecker(project),
    convert: createConverter(project, buffers, uris, client),
    folders: [],
    settings: parameters.initializationOptions?.settings ?? {},
  };
}

/** Answers a request. A fault in the handler is logged, and costs only that request. */
export function answer<Parameters, Result>(
  { connection }: Session,
  type: RequestType<Parameters, Result, unknown> | string,
  handler: (parameters: Parameters, token: CancellationToken) => NoInfer<Result> | Promise<NoInfer<Result>>,
): void {
  const method = typeof type === "string" ? type : type.method;
  connection.onRequest<unknown, void>(method, async (parameters: Parameters, token: CancellationToken) => {
    try {
      return await handler(parameters, token);
    } catch (error) {
      if (error instanceof ResponseError) throw error;
      throw new ResponseError(ErrorCodes.InternalError, logFailure(connection, method, error));
    }
  });
}

/** Logs the stack, and returns a sentence for the user. */
export function logFailure(connection: Connection, task: string, error: unknown): string {
  connection.console.error(`${task} failed: ${error instanceof Error ? error.stack : error}`);
  return `${task} failed: ${error instanceof Error ? error.message : error}. The language server's log has the details.`;
}

/** To be thrown: the editor shows the reason. */
export function refusal(reason: string): ResponseError {
  return new ResponseError(LSPErrorCodes.RequestFailed, reason);
}

/** For a message whose loss harms nothing: a client may refuse it, or be gone. */
export function sendAndForget(sending: Promise<unknown>): void {
  sending.catch(() => undefined);
}

export function cursorOf({ uris, convert }: Session, { textDocument, position }: TextDocumentPositionParams): Cursor {
  const file = uris.fileOf(textDocument.uri);
  return { file, offset: convert.linesOf(file).offset(position) };
}

import { isDeepStrictEqual } from "node:util";
import type { FileId } from "../../language/location";
import { isEditable } from "../files/uris";
import { type Diagnostic, DiagnosticSeverity, MessageType, type PublishDiagnosticsParams, Range } from "../library";
import { tell } from "../messages";
import { delayedProgress, type Progress } from "../progress";
import { logFailure, type Session } from "../session";
import { createClosedFolderWarning } from "./closed-folders";
import { DIAGNOSTIC_SOURCE, toDiagnostic } from "./to-diagnostic";

/** The longest that checking keeps a request waiting, unless one file takes longer. */
const SLICE_MS = 1;

/**
 * A message takes a few turns of the event loop to be read, handled and answered. Each slice first lets that many pass,
 * which takes microseconds, so a request overtakes it and a burst of edits is checked once.
 */
const QUIET_TURNS = 3;

/** The only sender of diagnostics. */
interface Publisher {
  /** Checks again. The edited document comes first, and is answered even if its findings stay the same. */
  update(edited?: FileId): void;
  whenChecked(): Promise<void>;
  stop(): void;
}

export function createPublisher(session: Session): Publisher {
  const { connection, project, checker, buffers, uris, client } = session;
  const diagnosticsIn = project.memoize((file: FileId) =>
    checker.findingsIn(file).map((finding) => toDiagnostic(session, finding)),
  );
  /** What the editor shows now. Files without findings are left out. */
  const shown = new Map<FileId, { readonly uri: string; readonly diagnostics: Diagnostic[] }>();
  const warnOfClosedFolders = createClosedFolderWarning(session);
  const edited = new Set<FileId>();
  const waiting: (() => void)[] = [];
  let pass: Iterator<void> | undefined;
  let sending: Promise<void> | undefined;
  let turnsToWait = 0;
  let progress: Progress | undefined;
  let isStopped = false;

  function turn(): void {
    if (isStopped) return;
    if (turnsToWait-- > 0) return void setImmediate(turn);
    turnsToWait = QUIET_TURNS;
    const deadline = performance.now() + SLICE_MS;
    while (pass && !pass.next().done) {
      // Answers to requests queue behind what is still unsent, so nothing is piled up.
      if (sending) return void sending.then(resume);
      if (performance.now() > deadline) return void setImmediate(turn);
    }
    pass = undefined;
    progress?.done();
    progress = undefined;
    for (const resolve of waiting.splice(0)) resolve();
  }

  function resume(): void {
    sending = undefined;
    turn();
  }

  function* checkEverything(): Generator<void> {
    for (const file of [...edited].reverse()) yield checkOpen(file);
    for (const file of buffers.documents.keys()) yield checkOpen(file);
    progress ??= delayedProgress(connection, "Checking Boruna files");
    const files = workspaceFiles();
    for (const file of shown.keys()) if (!files.has(file) && !buffers.documents.has(file)) show(file, []);
    const unlisted = [...buffers.documents.keys()].filter((file) => !files.has(file));
    let count = 0;
    for (const file of files) {
      if (!buffers.documents.has(file)) yield checkClosed(file, unlisted);
      progress.report((100 * ++count) / files.size);
    }
  }

  function workspaceFiles(): Set<FileId> {
    try {
      warnOfClosedFolders();
      return new Set(session.folders.flatMap((folder) => project.filesIn(folder)));
    } catch (error) {
      tell(session, MessageType.Error, logFailure(connection, "Searching the workspace", error));
      return new Set(shown.keys());
    }
  }

  function checkOpen(file: FileId): void {
    const wasEdited = edited.delete(file);
    if (!buffers.documents.has(file) || !isEditable(uris.uriOf(file))) return;
    const diagnostics = check(file);
    show(file, diagnostics ?? [], wasEdited && diagnostics !== undefined);
  }

  /** A file that is open under another name, through a link or in another case, shows its findings only there. */
  function checkClosed(file: FileId, open: readonly FileId[]): void {
    const diagnostics = check(file) ?? [];
    const isOpen = diagnostics.length > 0 && open.some((each) => buffers.namesOf(each).includes(file));
    show(file, isOpen ? [] : diagnostics);
  }

  /** Undefined for another product's file. A failure must not read as a clean file. */
  function check(file: FileId): Diagnostic[] | undefined {
    try {
      return project.roleOf(file) && diagnosticsIn(file);
    } catch (error) {
      const message = logFailure(connection, "Checking this file", error);
      const range = Range.create(0, 0, 0, 0);
      return [{ range, severity: DiagnosticSeverity.Error, source: DIAGNOSTIC_SOURCE, message }];
    }
  }

  function show(file: FileId, diagnostics: Diagnostic[], isOwed = false): void {
    const before = shown.get(file);
    if (!isOwed && diagnostics.length === 0 && !before) return;
    if (!isOwed && diagnostics === before?.diagnostics && before.uri === uris.uriOf(file)) return;
    const uri = diagnostics.length > 0 || isOwed ? uris.uriOf(file) : (before?.uri as string);
    if (diagnostics.length > 0) shown.set(file, { uri, diagnostics });
    else shown.delete(file);
    if (!isOwed && isDeepStrictEqual(before, { uri, diagnostics })) return;
    // Some clients keep a list for each spelling.
    if (before && before.uri !== uri) send({ uri: before.uri, diagnostics: [] });
    const version = client.diagnosticVersions ? buffers.documents.get(file)?.version : undefined;
    send({ uri, diagnostics, ...(version !== undefined && { version }) });
  }

  function send(parameters: PublishDiagnosticsParams): void {
    sending = connection.sendDiagnostics(parameters).catch(() => undefined);
  }

  return {
    update(file) {
      if (file) edited.add(file);
      if (!pass) setImmediate(turn);
      // Starting over costs little: what an earlier pass worked out, and still holds, is remembered.
      pass = checkEverything();
      turnsToWait = QUIET_TURNS;
    },
    whenChecked: () => new Promise((resolve) => (pass ? waiting.push(resolve) : resolve())),
    stop() {
      isStopped = true;
    },
  };
}

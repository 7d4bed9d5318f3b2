import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { URI } from "vscode-uri";
import { CLOSED_FOLDER_ADVICE, type ClosedFolder, type FileId, type Finding } from "../engine";
import { toNativePath } from "../host";
import type { Severity } from "../protocol/diagnostics";
import {
  type Diagnostic,
  DiagnosticSeverity,
  DiagnosticTag,
  MessageType,
  type PublishDiagnosticsParams,
  Range,
} from "./library";
import { delayedProgress, type Progress, tell } from "./messages";
import { logFailure, type Session } from "./session";
import { isEditable } from "./uris";

/** The longest that checking keeps a request waiting, unless one file takes longer. */
const SLICE_MS = 0.25;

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
  const { connection, editor, analysis, documents, uris, client } = session;
  const diagnosticsIn = analysis.memoize((file: FileId) => {
    const findings = analysis.findings(file);
    const lines = findings?.length ? session.convert.linesOf(file) : undefined;
    return findings?.map((finding) => toDiagnostic(session, finding, lines));
  });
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
      // Answers would queue behind unsent diagnostics, so checking waits until those have gone out.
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
    for (const file of documents.keys()) yield checkOpen(file);
    progress ??= delayedProgress(connection, "Checking Boruna files");
    const files = workspaceFiles();
    for (const file of shown.keys()) if (!files.has(file) && !documents.has(file)) show(file, []);
    const unlisted = [...documents.keys()].filter((file) => !files.has(file));
    let count = 0;
    for (const file of files) {
      if (!documents.has(file)) yield checkClosed(file, unlisted);
      progress.report((100 * ++count) / files.size);
    }
  }

  function workspaceFiles(): ReadonlySet<FileId> {
    try {
      const { files, closed } = analysis.search();
      warnOfClosedFolders(closed);
      return files;
    } catch (error) {
      tell(session, MessageType.Error, logFailure(connection, "Searching the workspace", error));
      return new Set(shown.keys());
    }
  }

  function checkOpen(file: FileId): void {
    const wasEdited = edited.delete(file);
    if (!documents.has(file) || !isEditable(uris.uriOf(file))) return;
    const diagnostics = check(file);
    show(file, diagnostics ?? [], wasEdited && diagnostics !== undefined);
  }

  /** A file that is open under another name, through a link or in another case, shows its findings only there. */
  function checkClosed(file: FileId, open: readonly FileId[]): void {
    const diagnostics = check(file) ?? [];
    const isOpen = diagnostics.length > 0 && open.some((each) => editor.namesOf(each).includes(file));
    show(file, isOpen ? [] : diagnostics);
  }

  /** Undefined for another product's file. A failure must not read as a clean file. */
  function check(file: FileId): Diagnostic[] | undefined {
    try {
      return diagnosticsIn(file);
    } catch (error) {
      const message = logFailure(connection, "Checking this file", error);
      const range = Range.create(0, 0, 0, 0);
      return [{ range, severity: DiagnosticSeverity.Error, source: DIAGNOSTIC_SOURCE, message }];
    }
  }

  /** Sends only what differs from what is shown, unless the client awaits an answer to its edit. */
  function show(file: FileId, diagnostics: Diagnostic[], isAwaited = false): void {
    const before = shown.get(file);
    if (!isAwaited && diagnostics.length === 0 && !before) return;
    if (!isAwaited && diagnostics === before?.diagnostics && before.uri === uris.uriOf(file)) return;
    const uri = diagnostics.length > 0 || isAwaited ? uris.uriOf(file) : (before?.uri as string);
    if (diagnostics.length > 0) shown.set(file, { uri, diagnostics });
    else shown.delete(file);
    if (!isAwaited && isDeepStrictEqual(before, { uri, diagnostics })) return;
    // Some clients keep a list for each spelling.
    if (before && before.uri !== uri) send({ uri: before.uri, diagnostics: [] });
    const version = client.diagnosticVersions ? documents.get(file)?.version : undefined;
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

const DIAGNOSTIC_SOURCE = "boruna";

const SEVERITIES: Record<Severity, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
};

// Each read of an export of the library goes through several getters.
const { Unnecessary } = DiagnosticTag;

// The build puts the page beside the bundle.
const RULE_PAGE = `${URI.file(join(__dirname, "rules.md"))}#{rule}`;

export function toDiagnostic(
  { client, convert }: Session,
  finding: Finding,
  lines = convert.linesOf(finding.location.file),
): Diagnostic {
  const diagnostic: Diagnostic = {
    range: lines.range(finding.location),
    severity: SEVERITIES[finding.severity],
    code: finding.rule,
    source: DIAGNOSTIC_SOURCE,
    message: finding.message,
  };
  if (client.codeDescriptions) {
    diagnostic.codeDescription = { href: (client.ruleLink ?? RULE_PAGE).replace("{rule}", finding.rule) };
  }
  if (finding.isUnnecessary && client.diagnosticTags.includes(Unnecessary)) diagnostic.tags = [Unnecessary];
  if (finding.related?.length && client.relatedInformation) {
    diagnostic.relatedInformation = finding.related.map(({ location, message }) => ({
      location: convert.location(location),
      message,
    }));
  }
  return diagnostic;
}

/** A folder that cannot be listed has no file to show a finding in, and must not pass for clean. The user is warned of each once. */
function createClosedFolderWarning(session: Session): (closed: readonly ClosedFolder[]) => void {
  let known = new Set<FileId>();
  return (closed) => {
    const [first, ...others] = closed.filter(({ folder }) => !known.has(folder));
    known = new Set(closed.map(({ folder }) => folder));
    if (!first) return;
    const more = others.length > 0 ? ` The same goes for ${others.length} more.` : "";
    tell(
      session,
      MessageType.Warning,
      `Boruna files in ${toNativePath(first.folder)} are not checked, since the folder cannot be listed: ${first.reason}.` +
        `${more} ${CLOSED_FOLDER_ADVICE}`,
    );
  };
}

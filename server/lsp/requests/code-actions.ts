import type { FileSpan } from "../../../grammar/ast";
import { type FileId, overlaps } from "../../language/location";
import { SERVER_COMMANDS } from "../../protocol/commands";
import type { Finding, Fix } from "../../rules/finding";
import { fixAll } from "../../rules/fix-all";
import { toDiagnostic } from "../diagnostics/to-diagnostic";
import { isEditable } from "../files/uris";
import {
  type CodeAction,
  CodeActionKind,
  CodeActionRequest,
  CodeActionTriggerKind,
  type Command,
  type ServerCapabilities,
} from "../library";
import { narrowEdit } from "../narrow-edit";
import { answer, type Session } from "../session";

const FIX_ALL = `${CodeActionKind.SourceFixAll}.boruna`;

/** Each fix is worked out for the request, and a selection may hold thousands of findings. */
const MAX_FINDINGS = 50;

export function serveCodeActions(session: Session): ServerCapabilities {
  const { project, checker, convert, client, uris } = session;

  function quickFixes(file: FileId, span: FileSpan): (CodeAction | Command)[] {
    const findings = checker.findingsIn(file).filter(({ location }) => overlaps(location, span));
    const actions = new Map<string, CodeAction | Command>();
    for (const finding of findings.slice(0, MAX_FINDINGS)) {
      for (const fix of finding.fixes?.() ?? []) {
        // Several calls in one function have the same repair.
        const key = JSON.stringify([fix.title, fix.edits]);
        if (!actions.has(key)) actions.set(key, quickFix(finding, fix));
      }
    }
    return [...actions.values()];
  }

  function quickFix(finding: Finding, fix: Fix): CodeAction | Command {
    const command = fixCommand(session, finding, fix);
    if (!client.codeActionLiterals) return command;
    return {
      title: fix.title,
      kind: CodeActionKind.QuickFix,
      diagnostics: [toDiagnostic(session, finding)],
      isPreferred: client.preferredActions ? fix.kind === "safe" : undefined,
      ...(fix.newFiles?.length ? { command } : { edit: convert.workspaceEdit(fix.edits) }),
    };
  }

  function fixAllIn(file: FileId): CodeAction[] {
    const isFixable = checker.findingsIn(file).some(({ fixes }) => fixes?.().some(({ kind }) => kind === "safe"));
    return (isFixable ? fixAll(project, [file]) : []).map(({ text }) => ({
      title: "Apply every safe fix",
      kind: FIX_ALL,
      edit: convert.workspaceEdit(narrowEdit(file, project.text(file).text, text)),
    }));
  }

  answer(session, CodeActionRequest.type, ({ textDocument: { uri }, range, context: { only, triggerKind } }) => {
    if (!isEditable(uri)) return [];
    const file = uris.fileOf(uri);
    const isAskedFor = (kind: string): boolean => only?.some((each) => `${kind}.`.startsWith(`${each}.`)) === true;
    // Fix-all analyses the file again, so it is left out of the requests that follow the cursor.
    const wantsFixAll = only ? isAskedFor(FIX_ALL) : triggerKind === CodeActionTriggerKind.Invoked;
    return [
      ...(!only || isAskedFor(CodeActionKind.QuickFix) ? quickFixes(file, convert.linesOf(file).span(range)) : []),
      ...(wantsFixAll && client.codeActionLiterals ? fixAllIn(file) : []),
    ];
  });

  const codeActionKinds = [CodeActionKind.QuickFix, FIX_ALL];
  return { codeActionProvider: client.codeActionLiterals ? { codeActionKinds } : true };
}

export function fixCommand({ uris }: Session, { rule, location }: Finding, { title }: Fix): Command {
  const argument = { file: uris.uriOf(location.file), rule, title, offset: location.start };
  return { title, command: SERVER_COMMANDS.applyFix, arguments: [argument] };
}

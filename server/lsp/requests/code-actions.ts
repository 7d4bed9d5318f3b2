import type { FileId, Finding, Fix, Refactoring } from "../../engine";
import { SERVER_COMMANDS } from "../../protocol/commands";
import { toDiagnostic } from "../diagnostics";
import {
  type CodeAction,
  CodeActionKind,
  CodeActionRequest,
  CodeActionTriggerKind,
  type Command,
  type Diagnostic,
  type ServerCapabilities,
} from "../library";
import { policyOffers } from "../policies";
import { answer, type Session } from "../session";
import { isEditable } from "../uris";

const FIX_ALL = `${CodeActionKind.SourceFixAll}.boruna`;

/** Not a kind of fix-all, since editors apply those on saving, and a save must change only its own file. */
const FIX_PROJECT = `${CodeActionKind.Source}.boruna.fixProject`;

export function serveCodeActions(session: Session): ServerCapabilities {
  const { analysis, convert, client, uris } = session;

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

  function rewrite({ title, edits }: Refactoring): CodeAction {
    return { title, kind: CodeActionKind.RefactorRewrite, edit: convert.workspaceEdit(edits) };
  }

  function fixAllIn(file: FileId): CodeAction[] {
    const { edits } = analysis.fixFile(file);
    return edits.length > 0
      ? [{ title: "Apply every safe fix in this file", kind: FIX_ALL, edit: convert.workspaceEdit(edits) }]
      : [];
  }

  answer(
    session,
    CodeActionRequest.type,
    ({ textDocument: { uri }, range, context: { only, triggerKind, diagnostics } }) => {
      if (!isEditable(uri)) return [];
      const file = uris.fileOf(uri);
      const isAskedFor = (kind: string): boolean => only?.some((each) => `${kind}.`.startsWith(`${each}.`)) === true;
      // Fix-all analyses the file again, so it is left out of the requests that follow the cursor.
      const wantsFixAll = only ? isAskedFor(FIX_ALL) : triggerKind === CodeActionTriggerKind.Invoked;
      const wantsQuickFixes = !only || isAskedFor(CodeActionKind.QuickFix);
      const span = convert.linesOf(file).span(range);
      const offered = wantsQuickFixes ? analysis.fixes(file, span) : [];
      const wantsRefactorings = client.codeActionLiterals && (!only || isAskedFor(CodeActionKind.RefactorRewrite));
      // These mend no finding, so they light no bulb as the cursor passes.
      const wantsRules =
        wantsQuickFixes && client.codeActionLiterals && triggerKind !== CodeActionTriggerKind.Automatic;
      const rules = wantsRules ? analysis.flowRules(file, span.start) : [];
      const fixAll = wantsFixAll && client.codeActionLiterals ? fixAllIn(file) : [];
      const offersProject = fixAll.length > 0 && (!only || isAskedFor(FIX_PROJECT));
      return [
        ...offered.map(({ finding, fix }) => quickFix(finding, fix)),
        ...(wantsQuickFixes && diagnostics.some(isAboutPolicy) ? policyOffers(session, file) : []),
        ...(wantsRefactorings ? analysis.refactorings(file, span).map(rewrite) : []),
        ...rules.map(({ title, edits }) => ({
          title,
          kind: CodeActionKind.QuickFix,
          edit: convert.workspaceEdit(edits),
        })),
        ...fixAll,
        ...(offersProject ? [fixProjectAction(uri)] : []),
      ];
    },
  );

  const codeActionKinds = [CodeActionKind.QuickFix, CodeActionKind.RefactorRewrite, FIX_ALL, FIX_PROJECT];
  return { codeActionProvider: client.codeActionLiterals ? { codeActionKinds } : true };
}

function isAboutPolicy({ code }: Diagnostic): boolean {
  return code === "invalid-policy" || code === "invalid-settings";
}

function fixProjectAction(file: string): CodeAction {
  const title = "Apply every safe fix in the project";
  return { title, kind: FIX_PROJECT, command: { title, command: SERVER_COMMANDS.fixProject, arguments: [{ file }] } };
}

export function fixCommand({ uris }: Session, { rule, location }: Finding, { title }: Fix): Command {
  const argument = { file: uris.uriOf(location.file), rule, title, offset: location.start };
  return { title, command: SERVER_COMMANDS.applyFix, arguments: [argument] };
}

import { type FileId, narrowEdit, type TextEdit } from "../engine";
import { type RunWorkflowArguments, SERVER_COMMANDS } from "../protocol/commands";
import {
  CancellationToken,
  ErrorCodes,
  ExecuteCommandRequest,
  MessageType,
  type Range,
  ResponseError,
} from "./library";
import { ask, tell } from "./messages";
import { askForPolicy, toProjectPolicy } from "./policies";
import { createEditorRuns, type DemoFileOffer } from "./runs/runs";
import { answer, refusal, type Session, sendAndForget } from "./session";

export function serveCommands(session: Session, isTrusted: boolean): void {
  const runs = createEditorRuns(session, isTrusted, ({ command, arguments: [given] = [] }) => {
    execute(command, given, CancellationToken.None).catch((error) => tell(session, MessageType.Error, error.message));
  });

  async function execute(command: string, given: unknown, token: CancellationToken): Promise<unknown> {
    const { text, optionalText, optionalNumber, workflowRun } = readArgument(command, given);
    const file = () => session.uris.fileOf(text("file"));
    const subject = optionalText("workflow") ?? optionalText("file");
    if (subject) session.editor.rereadForRun(session.uris.fileOf(subject));
    switch (command) {
      case SERVER_COMMANDS.runFile:
        return runs.run({ file: text("file"), policy: optionalText("policy") }, token);
      case SERVER_COMMANDS.runWorkflow:
        return runs.run(workflowRun(), token);
      case SERVER_COMMANDS.runStep:
        return runs.run({ ...workflowRun(), step: text("step") }, token);
      case SERVER_COMMANDS.cancelRun:
        return runs.cancel(optionalNumber("run"));
      case SERVER_COMMANDS.choosePolicy:
        return session.editor.choosePolicy(toProjectPolicy(session, optionalText("policy")));
      case SERVER_COMMANDS.askForPolicy:
        return askForPolicy(session, file());
      case SERVER_COMMANDS.createPolicy:
        return createPolicy(session, file());
      case SERVER_COMMANDS.createDemoAnswers:
        return createDemoAnswers(session, runs.demoAnswers(optionalNumber("run")));
      case SERVER_COMMANDS.saveAsTest: {
        const scenario = await runs.lastAsScenario();
        await session.editor.createFile(scenario.file, scenario.text);
        return show(session, scenario.file);
      }
      case SERVER_COMMANDS.showStep: {
        const workflow = session.uris.fileOf(text("workflow"));
        const { definition } = session.analysis.runSubject({ workflow }).placesOf(text("step"));
        return show(session, workflow, definition && session.convert.location(definition).range);
      }
      case SERVER_COMMANDS.applyFix:
        return applyFix(session, file(), text("rule"), text("title"), optionalNumber("offset") ?? 0);
      case SERVER_COMMANDS.fixProject:
        return fixProject(session, optionalText("file") === undefined ? undefined : file());
      default:
        throw refusal(`There is no command \`${command}\`.`);
    }
  }

  answer(session, ExecuteCommandRequest.type, ({ command, arguments: given }, token) =>
    execute(command, given?.[0], token),
  );
}

/** A command's one argument. People write these by hand in their editor's settings, so each part is checked. */
interface CommandArgument {
  text(key: string): string;
  optionalText(key: string): string | undefined;
  optionalNumber(key: string): number | undefined;
  /** What the two commands that run a workflow share. */
  workflowRun(): RunWorkflowArguments;
}

function readArgument(command: string, given: unknown): CommandArgument {
  const values = new Map(Object.entries(given ?? {}));
  const isText = (value: unknown): value is string => typeof value === "string";

  function optional<Value>(key: string, expected: string, fits: (value: unknown) => value is Value): Value | undefined {
    const value = values.get(key) ?? undefined;
    return value === undefined || fits(value) ? value : wrong(key, expected);
  }

  function wrong(key: string, expected: string): never {
    throw new ResponseError(ErrorCodes.InvalidParams, `${command} takes one object, whose \`${key}\` is ${expected}.`);
  }

  const optionalText = (key: string): string | undefined => optional(key, "a string", isText);
  const text = (key: string): string => optionalText(key) ?? wrong(key, "a string");
  return {
    text,
    optionalText,
    optionalNumber: (key) => optional(key, "a number", (value) => typeof value === "number"),
    workflowRun: () => ({
      workflow: text("workflow"),
      policy: optionalText("policy"),
      approve: optional(
        "approve",
        "a list of ids",
        (value): value is string[] => Array.isArray(value) && value.every(isText),
      ),
      triggers: optional(
        "triggers",
        "an object of JSON texts",
        (value): value is Record<string, string> =>
          typeof value === "object" && Object.values(value ?? {}).every(isText),
      ),
    }),
  };
}

/** Answers the policy's URI, or null if the user keeps the one that is there. */
async function createPolicy(session: Session, from: FileId): Promise<string | null> {
  const least = session.analysis.leastPolicy(from);
  if ("reason" in least) throw refusal(least.reason);
  if (!least.edits) await session.editor.createFile(least.file, least.text);
  else if (least.edits.length > 0) {
    if (!session.client.asksQuestions) throw refusal("policy.json exists already. Move it away first.");
    const question = least.keepsLimits
      ? "policy.json exists. Narrow it to what the steps reach? Its budgets and limits are kept."
      : "policy.json exists, but cannot be read as a policy. Replace it? Its budgets and limits are lost.";
    if (!(await ask(session, MessageType.Warning, question, ["Replace"]))) return null;
    // The file may have been edited while the question was open.
    const now = session.analysis.leastPolicy(from);
    if ("reason" in now) throw refusal(now.reason);
    await applyEdits(session, "Replace the policy", now.edits ?? []);
  }
  if (least.notes.length > 0) tell(session, MessageType.Info, least.notes.join(" "));
  sendAndForget(offerToRemoveListings(session, from, least.unreached.sentences));
  return show(session, least.file);
}

async function offerToRemoveListings(session: Session, from: FileId, sentences: readonly string[]): Promise<void> {
  if (sentences.length === 0) return;
  const more = sentences.length > 1 ? ` So it is with ${sentences.length - 1} more.` : "";
  if (!session.client.asksQuestions) return tell(session, MessageType.Warning, `${sentences[0]}${more}`);
  if (!(await ask(session, MessageType.Warning, `${sentences[0]}${more}`, ["Remove Unused Capabilities"]))) return;
  const now = session.analysis.leastPolicy(from);
  if (!("reason" in now)) await applyEdits(session, "Remove unused capabilities", now.unreached.edits);
}

async function createDemoAnswers(session: Session, answers: DemoFileOffer | undefined): Promise<string> {
  if (!answers) throw refusal("Run something first that makes a call for which demo.json has no answer yet.");
  const { file, text, before } = answers;
  if (before === undefined) await session.editor.createFile(file, text);
  else if (before !== session.analysis.text(file).text)
    throw refusal("demo.json has changed since that run. Run it again.");
  else await applyEdits(session, "Add calls to demo.json", narrowEdit(file, before, text));
  return show(session, file);
}

/** The fix is looked up again, since the text may have changed since it was offered. */
async function applyFix(session: Session, file: FileId, rule: string, title: string, offset: number): Promise<void> {
  const fix = session.analysis.findFix(file, offset, rule, title);
  if (!fix) throw refusal("That fix no longer applies.");
  await applyEdits(session, title, fix.edits);
  for (const created of fix.newFiles ?? []) {
    await session.editor.createFile(created.file, created.text);
    show(session, created.file);
  }
}

/** Editors undo one workspace edit as a whole, and VS Code saves the files of one that is marked as a refactoring. */
async function fixProject(session: Session, file: FileId | undefined): Promise<void> {
  session.editor.reread();
  const { edits, summary } = session.analysis.fixProject(file);
  await applyEdits(session, "Fix All Safe Findings", edits, true);
  tell(session, MessageType.Info, summary);
}

async function applyEdits(
  { connection, client, convert }: Session,
  label: string,
  edits: readonly TextEdit[],
  isRefactoring = false,
): Promise<void> {
  if (edits.length === 0) return;
  if (!client.applyEdit) throw refusal("This editor does not take edits from the language server.");
  const { applied, failureReason } = await connection.workspace.applyEdit({
    label,
    edit: convert.workspaceEdit(edits),
    ...(isRefactoring && { metadata: { isRefactoring } }),
  });
  if (!applied) throw refusal(`The editor did not apply the edit${failureReason ? `: ${failureReason}` : ""}.`);
}

function show({ connection, client, uris }: Session, file: FileId, selection?: Range): string {
  const uri = uris.uriOf(file);
  if (client.showsDocuments) sendAndForget(connection.window.showDocument({ uri, takeFocus: true, selection }));
  return uri;
}

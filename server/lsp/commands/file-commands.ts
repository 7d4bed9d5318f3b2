import { mkdir, writeFile } from "node:fs/promises";
import { toNativePath } from "../../host/disk";
import { systemReason } from "../../host/system-error";
import type { FileId } from "../../language/location";
import { leastPolicyText } from "../../project/analysis/least-policy";
import { DEMO_FILE, POLICY_FILE } from "../../project/file-names";
import { childOf, folderOf, nameOf } from "../../project/paths";
import type { TextEdit } from "../../project/text-edit";
import { isVirtual } from "../files/uris";
import { MessageType } from "../library";
import { ask, tell } from "../messages";
import { narrowEdit } from "../narrow-edit";
import { workflowOf } from "../requests/project-views";
import { refusal, type Session, sendAndForget } from "../session";

/** Answers the policy's URI, or null if the user keeps the one that is there. */
export async function createPolicy(session: Session, from: FileId): Promise<string | null> {
  const { project } = session;
  const workflow = workflowOf(project, from);
  if (!workflow) throw refusal("A least-privilege policy is made for a workflow, and this file belongs to none.");
  if (!workflow.json.root) throw refusal("Repair the workflow first: its steps cannot be read.");
  const file = childOf(workflow.folder, POLICY_FILE);
  const text = leastPolicyText(project, workflow);
  if (project.content(file).kind === "missing") await createFile(session, file, text);
  else if (!(await replacePolicy(session, file, text))) return null;

  const inForce = project.policyFor(workflow.file);
  if (inForce.file !== file) {
    const chooser = inForce.chosenBy === "option" ? "the editor" : "boruna.json";
    tell(session, MessageType.Info, `${inForce.name} is still the policy in force, because ${chooser} chooses it.`);
  }
  return show(session, file);
}

export async function createDemoAnswers(
  session: Session,
  starter: { readonly beside: FileId; readonly text: string } | undefined,
): Promise<string> {
  if (!starter) throw refusal("Run something that calls a capability first, in a folder that has no demo.json yet.");
  const file = childOf(folderOf(starter.beside), DEMO_FILE);
  await createFile(session, file, starter.text);
  return show(session, file);
}

/** The fix is looked up again, since the text may have changed since it was offered. */
export async function applyFix(
  session: Session,
  file: FileId,
  rule: string,
  title: string,
  offset: number,
): Promise<void> {
  const findings = session.checker
    .findingsIn(file)
    .filter((finding) => finding.rule === rule)
    .sort((left, right) => Math.abs(left.location.start - offset) - Math.abs(right.location.start - offset));
  for (const finding of findings) {
    const fix = finding.fixes?.().find((each) => each.title === title);
    if (!fix) continue;
    await applyEdits(session, title, fix.edits);
    for (const created of fix.newFiles ?? []) {
      await createFile(session, created.file, created.text);
      show(session, created.file);
    }
    return;
  }
  throw refusal("That fix no longer applies.");
}

async function replacePolicy(session: Session, file: FileId, text: string): Promise<boolean> {
  const old = session.project.text(file);
  const inOwnLineEnds = text.replaceAll("\n", old.lineEnd);
  if (old.text === inOwnLineEnds) return true;
  if (!session.client.asksQuestions) throw refusal(`${POLICY_FILE} exists already. Move it away first.`);
  const question = `${POLICY_FILE} exists. Replace its rules, budgets and limits with the least policy?`;
  if (!(await ask(session, MessageType.Warning, question, ["Replace"]))) return false;
  await applyEdits(session, "Replace the policy", narrowEdit(file, session.project.text(file).text, inOwnLineEnds));
  return true;
}

async function applyEdits(
  { connection, client, convert }: Session,
  label: string,
  edits: readonly TextEdit[],
): Promise<void> {
  if (edits.length === 0) return;
  if (!client.applyEdit) throw refusal("This editor does not take edits from the language server.");
  const { applied, failureReason } = await connection.workspace.applyEdit({
    label,
    edit: convert.workspaceEdit(edits),
  });
  if (!applied) throw refusal(`The editor did not apply the edit${failureReason ? `: ${failureReason}` : ""}.`);
}

/** Straight to the disk, so that it works in every editor and the command line sees it too. Nothing is overwritten. */
async function createFile({ project }: Session, file: FileId, text: string): Promise<void> {
  if (isVirtual(file)) throw refusal("Save the document first.");
  if (project.files.kindOf(file)) throw refusal(`${nameOf(file)} exists already.`);
  try {
    await mkdir(toNativePath(folderOf(file)), { recursive: true });
    await writeFile(toNativePath(file), text, { flag: "wx" });
  } catch (error) {
    throw refusal(`${nameOf(file)} cannot be written: ${systemReason(error)}.`);
  }
  project.changed(file);
}

function show({ connection, client, uris }: Session, file: FileId): string {
  const uri = uris.uriOf(file);
  if (client.showsDocuments) sendAndForget(connection.window.showDocument({ uri, takeFocus: true }));
  return uri;
}

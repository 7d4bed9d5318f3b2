import type { RunTarget } from "../../ide/lenses";
import type { FileId } from "../../language/location";
import { nameOf } from "../../project/paths";
import { type RunArguments, SERVER_COMMANDS } from "../../protocol/commands";
import type { Command } from "../library";
import type { Session } from "../session";

export function runCommand(session: Session, title: string, target: RunTarget): Command {
  const { runFile, runStep, runWorkflow } = SERVER_COMMANDS;
  const command = "file" in target ? runFile : target.step === undefined ? runWorkflow : runStep;
  return { title, command, arguments: [runArguments(session, target)] };
}

export function runArguments({ uris }: Session, target: RunTarget, policy?: string): RunArguments {
  if ("file" in target) return { file: uris.uriOf(target.file), policy };
  return { workflow: uris.uriOf(target.workflow), step: target.step, policy };
}

export function titleOf({ project }: Session, target: RunTarget): string {
  if ("file" in target) return nameOf(target.file);
  return target.step === undefined
    ? `workflow ${project.workflow(target.workflow)?.name ?? ""}`
    : `step ${target.step}`;
}

/** The source file or the workflow. */
export function subjectOf(target: RunTarget): FileId {
  return "file" in target ? target.file : target.workflow;
}

import { SERVER_COMMANDS } from "../../protocol/commands";
import type { Changed } from "../files/synchronize";
import { CancellationToken, ExecuteCommandRequest, MessageType } from "../library";
import { tell } from "../messages";
import { choosePolicy } from "../policy-choice";
import { createRuns } from "../runs/runs";
import { answer, refusal, type Session } from "../session";
import { readArgument } from "./arguments";
import { askForPolicy } from "./ask-for-policy";
import { applyFix, createDemoAnswers, createPolicy } from "./file-commands";

export function serveCommands(session: Session, isTrusted: boolean, changed: Changed): { stop(): Promise<void> } {
  const runs = createRuns(session, isTrusted, ({ command, arguments: [given] = [] }) => {
    execute(command, given, CancellationToken.None).catch((error) => tell(session, MessageType.Error, error.message));
  });

  async function execute(command: string, given: unknown, token: CancellationToken): Promise<unknown> {
    const { text, optionalText, optionalNumber, workflowRun } = readArgument(command, given);
    const file = () => session.uris.fileOf(text("file"));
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
        choosePolicy(session, optionalText("policy"));
        return changed();
      case SERVER_COMMANDS.askForPolicy:
        return askForPolicy(session, file()).finally(changed);
      case SERVER_COMMANDS.createPolicy:
        return createPolicy(session, file()).finally(changed);
      case SERVER_COMMANDS.createDemoAnswers:
        return createDemoAnswers(session, runs.demoStarter(optionalNumber("run"))).finally(changed);
      case SERVER_COMMANDS.applyFix:
        return applyFix(session, file(), text("rule"), text("title"), optionalNumber("offset") ?? 0).finally(changed);
      default:
        throw refusal(`There is no command \`${command}\`.`);
    }
  }

  answer(session, ExecuteCommandRequest.type, ({ command, arguments: given }, token) =>
    execute(command, given?.[0], token),
  );
  return { stop: runs.stop };
}

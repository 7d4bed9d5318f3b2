import { once } from "node:events";
import { createRuns } from "../../engine/runs";
import { nodeHost } from "../../host/index";
import type { RunTarget } from "../../ide/lenses";
import { UsageProblem } from "../../project/usage-problem";
import type { RunArguments, RunWorkflowArguments } from "../../protocol/commands";
import { forNotification } from "../../protocol/notifications";
import type { GateAnswer, GateQuestion, RunHooks } from "../../run/hooks";
import { createRunProcess } from "../../run/process/run-process";
import { MessageType } from "../library";
import { ask, type Progress } from "../messages";
import { toProjectPolicy } from "../policies";
import { refusal, type Session } from "../session";
import type { Report } from "./run-finished";

export interface RunStarter {
  start(target: RunTarget, request: RunArguments, signal: AbortSignal, progress: Progress | undefined): Promise<Report>;
  dispose(): void;
}

/** Demo runs of the text in the buffers, in a child process. */
export function createRunStarter(session: Session): RunStarter {
  const { project, checker, uris } = session;
  const { execute, dispose } = createRunProcess();
  const runs = createRuns({ host: nodeHost({ execute }), paths: [], project, checker, nameFile: uris.uriOf });
  process.on("exit", dispose);

  async function askGate({ step, role, condition }: GateQuestion, signal: AbortSignal): Promise<GateAnswer> {
    const details = `${role ? ` by ${role}` : ""}${condition ? ` (${condition})` : ""}`;
    const question = `Step ${step} waits for approval${details}. This is a demo run.`;
    // A question cannot be taken back, and an editor may never answer it.
    const picked = await Promise.race([
      ask(session, MessageType.Info, question, ["Approve", "Reject"]),
      once(signal, "abort"),
    ]);
    return picked === "Approve" ? "approve" : picked === "Reject" ? "reject" : "pause";
  }

  return {
    dispose,
    async start(target, request, signal, progress) {
      const policy = toProjectPolicy(session, request.policy);
      const { approve = [], triggers = {} } = request as RunWorkflowArguments;
      const hooks: RunHooks = {
        signal,
        askGate: (question) => askGate(question, signal),
        detail: { hasDemoStarter: true },
        onStepStart: ({ step, position, total }) =>
          progress?.report(forNotification(`${step} (${position} of ${total})`)),
      };
      try {
        if ("file" in target) return await runs.runFile({ ...target, policy }, hooks);
        const decisions = { approved: approve, triggers: new Map(Object.entries(triggers)) };
        return await runs.runWorkflow({ ...target, ...decisions, policy }, hooks);
      } catch (error) {
        throw error instanceof UsageProblem ? refusal(error.message) : error;
      }
    },
  };
}

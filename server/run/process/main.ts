// The entry of the `runner` bundle: runs one demo plan after another for the server that started it.

import type { GateAnswer } from "../../protocol/run-report";
import { executePlan } from "../execute-plan";
import { Journal } from "../journal";
import type { RunPlan } from "../plan";
import { sha256 } from "../records/bytes";
import { type ChildQuestion, type FromRunProcess, memoryExcess, type ToRunProcess, timeLimitMessage } from "./messages";

const MIB = 1024 * 1024;
const SPENT_AT_BYTES = 256 * MIB;
const MACHINE = { now: Date.now, sha256 };
// The parent says its own id, as it may be gone by the time this process has started.
const parent = Number(process.argv[2]);
let onAnswer: ((answer: string | undefined) => void) | undefined;
let files: RunPlan["basis"]["files"];

process.on("disconnect", () => process.exit());
process.on("message", (message: ToRunProcess) => (message.kind === "run" ? run(message) : onAnswer?.(message.answer)));

function send(message: FromRunProcess): void {
  process.send?.(message);
}

async function run({ plan: sent, keepsFiles, state, detail, limits }: ToRunProcess & { kind: "run" }): Promise<void> {
  if (!keepsFiles) files = sent.basis.files;
  const plan = { ...sent, basis: { ...sent.basis, files } };
  let deadline = performance.now() + limits.timeMs;
  const ask = async (question: ChildQuestion): Promise<string | undefined> => {
    const asked = performance.now();
    const answer = await new Promise<string | undefined>((resolve) => {
      onAnswer = resolve;
      send(question);
    });
    deadline += performance.now() - asked;
    return answer;
  };
  const report = await executePlan(MACHINE, plan, new Journal(state), {
    detail,
    onStepStart: (progress) => send({ kind: "step-start", progress }),
    onStepEnd: (step, error) => send({ kind: "step-end", step, error }),
    askGate: async (question) => ((await ask({ kind: "gate", question })) ?? "pause") as GateAnswer,
    askTrigger: (question) => ask({ kind: "trigger", question }),
    interruption() {
      // A busy program never sees `disconnect`. Windows keeps the parent's id, but ends its children with it.
      if (process.ppid !== parent) process.exit();
      if (performance.now() > deadline) return timeLimitMessage(limits);
      return memoryExcess(limits);
    },
  });
  send({ kind: "done", report, isSpent: process.memoryUsage.rss() > SPENT_AT_BYTES });
}

// The entry of the `runner` bundle: runs one demo plan after another for the server that started it.
import { executePlan } from "../execute-plan";
import type { GateAnswer } from "../hooks";
import { type FromRunProcess, memoryLimitMessage, type ToRunProcess, timeLimitMessage } from "./messages";

const MIB = 1024 * 1024;
const SPENT_AT_BYTES = 256 * MIB;
// The parent says its own id, as it may be gone by the time this process has started.
const parent = Number(process.argv[2]);
let answerGate: ((answer: GateAnswer) => void) | undefined;

process.on("disconnect", () => process.exit());
process.on("message", (message: ToRunProcess) =>
  message.kind === "run" ? run(message) : answerGate?.(message.answer),
);

function send(message: FromRunProcess): void {
  process.send?.(message);
}

async function run({ plan, detail, limits }: ToRunProcess & { kind: "run" }): Promise<void> {
  let deadline = performance.now() + limits.timeMs;
  const outcome = await executePlan(plan, {
    detail,
    onStepStart: (progress) => send({ kind: "step-start", progress }),
    onStepEnd: (step) => send({ kind: "step-end", step }),
    async askGate(question) {
      const asked = performance.now();
      const answer = await new Promise<GateAnswer>((resolve) => {
        answerGate = resolve;
        send({ kind: "gate", question });
      });
      deadline += performance.now() - asked;
      return answer;
    },
    interruption() {
      // A busy program never sees `disconnect`. Windows keeps the parent's id, but ends its children with it.
      if (process.ppid !== parent) process.exit();
      if (performance.now() > deadline) return timeLimitMessage(limits);
      return process.memoryUsage.rss() > limits.memoryMiB * MIB ? memoryLimitMessage(limits) : undefined;
    },
  });
  const { steps: _sent, ...rest } = outcome;
  send({ kind: "done", outcome: rest, isSpent: process.memoryUsage.rss() > SPENT_AT_BYTES });
}

import { createInterface } from "node:readline";
import type { GateAnswer, GateQuestion } from "../../run/hooks";
import { printable } from "../terminal";

export function askOnTerminal(
  { step, role, condition }: GateQuestion,
  signal: AbortSignal | undefined,
): Promise<GateAnswer> {
  const details = [role && `for the role \`${role}\``, condition && `on the condition \`${condition}\``].filter(
    Boolean,
  );
  const question = printable(["Approve the gate", `\`${step}\``, ...details].join(" "));
  const terminal = createInterface({ input: process.stdin, output: process.stderr, signal });
  let isAnswered = false;
  return new Promise((resolve) => {
    // Ctrl-C and Ctrl-D close the prompt.
    terminal.on("close", () => {
      if (!isAnswered) process.stderr.write("\n");
      resolve("pause");
    });
    terminal.question(`${question}? [y]es, [n]o, or Enter to pause: `, (typed) => {
      isAnswered = true;
      resolve(/^y(es)?$/i.test(typed.trim()) ? "approve" : /^no?$/i.test(typed.trim()) ? "reject" : "pause");
      terminal.close();
    });
  });
}

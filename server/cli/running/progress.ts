import { createRequire } from "node:module";
import type { GateAnswer, GateQuestion } from "../../protocol/run-report";
import { shorten } from "../../protocol/text";
import { printable, printLines } from "../terminal";

const QUIET_MS = 700;
const REDRAW_MS = 100;
const CLEAR_LINE = "\r\u001b[K";

type Terminal = Pick<NodeJS.WriteStream, "isTTY" | "columns" | "write">;

/** A terminal while a run goes: one line that says what the run is doing, and the questions at gates. */
export class Progress {
  private label = "running";
  private readonly started = performance.now();
  private nextDraw = this.started + QUIET_MS;
  private isShown = false;
  private isActive: boolean;
  private readonly timer: NodeJS.Timeout | undefined;

  constructor(private readonly terminal: Terminal) {
    this.isActive = terminal.isTTY === true && process.env.TERM !== "dumb";
    this.timer = this.isActive ? setInterval(() => this.update(), REDRAW_MS).unref() : undefined;
  }

  describe(label: string): void {
    this.label = label;
  }

  /** Timers do not fire while a program computes, so the program calls this too. */
  update(): void {
    const now = performance.now();
    if (!this.isActive || now < this.nextDraw) return;
    this.nextDraw = now + REDRAW_MS / 2;
    this.isShown = true;
    // Half the width, as a character may take two columns and a wrapped line cannot be cleared.
    const label = shorten(printable(this.label), Math.max(10, Math.floor(((this.terminal.columns || 80) - 12) / 2)));
    this.terminal.write(`${CLEAR_LINE}${label} ${((now - this.started) / 1000).toFixed(1)} s`);
  }

  print(lines: readonly string[], stream: NodeJS.WriteStream): void {
    this.clear();
    printLines(lines, stream);
  }

  get canAsk(): boolean {
    return process.stderr.isTTY === true && process.stdin.isTTY === true;
  }

  async askGate(question: GateQuestion, signal: AbortSignal | undefined): Promise<GateAnswer> {
    const wasActive = this.isActive;
    this.clear();
    this.isActive = false;
    const answer = await askOnTerminal(question, signal);
    this.isActive = wasActive;
    return answer;
  }

  stop(): void {
    this.clear();
    this.isActive = false;
    clearInterval(this.timer);
  }

  private clear(): void {
    if (this.isShown) this.terminal.write(CLEAR_LINE);
    this.isShown = false;
  }
}

function askOnTerminal(
  { step, role, condition, results, alsoRead }: GateQuestion,
  signal: AbortSignal | undefined,
): Promise<GateAnswer> {
  const details = [role && `for the role \`${role}\``, condition && `on the condition \`${condition}\``].filter(
    Boolean,
  );
  const question = printable(["Approve the gate", `\`${step}\``, ...details].join(" "));
  const shown = results.map((result) => `  ${result.step} = ${result.value}`);
  const other = alsoRead.length > 0 ? [`Steps behind it will also read the results of ${alsoRead.join(", ")}.`] : [];
  printLines(
    [...(shown.length > 0 ? [`The gate \`${step}\` asks about:`] : []), ...shown, ...other].map(printable),
    process.stderr,
  );
  // The command is started from a code cache, where `import()` of a module outside the bundle fails.
  const { createInterface }: typeof import("node:readline") = createRequire(__filename)("node:readline");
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

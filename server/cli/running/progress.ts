import { shorten } from "../../vm/convert/show";
import { printable, printLines } from "../terminal";

const QUIET_MS = 700;
const REDRAW_MS = 100;
const CLEAR_LINE = "\r\u001b[K";

type Terminal = Pick<NodeJS.WriteStream, "isTTY" | "columns" | "write">;

/** One line on a terminal that says what a long run is doing. Anywhere else it writes nothing. */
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

  async whileHidden<Result>(work: () => Promise<Result>): Promise<Result> {
    const wasActive = this.isActive;
    this.clear();
    this.isActive = false;
    try {
      return await work();
    } finally {
      this.isActive = wasActive;
    }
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

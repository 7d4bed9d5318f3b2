import type { DebugProtocol } from "@vscode/debugprotocol";
import type { PreparedRun, TestRunReport } from "../engine";
import type { LocationJson } from "../protocol/diagnostics";
import type { CallReport, RunFinding } from "../protocol/run-report";
import { callLine, errorText, placeText, stackLines } from "../protocol/run-text";
import { shorten } from "../protocol/text";
import type { Dialect } from "./dialect";

const LONGEST_IN_CALL = 200;
/** Between two stops. Endless output would freeze the editor. */
const MOST_LINES = 10_000;
const LONGEST_LINE = 10_000;

/** VS Code paints `console` as a warning, so it is for notes alone. */
type Category = "console" | "stdout" | "stderr";

/** What the debug console shows of a run. */
export class RunConsole {
  private room = MOST_LINES;

  constructor(
    private readonly dialect: Dialect,
    private readonly send: (body: DebugProtocol.OutputEvent["body"]) => void,
  ) {}

  write(category: Category, text: string, location?: LocationJson | null): void {
    // The debug console obeys terminal escapes, which would let a program's text pose as ours.
    const output = `${text.replace(/[^\P{Cc}\t\n]/gu, "\uFFFD")}\n`;
    this.send({ category, output, ...(location && this.dialect.placeOf(location)) });
  }

  /** For what a loop may write without end. */
  line(category: Category, text: string, location?: LocationJson): void {
    if (this.room === 0) this.write("console", "Further calls and output are not shown until the run stops.");
    if (this.room-- > 0) this.write(category, shorten(text, LONGEST_LINE), location);
  }

  /** A user who has seen the run stop is ready for more. */
  stopped(): void {
    this.room = MOST_LINES;
  }

  begin({ policy, plan }: PreparedRun): void {
    if (plan?.mode === "replay") {
      this.write("stdout", "Replay of a stored run, on its own sources and answers. No call has a real effect.");
      return;
    }
    const unchosen = policy.chosenBy === "nothing" ? ", which denies everything, since none was chosen" : "";
    this.write(
      unchosen ? "console" : "stdout",
      `Demo run, policy ${policy.name}${unchosen}. No call has a real effect.`,
    );
  }

  call(call: CallReport): void {
    this.line(call.error === undefined ? "stdout" : "stderr", callLine(call, LONGEST_IN_CALL), call.location);
  }

  end(report: TestRunReport<unknown>): void {
    const { notes, error, verdict } = report;
    if (verdict) {
      const { failure } = verdict;
      if (failure) this.write("stderr", ["The test failed.", ...failure.lines].join("\n"), failure.location);
      else this.write("stdout", "The test passed.");
      return;
    }
    for (const note of notes) this.write("console", `Note: ${note}`);
    if (!error) {
      const last = "step_order" in report ? report.step_results[report.step_order.at(-1) ?? ""] : report;
      this.write("stdout", `Result: ${last?.value}`);
      return;
    }
    const lines = [
      `${error.step === undefined ? "" : `Step \`${error.step}\`: `}${error.kind}: ${errorText(error)}`,
      ...stackLines(error).map(({ text, location }) => `  ${text}${location ? `  ${placeText(location)}` : ""}`),
    ];
    this.write("stderr", lines.join("\n"), error.location);
  }
}

export function findingLine({ location, rule, message }: RunFinding): string {
  return `${placeText(location)}: error[${rule}]: ${message}`;
}

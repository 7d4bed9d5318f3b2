import type { DebugProtocol } from "@vscode/debugprotocol";
import type { PreparedRun } from "../engine/runs";
import type { Location } from "../language/location";
import { relativePath } from "../project/paths";
import type { Project } from "../project/project";
import type { CallReport, RunReport } from "../protocol/run-report";
import { callLine, errorText, placeText, stackLines } from "../protocol/run-text";
import { shorten } from "../protocol/text";
import type { Finding } from "../rules/finding";
import { sourceArguments } from "../run/reporter";
import { showValue } from "../vm/convert/show";
import type { CallRecord } from "../vm/event-log";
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
    private readonly project: Project,
    private readonly dialect: Dialect,
    private readonly send: (body: DebugProtocol.OutputEvent["body"]) => void,
  ) {}

  write(category: Category, text: string, location?: Location): void {
    // The debug console obeys terminal escapes, which would let a program's text pose as ours.
    const output = `${text.replace(/[^\P{Cc}\t\n]/gu, "\uFFFD")}\n`;
    this.send({ category, output, ...(location && this.dialect.placeOf(this.project, location)) });
  }

  findings(findings: readonly Finding[]): void {
    for (const finding of findings) this.write("stderr", showFinding(this.project, finding), finding.location);
  }

  begin({ policy }: PreparedRun): void {
    const unchosen = policy.chosenBy === "nothing" ? ", which denies everything, since none was chosen" : "";
    this.write(
      unchosen ? "console" : "stdout",
      `Demo run, policy ${policy.name}${unchosen}. No call has a real effect.`,
    );
  }

  call(call: CallReport, location: Location | undefined): void {
    this.line(call.error === undefined ? "stdout" : "stderr", callLine(call), location);
  }

  /** For what a loop may write without end. */
  line(category: Category, text: string, location?: Location): void {
    if (this.takeRoom()) this.write(category, shorten(text, LONGEST_LINE), location);
  }

  /** A user who has seen the run stop is ready for more. */
  stopped(): void {
    this.room = MOST_LINES;
  }

  end(report: RunReport, location: Location | undefined): void {
    const { notes, error } = report;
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
    this.write("stderr", lines.join("\n"), location);
  }

  private takeRoom(): boolean {
    if (this.room === 0) this.write("console", "Further calls and output are not shown until the run stops.");
    return this.room-- > 0;
  }
}

/** As in `net_fetch("https://example.com")`. */
export function showCall({ site, values }: Pick<CallRecord, "site" | "values">): string {
  return `${site.name}(${sourceArguments(site, values)
    .map((value) => showValue(value, LONGEST_IN_CALL))
    .join(", ")})`;
}

export function showFinding(project: Project, { location, rule, message }: Finding): string {
  return `${showLocation(project, location)}: error[${rule}]: ${message}`;
}

/** As in `steps/fetch.ax:3:5`. */
function showLocation(project: Project, { file, start }: Location): string {
  const { line, character } = project.text(file).positionAt(start);
  return `${relativePath(project.rootOf(file), file)}:${line + 1}:${character + 1}`;
}

import type { DebugProtocol } from "@vscode/debugprotocol";
import { findBuiltin } from "../language/builtins";
import type { Location } from "../language/location";
import { relativePath } from "../project/paths";
import type { Project } from "../project/project";
import type { Finding } from "../rules/finding";
import type { RunOutcome } from "../run/outcome";
import type { PreparedRun } from "../run/planning/prepared-run";
import { shorten, showValue } from "../vm/convert/show";
import type { CallRecord } from "../vm/event-log";
import type { Dialect } from "./dialect";

const LONGEST_IN_CALL = 200;
/** Between two stops. Endless output would freeze the editor. */
const MOST_LINES = 10_000;
const LONGEST_LINE = 10_000;
const MOST_FRAMES_SHOWN = 10;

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

  call(call: CallRecord, isFromDemoFile: boolean): void {
    if (!this.takeRoom()) return;
    const ending = call.result ? `-> ${showValue(call.result, LONGEST_IN_CALL)}` : call.allowed ? "failed" : "denied";
    const text = `${call.site.capability}: ${showCall(call)} ${ending}${isFromDemoFile ? " (from demo.json)" : ""}`;
    this.write(call.result ? "stdout" : "stderr", text, call.location);
  }

  /** For what a loop may write without end. */
  line(category: Category, text: string, location?: Location): void {
    if (this.takeRoom()) this.write(category, shorten(text, LONGEST_LINE), location);
  }

  /** A user who has seen the run stop is ready for more. */
  stopped(): void {
    this.room = MOST_LINES;
  }

  end({ notes, error, program, steps }: RunOutcome): void {
    for (const note of notes) this.write("console", `Note: ${note}`);
    if (!error) {
      this.write("stdout", `Result: ${(program ?? steps.at(-1))?.shown}`);
      return;
    }
    const { stack = [] } = error;
    const lines = [
      `${error.step === undefined ? "" : `Step \`${error.step}\`: `}${error.kind}: ${error.message}`,
      ...stack
        .slice(0, MOST_FRAMES_SHOWN)
        .map((frame) => `  in ${frame.function}  ${showLocation(this.project, frame.location)}`),
      ...(stack.length > MOST_FRAMES_SHOWN ? [`  and ${stack.length - MOST_FRAMES_SHOWN} more`] : []),
    ];
    this.write("stderr", lines.join("\n"), error.location);
  }

  private takeRoom(): boolean {
    if (this.room === 0) this.write("console", "Further calls and output are not shown until the run stops.");
    return this.room-- > 0;
  }
}

/** As in `net_fetch("https://example.com")`. */
export function showCall({ site, values }: Pick<CallRecord, "site" | "values">): string {
  const count = site.origin === "builtin" ? findBuiltin(site.name)?.parameters.length : undefined;
  return `${site.name}(${values
    .slice(0, count)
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

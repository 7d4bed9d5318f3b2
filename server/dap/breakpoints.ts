import type { DebugProtocol } from "@vscode/debugprotocol";
import { parse } from "../../grammar/parse";
import { DISK } from "../host/disk";
import { addTo } from "../language/lists";
import type { FileId } from "../language/location";
import type { Module } from "../language/module";
import type { Project } from "../project/project";
import { type SourceText, sourceText } from "../project/source-text";
import { type Evaluator, wordsIn } from "../vm/debug/evaluate";
import type { Dialect } from "./dialect";
import type { Debuggee } from "./launch";
import type { Statement } from "./statements";

export interface Breakpoint {
  readonly id: number;
  /** From 0, as it was asked for. */
  readonly line: number;
  readonly condition: string | undefined;
  /** Whether it belongs to one statement further along its line, and not to the arrival at the line. */
  isInsideLine: boolean;
  /** The condition, compiled for each statement at which it was met. */
  readonly evaluators: Map<Statement, Evaluator>;
}

const NO_CODE = { verified: false, reason: "failed", message: "No code of the debugged program runs here." } as const;
const NO_PROGRAM = { verified: false, reason: "pending", message: "No program is being debugged yet." } as const;

/** The client's line breakpoints. It may set them before the launch, so they are bound to statements when they can be. */
export class Breakpoints {
  /** Both by real path, since the client may know a file through a link. Statements are in source order. */
  private readonly wanted = new Map<FileId, readonly Breakpoint[]>();
  private readonly statementsIn = new Map<FileId, Statement[]>();
  private project: Project | undefined;
  private count = 0;

  constructor(private readonly dialect: Dialect) {}

  /** Replaces those of the file. */
  set({ source, breakpoints, lines = [] }: DebugProtocol.SetBreakpointsArguments): DebugProtocol.Breakpoint[] {
    const file = this.dialect.learnFile(source.path ?? "");
    const asked: DebugProtocol.SourceBreakpoint[] = breakpoints ?? lines.map((line) => ({ line }));
    const own = asked.map(({ line, condition }) => ({
      id: ++this.count,
      line: line - this.dialect.firstLine,
      condition: condition?.trim() || undefined,
      isInsideLine: false,
      evaluators: new Map(),
    }));
    this.wanted.set(file, own);
    return this.project ? this.bind(this.project, file) : this.foresee(file, own);
  }

  /** Answers what became of the breakpoints that were set so far. */
  attach(project: Project, { statements }: Debuggee): DebugProtocol.Breakpoint[] {
    this.project = project;
    const byFile = new Map<FileId, Statement[]>();
    for (const statement of statements.values()) addTo(byFile, statement.file, statement);
    for (const [file, own] of byFile) this.statementsIn.set(DISK.realPath(file), own);
    return [...this.wanted.keys()].flatMap((file) => this.bind(project, file));
  }

  /** Before the launch, any line of a function will do. */
  private foresee(file: FileId, breakpoints: readonly Breakpoint[]): DebugProtocol.Breakpoint[] {
    const content = DISK.read(file);
    const source = content.kind === "text" ? content.text : "";
    const [tree, text] = [parse(source), sourceText(source)];
    return breakpoints.map(({ id, line }) =>
      lastLineOfFunctionAt(tree, text, line) === undefined ? { id, ...NO_PROGRAM } : this.verified(id, line),
    );
  }

  private bind(project: Project, file: FileId): DebugProtocol.Breakpoint[] {
    const statements = this.statementsIn.get(file) ?? [];
    for (const statement of statements) statement.breakpoints = [];
    return (this.wanted.get(file) ?? []).map((breakpoint) => {
      const first = firstStatementFrom(project, statements, breakpoint.line);
      if (!first) return { id: breakpoint.id, ...NO_CODE };
      const onLine = statements.filter(({ line }) => line === first.line);
      const anchor = bestFor(breakpoint.condition ?? "", onLine);
      breakpoint.isInsideLine = anchor !== first;
      for (const each of breakpoint.isInsideLine ? [anchor] : onLine)
        each.breakpoints = [...each.breakpoints, breakpoint];
      return this.verified(breakpoint.id, first.line);
    });
  }

  private verified(id: number, line: number): DebugProtocol.Breakpoint {
    return { id, verified: true, line: line + this.dialect.firstLine };
  }
}

/** A line without a statement gives way to the next one in its function. */
function firstStatementFrom(project: Project, statements: readonly Statement[], line: number): Statement | undefined {
  const next = statements.find((statement) => statement.line >= line);
  if (!next) return undefined;
  const lastLine = lastLineOfFunctionAt((project.module(next.file) as Module).tree, project.text(next.file), line);
  return lastLine !== undefined && next.line <= lastLine ? next : undefined;
}

function lastLineOfFunctionAt(tree: Module["tree"], text: SourceText, line: number): number | undefined {
  const lineIn = (item: Module["tree"]["items"][number], offset: number): number =>
    text.positionAt(tree.offsetOf(item) + offset).line;
  const item = tree.items.findLast((each) => each.kind === "function" && lineIn(each, each.start) <= line);
  const lastLine = item && lineIn(item, item.end);
  return lastLine !== undefined && line <= lastLine ? lastLine : undefined;
}

/** The first statement that sees the most variables of a condition: in `for n in all { f(n) }`, `n` is the body's alone. */
function bestFor(condition: string, onLine: readonly Statement[]): Statement {
  const words = wordsIn(condition);
  const seenAt = ({ variables, start }: Statement): number =>
    variables.filter(({ name, visible }) => words.has(name) && visible.start <= start && start < visible.end).length;
  return onLine.reduce((best, each) => (seenAt(each) > seenAt(best) ? each : best));
}

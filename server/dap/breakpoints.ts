import type { DebugProtocol } from "@vscode/debugprotocol";
import { parse } from "../../grammar/parse";
import { DISK } from "../host/disk";
import { addTo } from "../language/lists";
import type { FileId } from "../language/location";
import type { Module } from "../language/module";
import type { Project } from "../project/project";
import { type SourceText, sourceText } from "../project/source-text";
import { wordsIn } from "../vm/debug/evaluate";
import { HIT_COUNT_FORMS, type LogPart, readHitCount, readLogMessage } from "./breakpoint-options";
import type { Dialect } from "./dialect";
import type { Debuggee } from "./launch";
import type { Statement } from "./statements";

export interface Breakpoint {
  readonly id: number;
  /** From 0, as it was asked for. */
  readonly line: number;
  /** From 0. Only a breakpoint that was set inside its line has one. */
  readonly column: number | undefined;
  readonly condition: string | undefined;
  /** Undefined if the hit count cannot be read. */
  readonly actsAt: ((hits: number) => boolean) | undefined;
  /** A logpoint has one, and never stops the run. */
  readonly log: readonly LogPart[] | undefined;
  /** All that the client asked for, by which the breakpoint is known when its file's are set again. */
  readonly key: string;
  /** How often it was reached while its condition held. */
  hits: number;
  /** Whether it belongs to one statement further along its line, and not to the arrival at the line. */
  isInsideLine: boolean;
}

const NO_CODE = { verified: false, reason: "failed", message: "No code of the debugged program runs here." } as const;
const NO_HIT_COUNT = { verified: false, reason: "failed", message: HIT_COUNT_FORMS } as const;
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
    const hitsSoFar = new Map(this.wanted.get(file)?.map(({ key, hits }) => [key, hits]));
    const own = asked.map(({ line, column, condition, hitCondition, logMessage }): Breakpoint => {
      const key = JSON.stringify([line, column, condition, hitCondition, logMessage]);
      return {
        id: ++this.count,
        line: line - this.dialect.firstLine,
        column: column === undefined ? undefined : column - this.dialect.firstColumn,
        condition: condition?.trim() || undefined,
        actsAt: readHitCount(hitCondition ?? ""),
        log: logMessage ? readLogMessage(logMessage) : undefined,
        key,
        hits: hitsSoFar.get(key) ?? 0,
        isInsideLine: false,
      };
    });
    this.wanted.set(file, own);
    return this.project ? this.bind(this.project, file) : this.foresee(file, own);
  }

  /** Answers what became of the breakpoints that were set so far. */
  attach(project: Project, debuggees: Iterable<Debuggee>): DebugProtocol.Breakpoint[] {
    this.project = project;
    const byFile = new Map<FileId, Statement[]>();
    for (const { statements } of debuggees) {
      for (const statement of statements.values()) addTo(byFile, statement.file, statement);
    }
    for (const [file, own] of byFile) {
      const path = DISK.realPath(file);
      const all = [...(this.statementsIn.get(path) ?? []), ...own];
      this.statementsIn.set(
        path,
        all.sort((one, other) => one.start - other.start),
      );
    }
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
      if (!breakpoint.actsAt) return { id: breakpoint.id, ...NO_HIT_COUNT };
      const first = firstStatementFrom(project, statements, breakpoint.line);
      if (!first) return { id: breakpoint.id, ...NO_CODE };
      const onLine = statements.filter(({ line }) => line === first.line);
      const anchor = anchorOf(breakpoint, onLine);
      breakpoint.isInsideLine = anchor.start !== first.start;
      // Each step that uses the file has a copy of the statement.
      for (const each of breakpoint.isInsideLine ? onLine.filter(({ start }) => start === anchor.start) : onLine)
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
function anchorOf({ line, column = -1, condition, log = [] }: Breakpoint, onLine: readonly Statement[]): Statement {
  const atColumn = onLine.findLast((each) => each.line === line && each.column <= column);
  if (atColumn) return atColumn;
  const words = wordsIn([condition, ...log.map((part) => (typeof part === "string" ? "" : part.expression))].join(" "));
  const seenAt = ({ variables, start }: Statement): number =>
    variables.filter(({ name, visible }) => words.has(name) && visible.start <= start && start < visible.end).length;
  return onLine.reduce((best, each) => (seenAt(each) > seenAt(best) ? each : best));
}

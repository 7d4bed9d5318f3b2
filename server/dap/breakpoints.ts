import type { DebugProtocol } from "@vscode/debugprotocol";
import { DISK, toFileId } from "../host/disk";
import type { FileId, Location } from "../language/location";
import { addTo } from "../language/multimap";
import type { Project } from "../project/project";
import type { Evaluator } from "../vm/debug/evaluate";
import { statementSites } from "../vm/debug/statement-sites";
import type { Debuggee } from "./launch";
import type { Origin } from "./places";

/** A place where the program can stop. */
export interface Statement extends Location {
  /** From 0. */
  readonly line: number;
  breakpoints: readonly Breakpoint[];
}

export interface Breakpoint {
  readonly id: number;
  /** From 0, as it was asked for. */
  readonly line: number;
  readonly condition: string | undefined;
  /** The condition, compiled for each statement at which it was met. */
  readonly evaluators: Map<Statement, Evaluator>;
}

/** The client's line breakpoints. It may set them before the launch, so they are bound to statements when they can be. */
export class Breakpoints {
  /** By the VM's site. */
  readonly statements = new Map<number, Statement>();
  /** Both by real path, since the client may know a file through a link. Statements are in source order. */
  private readonly wanted = new Map<FileId, readonly Breakpoint[]>();
  private readonly statementsIn = new Map<FileId, Statement[]>();
  private project: Project | undefined;
  private count = 0;

  constructor(private readonly origin: Origin) {}

  /** Replaces those of the file. */
  set({ source, breakpoints = [] }: DebugProtocol.SetBreakpointsArguments): DebugProtocol.Breakpoint[] {
    const file = DISK.realPath(toFileId(source.path ?? ""));
    const own = breakpoints.map(({ line, condition }) => ({
      id: ++this.count,
      line: line - this.origin.line,
      condition: condition?.trim() || undefined,
      evaluators: new Map(),
    }));
    this.wanted.set(file, own);
    return this.bind(file);
  }

  /** Answers what became of the breakpoints that were set so far. */
  attach(project: Project, { program }: Debuggee): DebugProtocol.Breakpoint[] {
    this.project = project;
    for (const { site, location } of statementSites(program).sort((a, b) => a.location.start - b.location.start)) {
      const { file, start, end } = location;
      const statement = { file, start, end, line: project.text(file).positionAt(start).line, breakpoints: [] };
      this.statements.set(site, statement);
      addTo(this.statementsIn, project.files.realPath(file), statement);
    }
    return [...this.wanted.keys()].flatMap((file) => this.bind(file));
  }

  private bind(file: FileId): DebugProtocol.Breakpoint[] {
    const statements = this.statementsIn.get(file) ?? [];
    const byLine = new Map<number, Breakpoint[]>();
    const answers = (this.wanted.get(file) ?? []).map((breakpoint): DebugProtocol.Breakpoint => {
      const { id } = breakpoint;
      const line = this.lineFor(breakpoint, statements);
      if (line !== undefined) {
        addTo(byLine, line, breakpoint);
        return { id, verified: true, line: line + this.origin.line };
      }
      return this.project
        ? { id, verified: false, reason: "failed", message: "No code of the debugged program runs here." }
        : { id, verified: false, reason: "pending", message: "No program is being debugged yet." };
    });
    for (const statement of statements) statement.breakpoints = byLine.get(statement.line) ?? [];
    return answers;
  }

  /** A line without a statement gives way to the next one in its function. */
  private lineFor({ line }: Breakpoint, statements: readonly Statement[]): number | undefined {
    const next = statements.find((statement) => statement.line >= line);
    const tree = next && this.project?.module(next.file)?.tree;
    const item = next && tree?.itemAt(next.start);
    if (!next || !tree || !item) return undefined;
    const firstLine = this.project?.text(next.file).positionAt(tree.offsetOf(item) + item.start).line;
    return firstLine !== undefined && firstLine <= line ? next.line : undefined;
  }
}

import type { DebugProtocol } from "@vscode/debugprotocol";
import { type BreakpointRequest, type BreakpointState, type DebugRun, type FileId, functionLinesOf } from "../engine";
import type { Dialect } from "./dialect";

const NO_PROGRAM = { verified: false, reason: "pending", message: "No program is being debugged yet." } as const;
const CHANGED_LINE =
  "This line has changed since the run. Set the breakpoint in the stored text, which opens at a stop.";

/** A stored run's file that has changed since is two documents to the client, each with breakpoints of its own. */
interface Wanted {
  readonly inFile: readonly BreakpointRequest[];
  readonly inStoredText: readonly BreakpointRequest[];
}

/** The client's line breakpoints. It may set them before the launch, so they are kept until there is a run. */
export class ClientBreakpoints {
  /** By real path. */
  private readonly wanted = new Map<FileId, Wanted>();
  private count = 0;
  private run: DebugRun | undefined;

  constructor(private readonly dialect: Dialect) {}

  /** Replaces those of the document. */
  set({ source, breakpoints, lines = [] }: DebugProtocol.SetBreakpointsArguments): DebugProtocol.Breakpoint[] {
    const { dialect, run } = this;
    const stored = dialect.storedFile(source.sourceReference);
    // A reference from an earlier session means nothing in this one.
    if (source.sourceReference && !stored) return (breakpoints ?? lines).map(() => NO_PROGRAM);
    const file = stored ?? dialect.learnFile(source.path ?? "");
    const asked: DebugProtocol.SourceBreakpoint[] = breakpoints ?? lines.map((line) => ({ line }));
    const own = asked.map(({ line, column, ...options }) => ({
      ...options,
      id: ++this.count,
      line: line - dialect.firstLine,
      column: column && column - dialect.firstColumn,
    }));
    const others = this.wanted.get(file) ?? { inFile: [], inStoredText: [] };
    this.wanted.set(file, stored ? { ...others, inStoredText: own } : { ...others, inFile: own });
    if (run) return this.bind(run, file)[stored ? "inStoredText" : "inFile"];
    // Before the launch, any line of a function will do.
    const isInFunction = functionLinesOf(dialect.host, file);
    return own.map(({ id, line }) => (isInFunction(line) ? this.describe({ id, line }) : { id, ...NO_PROGRAM }));
  }

  /** Answers what became of the breakpoints that were set so far. */
  attach(run: DebugRun): DebugProtocol.Breakpoint[] {
    this.run = run;
    return [...this.wanted.keys()].flatMap((file) => this.bind(run, file).inFile);
  }

  private bind(run: DebugRun, file: FileId): Record<keyof Wanted, DebugProtocol.Breakpoint[]> {
    const { inFile, inStoredText } = this.wanted.get(file) as Wanted;
    const changed = run.changedSources.get(file);
    const carried = inFile.flatMap((request) => {
      const line = changed ? changed.lineThen(request.line) : request.line;
      return line === undefined ? [] : { ...request, line };
    });
    const states = new Map(run.breakpoints.set(file, [...carried, ...inStoredText]).map((each) => [each.id, each]));
    const stateOf = ({ id }: BreakpointRequest): BreakpointState => states.get(id) ?? { id, problem: CHANGED_LINE };
    return {
      // A line of the stored text would move the breakpoint to a wrong place in today's file.
      inFile: inFile.map((each) => this.describe({ ...stateOf(each), ...(changed && { line: each.line }) })),
      inStoredText: inStoredText.map((each) => this.describe(stateOf(each))),
    };
  }

  private describe(state: BreakpointState): DebugProtocol.Breakpoint {
    if ("problem" in state) return { id: state.id, verified: false, reason: "failed", message: state.problem };
    return { id: state.id, verified: true, line: state.line + this.dialect.firstLine };
  }
}

// Line breakpoints: what their options mean, and at which statements they act.
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import type { Project } from "../../project/project";
import { wordsIn } from "../../vm/debug/evaluate";
import type { Debuggee, Statement } from "./debuggee";

/** Lines and columns count from 0. Only a breakpoint that was set inside its line has a column. */
export interface BreakpointRequest {
  readonly id: number;
  readonly line: number;
  readonly column?: number | undefined;
  readonly condition?: string | undefined;
  readonly hitCondition?: string | undefined;
  readonly logMessage?: string | undefined;
}

/** The line that a breakpoint has moved to, or why it will never act. */
export type BreakpointState = { readonly id: number } & ({ readonly line: number } | { readonly problem: string });

export interface Breakpoint {
  readonly id: number;
  readonly condition: string | undefined;
  /** Counts one more hit, and says whether the breakpoint acts at it. */
  hit(): boolean;
  /** A logpoint has one, and never stops the run. */
  readonly log: readonly LogPart[] | undefined;
  /** Whether it belongs to one statement further along its line, and not to the arrival at the line. */
  readonly isInsideLine: boolean;
}

export class Breakpoints {
  /** By real path, since the client may know a file through a link. Each step that uses a file has its own copies. */
  private readonly statementsIn = new Map<FileId, Statement[]>();
  /** A client sets all of a file's breakpoints anew whenever one changes, and the others must not lose count. */
  private readonly hits = new Map<FileId, Map<string, number>>();

  constructor(
    private readonly project: Project,
    debuggees: readonly Debuggee[],
    realPathOf: (file: FileId) => FileId,
  ) {
    const realPath = project.memoize(realPathOf);
    for (const { statements } of debuggees) {
      for (const statement of statements.values()) addTo(this.statementsIn, realPath(statement.file), statement);
    }
    for (const statements of this.statementsIn.values()) statements.sort((one, other) => one.start - other.start);
  }

  /** Replaces those of the file. */
  set(realPath: FileId, requests: readonly BreakpointRequest[]): BreakpointState[] {
    const statements = this.statementsIn.get(realPath) ?? [];
    for (const statement of statements) statement.breakpoints = [];
    const [earlierHits, hits] = [this.hits.get(realPath), new Map<string, number>()];
    this.hits.set(realPath, hits);

    return requests.map(({ id, ...request }) => {
      const actsAt = readHitCount(request.hitCondition ?? "");
      if (!actsAt) return { id, problem: HIT_COUNT_FORMS };
      // A line without a statement gives way to the next one in its function.
      const first = statements.find(({ line }) => line >= request.line);
      if (!first || first.line > (lastLineOfFunctionAt(this.project, first.file, request.line) ?? -1)) {
        return { id, problem: "No code of the debugged program runs here." };
      }
      const key = JSON.stringify(request);
      hits.set(key, earlierHits?.get(key) ?? 0);
      const log = request.logMessage ? readLogMessage(request.logMessage) : undefined;
      const onLine = statements.filter(({ line }) => line === first.line);
      const anchor = anchorOf(request, log ?? [], onLine);
      const breakpoint: Breakpoint = {
        id,
        condition: request.condition?.trim() || undefined,
        log,
        isInsideLine: anchor.start !== first.start,
        hit() {
          const count = (hits.get(key) ?? 0) + 1;
          hits.set(key, count);
          return actsAt(count);
        },
      };
      for (const each of onLine) {
        if (!breakpoint.isInsideLine || each.start === anchor.start)
          each.breakpoints = [...each.breakpoints, breakpoint];
      }
      return { id, line: first.line };
    });
  }
}

/** Undefined for a line that is in no function. */
export function lastLineOfFunctionAt(project: Project, file: FileId, line: number): number | undefined {
  const tree = project.module(file)?.tree;
  const lineAt = (offset: number): number => project.text(file).positionAt(offset).line;
  const item = tree?.items.findLast(
    (each) => each.kind === "function" && lineAt(tree.offsetOf(each) + each.start) <= line,
  );
  const lastLine = tree && item && lineAt(tree.offsetOf(item) + item.end);
  return lastLine !== undefined && line <= lastLine ? lastLine : undefined;
}

/**
 * The statement at the breakpoint's column, or else the first that sees the most variables of its expressions. In
 * `for n in all { f(n) }`, only the body sees `n`.
 */
function anchorOf(
  request: Omit<BreakpointRequest, "id">,
  log: readonly LogPart[],
  onLine: readonly Statement[],
): Statement {
  const { line, column = -1, condition } = request;
  const atColumn = onLine.findLast((each) => each.line === line && each.column <= column);
  if (atColumn) return atColumn;
  const words = wordsIn([condition, ...log.map((part) => (typeof part === "string" ? "" : part.expression))].join(" "));
  const seenAt = ({ variables, start }: Statement): number =>
    variables.filter(({ name, visible }) => words.has(name) && visible.start <= start && start < visible.end).length;
  return onLine.reduce((best, each) => (seenAt(each) > seenAt(best) ? each : best));
}

/** A logpoint's message: text as it is written, and the expressions that stand in braces. */
export type LogPart = string | { readonly expression: string };

const HIT_TESTS: ReadonlyMap<string, (hits: number, wanted: number) => boolean> = new Map([
  ["", (hits, wanted) => hits === wanted],
  ["=", (hits, wanted) => hits === wanted],
  ["==", (hits, wanted) => hits === wanted],
  [">", (hits, wanted) => hits > wanted],
  [">=", (hits, wanted) => hits >= wanted],
  ["<", (hits, wanted) => hits < wanted],
  ["<=", (hits, wanted) => hits <= wanted],
  ["%", (hits, wanted) => hits % wanted === 0],
]);

const HIT_COUNT_FORMS = "A hit count is a number from 1, alone or after one of ==, >, >=, <, <= and %.";

/** Says at which hits a breakpoint acts. Undefined if the text is not a hit count. */
function readHitCount(text: string): ((hits: number) => boolean) | undefined {
  if (text.trim() === "") return () => true;
  const [, operator = "?", digits] = /^\s*([=<>%]*)\s*(\d+)\s*$/.exec(text) ?? [];
  const test = HIT_TESTS.get(operator);
  const wanted = Number(digits);
  return test && (wanted > 0 || operator.startsWith(">")) ? (hits) => test(hits, wanted) : undefined;
}

/** An expression may hold braces and strings of its own. A brace that is never closed is text. */
function readLogMessage(message: string): LogPart[] {
  const parts: LogPart[] = [];
  const tokens = { inText: /\{/g, inExpression: /"(?:[^"\\]|\\.)*"|[{}]/g };
  let [depth, partStart, position] = [0, 0, 0];
  for (;;) {
    const pattern = depth === 0 ? tokens.inText : tokens.inExpression;
    pattern.lastIndex = position;
    const token = pattern.exec(message);
    if (!token) return [...parts, message.slice(partStart)];
    position = pattern.lastIndex;
    if (token[0] === "{" && depth++ === 0) {
      parts.push(message.slice(partStart, token.index));
      partStart = token.index;
    } else if (token[0] === "}" && --depth === 0) {
      const expression = message.slice(partStart + 1, token.index);
      parts.push(expression.trim() === "" ? `{${expression}}` : { expression });
      partStart = position;
    }
  }
}

import { Handles } from "@vscode/debugadapter";
import type { DebugProtocol } from "@vscode/debugprotocol";
import {
  type DebugRun,
  type Frame,
  type Rows,
  type Stepping,
  type Stop,
  type Thread,
  UsageProblem,
  type Variable,
} from "../engine";
import type { Dialect } from "./dialect";

/** Some clients take a thread id of 0 for none. */
export const ROOT_THREAD = 1;

/** For a client that does not ask for pages. */
const MOST_AT_ONCE = 1000;
const LONGEST_BY_CONTEXT = new Map([
  ["repl", 100_000],
  ["clipboard", Number.POSITIVE_INFINITY],
]);
const SCOPE_HINTS = { Locals: "locals", "Call arguments": "arguments", Capabilities: undefined };

/** Answers the client's requests about one stop. Its frame and variable references end with it. */
export class Inspector {
  private readonly frames = new Handles<Frame>();
  private readonly rows = new Handles<Rows>();

  constructor(
    private readonly run: DebugRun,
    private readonly stop: Stop,
    private readonly dialect: Dialect,
  ) {}

  event(): DebugProtocol.StoppedEvent["body"] {
    const { reason, breakpoints, error } = this.stop.cause;
    const exception = this.stop.exception();
    return {
      reason,
      threadId: this.stop.actor + ROOT_THREAD,
      allThreadsStopped: true,
      hitBreakpointIds: breakpoints && [...breakpoints],
      description: exception && `Paused ${error ? "on" : "before"} ${exception.name}`,
      text: exception?.text,
    };
  }

  exception(): DebugProtocol.ExceptionInfoResponse["body"] {
    const exception = this.stop.exception();
    if (!exception) throw new UsageProblem("The run did not stop on a failure or a capability.");
    const breakMode = this.stop.cause.error ? "unhandled" : "always";
    return { exceptionId: exception.name, description: exception.text, breakMode };
  }

  threads(): DebugProtocol.Thread[] {
    return this.stop.actors.map((actor) => ({
      id: actor.id + ROOT_THREAD,
      name: `${actor.function}${actor.id === 0 ? "" : ` (Actor#${actor.id})`}${actor.isBlocked ? ", waiting for a message" : ""}`,
    }));
  }

  stackTrace(request: DebugProtocol.StackTraceArguments): DebugProtocol.StackTraceResponse["body"] {
    const { threadId, startFrame = 0, levels } = request;
    const { frames } = this.actor(threadId);
    const stackFrames = frames.slice(startFrame, levels ? startFrame + levels : undefined).map((frame) => ({
      id: this.frames.create(frame),
      name: frame.function,
      ...this.dialect.placeOf(this.run.locate(frame.location)),
    }));
    return { stackFrames, totalFrames: frames.length };
  }

  scopes(frameId: number): DebugProtocol.Scope[] {
    return this.stop.scopes(this.frame(frameId)).map(({ name, rows }) => ({
      name,
      presentationHint: SCOPE_HINTS[name],
      variablesReference: this.rows.create(rows),
      expensive: false,
    }));
  }

  variables({
    variablesReference,
    filter,
    start = 0,
    count,
  }: DebugProtocol.VariablesArguments): DebugProtocol.Variable[] {
    const rows: Rows | undefined = this.rows.get(variablesReference);
    if (!rows) throw new UsageProblem("There is no such variable at this stop.");
    if (filter && (filter === "indexed") !== rows.isIndexed) return [];
    const from = Math.max(0, start);
    const end = Math.min(rows.count, from + (count || (rows.isIndexed ? MOST_AT_ONCE : rows.count)));
    const page = Array.from({ length: end - from }, (_, index) => rows.at(from + index));
    if (!count && end < rows.count) {
      const parts = { ...rows, count: rows.count - end, at: (index: number) => rows.at(end + index) };
      page.push({ name: "…", value: `${parts.count} more`, parts });
    }
    return page.map((row) => ({
      name: row.name,
      value: row.value,
      evaluateName: row.expression,
      ...this.shapeOf(row),
    }));
  }

  async evaluate(request: DebugProtocol.EvaluateArguments): Promise<DebugProtocol.EvaluateResponse["body"]> {
    const { expression, frameId, context = "" } = request;
    const frame = frameId === undefined ? undefined : this.frame(frameId);
    const answer = await this.stop.evaluate(expression, frame, LONGEST_BY_CONTEXT.get(context));
    return { result: answer.value, ...this.shapeOf(answer) };
  }

  /** An actor that has not started has no frame, and any step takes it to its first statement. */
  stepping(kind: Stepping["kind"], threadId: number): Stepping {
    const { id, frames } = this.actor(threadId);
    return frames[0] ? { kind, actor: id, frameId: frames[0].id } : { kind: "in", actor: id, frameId: 0 };
  }

  private shapeOf({ type, parts }: Variable): Omit<DebugProtocol.Variable, "name" | "value"> {
    if (!parts) return { type, variablesReference: 0 };
    const count = parts.isIndexed ? { indexedVariables: parts.count } : { namedVariables: parts.count };
    return { type, variablesReference: this.rows.create(parts), ...count };
  }

  private actor(threadId: number): Thread {
    const actor = this.stop.actors.find(({ id }) => id + ROOT_THREAD === threadId);
    if (!actor) throw new UsageProblem(`There is no thread ${threadId}.`);
    return actor;
  }

  private frame(frameId: number): Frame {
    const frame: Frame | undefined = this.frames.get(frameId);
    if (!frame) throw new UsageProblem("There is no such frame at this stop.");
    return frame;
  }
}

import { Handles } from "@vscode/debugadapter";
import type { DebugProtocol } from "@vscode/debugprotocol";
import type { Project } from "../project/project";
import { showValue } from "../vm/convert/show";
import type { Frame, RunView, Thread } from "../vm/debug/debugger";
import { showCall } from "./console";
import type { Cause, Stepping } from "./controller";
import type { Dialect } from "./dialect";
import { evaluatorFor } from "./expressions";
import type { Debuggee } from "./launch";
import { RequestProblem } from "./request-problem";
import { scopesOf } from "./scopes";
import { Variables } from "./variables";

/** Some clients take a thread id of 0 for none. */
export const ROOT_THREAD = 1;

const LONGEST_IN_CONSOLE = 100_000;

interface StopSetting {
  readonly project: Project;
  readonly debuggee: Debuggee;
  readonly dialect: Dialect;
}

/** What the client may ask of a run that is held. Its frame and variable references end with it. */
export class Stop {
  readonly variables = new Variables();
  private readonly frames = new Handles<Frame>();
  private readonly actors: readonly Thread[];

  constructor(
    private readonly setting: StopSetting,
    private readonly cause: Cause,
    private readonly run: RunView,
  ) {
    this.actors = run.threads();
  }

  event(): DebugProtocol.StoppedEvent["body"] {
    const { reason, breakpoints, error, call } = this.cause;
    return {
      reason,
      threadId: this.run.actor + ROOT_THREAD,
      allThreadsStopped: true,
      hitBreakpointIds: breakpoints && [...breakpoints],
      description: error ? `Paused on ${error.kind}` : call && `Paused before ${call.site.capability}`,
      text: error?.message ?? (call && showCall(call)),
    };
  }

  exception(): DebugProtocol.ExceptionInfoResponse["body"] {
    const { error, call } = this.cause;
    if (error) return { exceptionId: error.kind, description: error.message, breakMode: "unhandled" };
    if (!call) throw new RequestProblem("The run did not stop on a failure or a capability.");
    return { exceptionId: call.site.capability, description: `About to call ${showCall(call)}`, breakMode: "always" };
  }

  threads(): DebugProtocol.Thread[] {
    return this.actors.map((actor) => ({
      id: actor.id + ROOT_THREAD,
      name: `${actor.function}${actor.id === 0 ? "" : ` (Actor#${actor.id})`}${actor.isBlocked ? ", waiting for a message" : ""}`,
    }));
  }

  stackTrace(request: DebugProtocol.StackTraceArguments): DebugProtocol.StackTraceResponse["body"] {
    const { threadId, startFrame = 0, levels } = request;
    const { project, dialect } = this.setting;
    const { frames } = this.actor(threadId);
    const stackFrames = frames.slice(startFrame, levels ? startFrame + levels : undefined).map((frame) => ({
      id: this.frames.create(frame),
      name: frame.function,
      ...dialect.placeOf(project, frame.location),
    }));
    return { stackFrames, totalFrames: frames.length };
  }

  scopes(frameId: number): DebugProtocol.Scope[] {
    const frame = this.frame(frameId);
    const setting = { debuggee: this.setting.debuggee, variables: this.variables, budgets: this.run.budgets() };
    return scopesOf(setting, frame, frame.id === this.run.frameId ? this.cause : undefined);
  }

  async evaluate(request: DebugProtocol.EvaluateArguments): Promise<DebugProtocol.EvaluateResponse["body"]> {
    const { expression, frameId, context } = request;
    const frame = frameId === undefined ? this.run.topFrame() : this.frame(frameId);
    const answer = await evaluatorFor(this.setting.project, this.setting.debuggee, frame, expression)(frame);
    if ("error" in answer) throw new RequestProblem(answer.error);
    const {
      name: _name,
      evaluateName: _expression,
      value,
      ...shape
    } = this.variables.describe("", answer.value, `(${expression})`);
    if (context === "clipboard") return { ...shape, result: showValue(answer.value) };
    return { ...shape, result: context === "repl" ? showValue(answer.value, LONGEST_IN_CONSOLE) : value };
  }

  /** An actor that has not started has no frame, and any step takes it to its first statement. */
  stepping(kind: Stepping["kind"], threadId: number): Stepping {
    const { id, frames } = this.actor(threadId);
    return frames[0] ? { kind, actor: id, frameId: frames[0].id } : { kind: "in", actor: id, frameId: 0 };
  }

  private actor(threadId: number): Thread {
    const actor = this.actors.find(({ id }) => id + ROOT_THREAD === threadId);
    if (!actor) throw new RequestProblem(`There is no thread ${threadId}.`);
    return actor;
  }

  private frame(frameId: number): Frame {
    const frame: Frame | undefined = this.frames.get(frameId);
    if (!frame) throw new RequestProblem("There is no such frame at this stop.");
    return frame;
  }
}

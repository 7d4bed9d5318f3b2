import { DebugSession, Event, Response } from "@vscode/debugadapter";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { UsageProblem } from "../engine";
import { DEBUG_ANSWER } from "../protocol/runs";
import { Session } from "./session";

/** Where another argument is missing, its use says so. */
const REQUIRED_ARGUMENTS: ReadonlyMap<string, string> = new Map([
  ["setBreakpoints", "source"],
  ["setExceptionBreakpoints", "filters"],
  ["evaluate", "expression"],
]);

/** The protocol's edge: each request gets one response, and a failure costs that request alone. */
export class Adapter extends DebugSession {
  private readonly session = new Session((name, body) => this.sendEvent(new Event(name, body)));

  protected override dispatchRequest(request: DebugProtocol.Request): void {
    const response: DebugProtocol.Response = new Response(request);
    const succeed = (body: unknown): void => {
      response.body = body;
      this.sendResponse(response);
    };
    const fail = (error: unknown): void => {
      const isExpected = error instanceof UsageProblem;
      if (!isExpected) console.error(error);
      const reason = isExpected ? error.message : `The debugger failed at \`${request.command}\`: ${String(error)}`;
      const showUser = !isExpected || request.command === "launch" || request.command === "attach";
      // As a variable, the reason may hold braces without being read as a format.
      this.sendErrorResponse(response, { id: 1, format: "{_reason}", variables: { _reason: reason }, showUser });
    };
    this.answer(request).then(succeed, fail);
  }

  private async answer({ command, arguments: given = {} }: DebugProtocol.Request): Promise<unknown> {
    const { session } = this;
    const required = REQUIRED_ARGUMENTS.get(command);
    if (required && given[required] === undefined) throw new UsageProblem(`\`${command}\` needs \`${required}\`.`);
    switch (command) {
      case "initialize":
        return session.initialize(given);
      case "launch":
        return session.launch(given);
      case "configurationDone":
        return session.finishConfiguration();
      case "setBreakpoints":
        return { breakpoints: session.setBreakpoints(given) };
      case "setExceptionBreakpoints":
        return { breakpoints: session.setFilters(given) };
      case DEBUG_ANSWER:
        return session.takeAnswer(given.answer);
      case "source":
        return { content: session.storedText(given) };
      case "threads":
        return { threads: session.threads() };
      case "stackTrace":
        return session.inspector().stackTrace(given);
      case "scopes":
        return { scopes: session.inspector().scopes(given.frameId) };
      case "variables":
        return { variables: session.inspector().variables(given) };
      case "evaluate":
        return session.inspector().evaluate(given);
      case "exceptionInfo":
        return session.inspector().exception();
      case "continue":
        session.resume();
        return { allThreadsContinued: true };
      case "next":
        return session.resume(session.inspector().stepping("over", given.threadId));
      case "stepIn":
        return session.resume(session.inspector().stepping("in", given.threadId));
      case "stepOut":
        return session.resume(session.inspector().stepping("out", given.threadId));
      case "pause":
        return session.pause();
      case "terminate":
        return session.terminate();
      case "disconnect":
        session.terminate();
        return this.shutdown();
      default:
        throw new UsageProblem(`This debugger does not support \`${command}\`.`);
    }
  }
}

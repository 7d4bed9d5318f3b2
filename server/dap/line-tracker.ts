import type { RunView } from "../vm/debug/debugger";
import type { Statement } from "./statements";

/** A line may hold several statements. Breakpoints and steps stop once each time that a frame comes to the line. */
export class LineTracker {
  /** By actor, then by depth. */
  private readonly frames: { id: number; last: Statement }[][] = [];

  /** False while the frame only moves on along one line. A loop that goes back comes to the line anew. */
  arrive({ actor, depth, frameId }: RunView, statement: Statement): boolean {
    const stack = this.frames[actor] ?? [];
    this.frames[actor] = stack;
    const frame = stack[depth];
    if (frame?.id !== frameId) {
      stack[depth] = { id: frameId, last: statement };
      return true;
    }
    const { last } = frame;
    frame.last = statement;
    return statement.line !== last.line || statement.start <= last.start;
  }
}

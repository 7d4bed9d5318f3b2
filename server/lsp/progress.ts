import type { Connection, WorkDoneProgressServerReporter } from "./library";
import { sendAndForget } from "./session";

/** Quick work shows nothing, so that the status line does not flicker. */
const SHOWN_AFTER_MS = 200;

export interface Progress {
  /** A percentage, or what is being done. */
  report(state: number | string): void;
  done(): void;
}

/** With `onCancel` it has a cancel button. Without it, it counts a percentage. */
export function delayedProgress(connection: Connection, title: string, onCancel?: () => void): Progress {
  let reporter: WorkDoneProgressServerReporter | undefined;
  let percentage = onCancel ? undefined : 0;
  let message: string | undefined;
  let isDone = false;

  async function show(): Promise<void> {
    reporter = await connection.window.createWorkDoneProgress();
    reporter.begin(title, percentage, message, onCancel !== undefined);
    if (onCancel) reporter.token.onCancellationRequested(onCancel);
    if (isDone) reporter.done();
  }
  const timer = setTimeout(() => sendAndForget(show()), SHOWN_AFTER_MS);

  return {
    report(state) {
      if (typeof state === "string") {
        message = state;
        reporter?.report(message);
      } else if (Math.floor(state) > (percentage ?? 100)) {
        percentage = Math.floor(state);
        reporter?.report(percentage);
      }
    },
    done() {
      isDone = true;
      clearTimeout(timer);
      reporter?.done();
    },
  };
}

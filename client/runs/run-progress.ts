import { Disposable, ProgressLocation, window } from "vscode";
import { SERVER_COMMANDS } from "../../server/protocol/commands";
import { forNotification } from "../../server/protocol/notifications";
import type { RunStarted } from "../../server/protocol/runs";
import type { Server } from "../server";

/** Most runs end sooner, and a notification for them would only flash. */
const QUIET_MILLISECONDS = 300;

/** A notification with a Cancel button for each run that takes a while. */
export function registerRunProgress(server: Server): Disposable {
  const dismissals = new Map<number, () => void>();

  function dismiss(run: number): void {
    dismissals.get(run)?.();
    dismissals.delete(run);
  }

  function show({ run, title }: RunStarted): void {
    const options = {
      location: ProgressLocation.Notification,
      title: forNotification(`Running ${title} (demo)`),
      cancellable: true,
    };
    void window.withProgress(options, (_progress, token) => {
      token.onCancellationRequested(() => server.execute(SERVER_COMMANDS.cancelRun, { run }));
      return ended(run);
    });
  }

  function ended(run: number): Promise<void> {
    return new Promise((resolve) => (dismissals.has(run) ? dismissals.set(run, resolve) : resolve()));
  }

  return Disposable.from(
    server.onRunStarted((started) => {
      const timer = setTimeout(show, QUIET_MILLISECONDS, started);
      dismissals.set(started.run, () => clearTimeout(timer));
    }),
    server.onRunFinished(({ run }) => dismiss(run)),
    server.onStopped(() => [...dismissals.keys()].forEach(dismiss)),
  );
}

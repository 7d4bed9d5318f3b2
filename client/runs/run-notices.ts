import { commands, type Disposable, window } from "vscode";
import type { RunFinished } from "../../server/protocol/runs";
import { forNotification, shorten } from "../plain-text";
import { reveal } from "../reveal";
import type { Server } from "../server";

/** Takes the user to the place where a run failed, and offers the ways on. */
export function registerRunNotices(server: Server): Disposable {
  // A run that went well should not nag, so its offers are made once.
  const offeredAfterSuccess = new Set<string>();

  return server.onRunFinished(async (run) => {
    if (run.status === "cancelled") return;
    if (run.status === "completed") {
      const subject = "file" in run.target ? run.target.file : run.target.workflow;
      if (run.offers.length === 0 || offeredAfterSuccess.has(subject)) return;
      offeredAfterSuccess.add(subject);
    }
    if (run.error?.location) void reveal(server.toLocation(run.error.location));
    await offer(run);
  });
}

async function offer({ status, summary, offers }: RunFinished): Promise<void> {
  const show = status === "failed" ? window.showErrorMessage : window.showInformationMessage;
  const picked = await show(forNotification(shorten(summary, 600)), ...offers);
  if (picked) await commands.executeCommand(picked.command, ...(picked.arguments ?? []));
}

import { type Command, commands, type Disposable, window } from "vscode";
import { forNotification } from "../../server/protocol/notifications";
import type { RunFinished } from "../../server/protocol/runs";
import { reveal } from "../files";
import { shorten, withoutIcons } from "../plain-text";
import type { Server } from "../server";

const AFTER_SUCCESS = "That run had stock answers. With your own, you can see what it does with a real reply.";
const MORE: Command = { title: "Other ways…", command: "" };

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
  // A notification has room for one long title. More are cut until they cannot be read.
  const buttons = offers.length > 1 ? [...offers.slice(0, 1), MORE] : offers;
  const message = status === "completed" ? AFTER_SUCCESS : forNotification(shorten(summary, 600));
  const clicked = await show(message, ...buttons);
  const picked = clicked === MORE ? await pickOffer(offers) : clicked;
  if (picked) await commands.executeCommand(picked.command, ...(picked.arguments ?? []));
}

async function pickOffer(offers: readonly Command[]): Promise<Command | undefined> {
  const items = offers.map((offer) => ({ label: withoutIcons(offer.title), offer }));
  return (await window.showQuickPick(items, { placeHolder: "How to go on" }))?.offer;
}

import type { FileId } from "../language/location";
import { PROJECT_CHANGED } from "../protocol/options";
import { CodeLensRefreshRequest, InlayHintRefreshRequest, SemanticTokensRefreshRequest } from "./library";
import { type Session, sendAndForget } from "./session";

/** A refresh makes the editor ask again for every visible file, so it waits for a pause. Diagnostics do not. */
const PAUSE_MS = 150;

/** Tells the editor that what it shows in other files than the edited one may be out of date. */
export function createRefresher({ connection, client, buffers }: Session): (edited?: FileId) => void {
  let timer: NodeJS.Timeout | undefined;
  let areOthersAffected = false;

  function refresh(): void {
    if (client.commands.size > 0) sendAndForget(connection.sendNotification(PROJECT_CHANGED));
    if (!areOthersAffected) return;
    areOthersAffected = false;
    if (client.refreshesLenses) sendAndForget(connection.sendRequest(CodeLensRefreshRequest.type));
    if (client.refreshesHints) sendAndForget(connection.sendRequest(InlayHintRefreshRequest.type));
    if (client.refreshesTokens) sendAndForget(connection.sendRequest(SemanticTokensRefreshRequest.type));
  }

  return (edited) => {
    areOthersAffected ||= buffers.documents.size > (edited ? 1 : 0);
    timer = timer?.refresh() ?? setTimeout(refresh, PAUSE_MS).unref();
  };
}

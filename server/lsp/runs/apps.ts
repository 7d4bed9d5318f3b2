import type { FileId } from "../../engine";
import { RUN_APP, type RunAppParameters } from "../../protocol/app-report";
import { answer, refusal, type Session } from "../session";

/** The panel shows trees, so the values in source syntax need little room. */
const DETAIL = { json: "none", maxShownLength: 2000, maxCharacters: 1_000_000 } as const;

/**
 * The server keeps nothing of an app between requests. Demo runs repeat exactly, so each request sends all messages again,
 * to the text as it is now, in the run process.
 */
export function serveApps(session: Session, requireTrust: () => void): void {
  const active = new Map<FileId, AbortController>();

  answer(session, RUN_APP, async ({ file: uri, messages, effects }: RunAppParameters, token) => {
    requireTrust();
    if (typeof uri !== "string" || !Array.isArray(messages) || messages.some((each) => typeof each !== "string"))
      throw refusal(`${RUN_APP} takes a \`file\` and a list of \`messages\`.`);
    const file = session.uris.fileOf(uri);
    const controller = new AbortController();
    // Nobody waits for the run of earlier messages, or of an earlier text.
    active.get(file)?.abort();
    active.set(file, controller);
    token.onCancellationRequested(() => controller.abort());
    try {
      const apps = await session.engine.apps();
      const run = apps.plan({ file, messages, effects, hasTrees: true });
      return await apps.execute(run, { signal: controller.signal, detail: DETAIL });
    } finally {
      if (active.get(file) === controller) active.delete(file);
    }
  });
}

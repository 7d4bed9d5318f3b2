// `--watch`: does a command's work again whenever a file that it rests on changes.
import type { Engine, FileId, Host } from "../engine/index";
import { editorHost } from "../host/index";
import { thrownMessage } from "../protocol/text";
import { printError, printLines } from "./terminal";

/**
 * Opens the project and does the work, once or for as long as the process lives.
 * `open` gets what it must put in its host, so that the files which the engine reads are watched.
 * `output` is a file that the work itself writes, which must not start it again.
 */
export async function onceOrWatching(
  isWatching: boolean | undefined,
  open: (watched?: Pick<Host, "files">) => Engine,
  work: (engine: Engine) => Promise<void>,
  output?: FileId,
): Promise<void> {
  if (!isWatching) return work(open());
  const changes = new Set<FileId>();
  let wake = (): void => undefined;
  const files = editorHost().watchFiles((paths) => {
    for (const path of paths) if (path !== output) changes.add(path);
    wake();
  });
  const engine = open({ files });

  // The watchers alone do not keep the process alive.
  setInterval(() => undefined, 2 ** 30);
  for (;;) {
    await work(engine).catch((error) => printError(thrownMessage(error)));
    printLines(["", "Waiting for a change. Ctrl-C ends it."], process.stderr);
    for (let isChanged = false; !isChanged; changes.clear()) {
      if (changes.size === 0) await new Promise<void>((resolve) => (wake = resolve));
      isChanged = [...changes].map(engine.changed).includes(true);
    }
    if (process.stdout.isTTY) console.clear();
  }
}

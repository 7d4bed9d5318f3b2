import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { toFileId } from "../../server/host/disk";

/** A folder on disk that lasts as long as the test. */
export function temporaryFolder(texts = {}) {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "boruna é ")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const path = (name) => join(folder, name);
  const write = (name, text) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), text);
  };
  for (const [name, text] of Object.entries(texts)) write(name, text);
  return { path, write, id: (name) => toFileId(path(name)) };
}

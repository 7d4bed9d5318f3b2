import { accessSync, constants, statSync, writeFileSync } from "node:fs";
import * as atomically from "atomically";

/** Writes the whole file or leaves it as it was, keeping its mode and any link to it. Throws the system's error. */
export function replaceFile(nativePath: string, text: string): void {
  const status = statSync(nativePath, { throwIfNoEntry: false });
  // Renaming over a read-only file would succeed, and the superuser may write to any.
  if (status) accessSync(nativePath, constants.W_OK);
  if (status && (status.mode & 0o222) === 0)
    throw Object.assign(new Error("the file is read-only"), { code: "EACCES" });
  // Given the text, atomically writes once and overlooks a short write, which a full disk causes.
  atomically.writeFileSync(nativePath, undefined, { tmpCreated: (temporary) => writeFileSync(temporary, text) });
}

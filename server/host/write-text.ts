import { accessSync, constants, statSync, writeFileSync } from "node:fs";
import type { FileId } from "../language/location";
import { BYTE_ORDER_MARK } from "./decode-text";
import { DISK, toNativePath } from "./disk";
import { errorCode, systemReason } from "./system-error";

/**
 * Writes the whole file or leaves it as it was, keeping its byte order mark, its mode and any link to it. It rejects
 * with a message that names the file and the cause.
 */
export async function writeText(file: FileId, text: string): Promise<void> {
  const path = toNativePath(file);
  const old = DISK.read(file);
  // Loaded late, since it installs signal handlers.
  const atomically = await import("atomically");
  try {
    if (old.kind !== "missing") assertWritable(path);
    const whole = (old.kind === "text" && old.hasBom ? BYTE_ORDER_MARK : "") + text;
    // Given the text, atomically writes once and overlooks a short write, which a full disk causes.
    atomically.writeFileSync(path, undefined, { tmpCreated: (temporary) => writeFileSync(temporary, whole) });
  } catch (error) {
    const isReadOnly = errorCode(error) === "EACCES" || errorCode(error) === "EPERM";
    throw new Error(`Cannot write ${path}: ${isReadOnly ? "it or its folder is read-only" : systemReason(error)}.`);
  }
}

/** Renaming over a read-only file would succeed, and the superuser may write to any. */
function assertWritable(path: string): void {
  accessSync(path, constants.W_OK);
  if ((statSync(path).mode & 0o222) === 0) throw Object.assign(new Error("read-only"), { code: "EACCES" });
}

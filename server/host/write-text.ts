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
  // Loaded late, since its library installs signal handlers.
  const { replaceFile } = await import("./replace-file");
  try {
    replaceFile(path, (old.kind === "text" && old.hasBom ? BYTE_ORDER_MARK : "") + text);
  } catch (error) {
    const isReadOnly = errorCode(error) === "EACCES" || errorCode(error) === "EPERM";
    throw new Error(`Cannot write ${path}: ${isReadOnly ? "it or its folder is read-only" : systemReason(error)}.`);
  }
}

import type { FileId } from "../language/location";
import { IGNORE_FILE } from "../project/file-names";
import type { FileContent } from "../project/file-system";
import { nameOf } from "../project/paths";

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export const BYTE_ORDER_MARK = "\uFEFF";

/** A program gets the data as it is, so a byte order mark stays and bytes that are not UTF-8 are never replaced. */
export function decodeData(bytes: Uint8Array, what: string): string {
  try {
    return UTF8.decode(bytes);
  } catch {
    throw new Error(`${what} is not UTF-8 text`);
  }
}

/** For a file of the project. Git reads a `.gitignore` as bytes, so a stray one there must not cost its other lines. */
export function decodeFile(file: FileId, bytes: Uint8Array): FileContent {
  return nameOf(file) === IGNORE_FILE
    ? { kind: "text", text: new TextDecoder().decode(bytes), hasBom: false }
    : decodeText(bytes);
}

function decodeText(bytes: Uint8Array): FileContent {
  try {
    const text = decodeData(bytes, "it");
    const hasBom = text.startsWith(BYTE_ORDER_MARK);
    return { kind: "text", text: hasBom ? text.slice(1) : text, hasBom };
  } catch (error) {
    return { kind: "unreadable", reason: `${(error as Error).message} (save it again as UTF-8)` };
  }
}

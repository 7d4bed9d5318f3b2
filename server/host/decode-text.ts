import type { FileContent } from "../project/file-system";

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

/** For a file of the project. */
export function decodeText(bytes: Uint8Array): FileContent {
  try {
    const text = decodeData(bytes, "it");
    const hasBom = text.startsWith(BYTE_ORDER_MARK);
    return { kind: "text", text: hasBom ? text.slice(1) : text, hasBom };
  } catch (error) {
    return { kind: "unreadable", reason: `${(error as Error).message} (save it again as UTF-8)` };
  }
}

import type { FileContent } from "../project/file-system";

const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export const BYTE_ORDER_MARK = "\uFEFF";

export function decodeText(bytes: Uint8Array): FileContent {
  try {
    const text = UTF8.decode(bytes);
    const hasBom = text.startsWith(BYTE_ORDER_MARK);
    return { kind: "text", text: hasBom ? text.slice(1) : text, hasBom };
  } catch {
    return { kind: "unreadable", reason: "it is not UTF-8 text (save it again as UTF-8)" };
  }
}

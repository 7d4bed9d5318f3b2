import {
  accessSync,
  closeSync,
  constants,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import stubborn from "stubborn-fs";
import type { FileId } from "../language/location";
import { BYTE_ORDER_MARK } from "./decode-text";
import { DISK, toFileId, toNativePath } from "./disk";
import { errorCode, systemReason } from "./system-error";

/**
 * Writes the whole file or leaves it as it was, keeping its byte order mark, its mode and any link to it. It rejects
 * with a message that names the file and the cause.
 */
export async function writeText(file: FileId, text: string): Promise<void> {
  const path = toNativePath(file);
  const old = DISK.read(file);
  try {
    replaceFile(path, (old.kind === "text" && old.hasBom ? BYTE_ORDER_MARK : "") + text);
  } catch (error) {
    const isReadOnly = errorCode(error) === "EACCES" || errorCode(error) === "EPERM";
    throw new Error(`Cannot write ${path}: ${isReadOnly ? "it or its folder is read-only" : systemReason(error)}.`);
  }
}

/** On Windows a virus scanner or an indexer may hold a new file for a moment. */
const RENAME_PATIENCE_MS = 1000;

/** No write takes this long, so an older draft is one that a killed process left. */
const DRAFT_LIFETIME_MS = 10 * 60_000;
const sweptFolders = new Set<string>();

export function isDraft(name: string): boolean {
  return /^\.boruna-[\da-f-]{36}\.tmp$/.test(name);
}

/**
 * Writes a draft beside the file and renames it over the file. Throws the system's error. The libraries that do this
 * all install signal handlers, which a program that embeds us must not get.
 */
export function replaceFile(nativePath: string, text: string): void {
  const target = toNativePath(DISK.realPath(toFileId(nativePath)));
  const old = statSync(target, { throwIfNoEntry: false });
  // Renaming over a read-only file would succeed, and the superuser may write to any.
  if (old) accessSync(target, constants.W_OK);
  if (old && (old.mode & 0o222) === 0) throw Object.assign(new Error("the file is read-only"), { code: "EACCES" });
  if (!old) mkdirSync(dirname(target), { recursive: true });
  sweepDrafts(dirname(target));
  // The draft is not named after the file, whose name may be as long as a name can be.
  const draft = join(dirname(target), `.boruna-${crypto.randomUUID()}.tmp`);
  const descriptor = openSync(draft, "wx", old?.mode);
  try {
    try {
      writeFileSync(descriptor, text);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    const made = statSync(draft);
    if (old && (old.uid !== made.uid || old.gid !== made.gid)) stubborn.attempt.chownSync(draft, old.uid, old.gid);
    if (old && old.mode !== made.mode) stubborn.attempt.chmodSync(draft, old.mode);
    stubborn.retry.renameSync({ timeout: RENAME_PATIENCE_MS })(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Once for each folder, since listing it for every file would take quadratic time. */
function sweepDrafts(folder: string): void {
  if (sweptFolders.has(folder)) return;
  sweptFolders.add(folder);
  try {
    for (const name of readdirSync(folder).filter(isDraft)) {
      const draft = join(folder, name);
      if (statSync(draft).mtimeMs < Date.now() - DRAFT_LIFETIME_MS) rmSync(draft);
    }
  } catch {
    // The folder may not be listed, or another process was quicker. The write does not depend on it.
  }
}

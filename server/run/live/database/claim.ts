// The library locks with a `.lock` folder, which other SQLite programs neither see nor make, and it cannot share a
// write-ahead log or roll back a journal. So the file is taken whole, and only when no other program shows signs of it.
import { closeSync, existsSync, openSync, readdirSync, readSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { errorCode } from "../../../host/system-error";

const JOURNAL_HEADER_BYTES = 28;

/** Clears what a killed run of ours left, and throws if anything else may have the database open. */
export function requireUnused(file: string): void {
  const [lock, journal, log, sharedMemory] = [`${file}.lock`, `${file}-journal`, `${file}-wal`, `${file}-shm`];
  const wasKilled = removeDeadLock(lock);
  if (existsSync(lock))
    throw new Error(`it is in use, as \`${lock}\` exists. If no run has it open, remove that folder`);

  const header = headerOf(journal);
  // SQLite fills in the first byte before it changes the database, and clears the whole header when it is done.
  if (wasKilled && !header[0]) rmSync(journal, { force: true });
  const signs = [sharedMemory, ...(wasKilled ? [] : [log]), ...(header.some(Boolean) ? [journal] : [])];
  const sign = signs.find((path) => existsSync(path));
  if (sign === undefined) return;
  throw new Error(
    `it is in use, or a program left it unfinished, as \`${sign}\` exists. If no program has it open, ` +
      "let `sqlite3` finish it with `pragma quick_check`, and after that remove the file if it is still there",
  );
}

/** Puts this process's name in the lock, so that a later run can tell whether it is still held. Answers how to undo that. */
export function signLock(file: string): () => void {
  const signature = join(`${file}.lock`, `${process.pid}@${machine()}`);
  writeFileSync(signature, "");
  return () => rmSync(signature, { force: true });
}

function removeDeadLock(lock: string): boolean {
  try {
    const [signature = ""] = readdirSync(lock);
    const [owner, place] = signature.split("@");
    if (place !== machine() || isAlive(Number(owner))) return false;
    // Of two runs that find the same dead lock, only one can remove the signature.
    rmSync(join(lock, signature));
  } catch {
    return false;
  }
  rmSync(lock, { recursive: true, force: true });
  return true;
}

/** Containers may share a host's name and not its process ids. */
function machine(): string {
  const processIds = statSync("/proc/self/ns/pid", { throwIfNoEntry: false })?.ino ?? 0;
  return `${encodeURIComponent(hostname())}-${processIds}`;
}

function isAlive(processId: number): boolean {
  try {
    return process.kill(processId, 0);
  } catch (error) {
    return errorCode(error) !== "ESRCH";
  }
}

function headerOf(journal: string): Buffer {
  const header = Buffer.alloc(JOURNAL_HEADER_BYTES);
  if (!existsSync(journal)) return header;
  const descriptor = openSync(journal, "r");
  readSync(descriptor, header);
  closeSync(descriptor);
  return header;
}

import { isAscii } from "node:buffer";
import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { Script } from "node:vm";
import { crc32, gzipSync } from "node:zlib";

/** A server has by then done what every start does, and may later be killed rather than exit. */
const WARM_AFTER_MS = 250;
const WRONG_USAGE = 2;
const SEAL_BYTES = 64;

/**
 * Runs a bundle with the bytecode that an earlier run compiled, which saves a third of a short command's time. Node 20
 * has no `module.enableCompileCache`. The cache lies in the package's own folder, and so is as trusted as the code.
 * `v8Flag` is set only if nothing has to be saved, since code that was saved under other flags is refused.
 */
export function runWithCodeCache(bundle: string, cacheFile: string, v8Flag?: string): void {
  // V8 itself checks its version and flags, but of the source only the length.
  const { ctimeMs, size } = statSync(bundle);
  const stamp = `${ctimeMs} ${size} ${process.arch}`;
  const cachedData = readCache(cacheFile, stamp);
  const script = new Script(readAsFunction(bundle), { filename: bundle, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    const save = (): void => {
      // Only once: a server later changes V8's flags, and code saved under other flags is refused.
      process.off("exit", save);
      // A wrong command line compiles little that a right one needs.
      if (process.exitCode !== WRONG_USAGE) writeCache(cacheFile, stamp, script);
    };
    process.on("exit", save);
    setTimeout(save, WARM_AFTER_MS).unref();
  } else if (v8Flag) {
    (require("node:v8") as typeof import("node:v8")).setFlagsFromString(v8Flag);
  }
  const module = { exports: {} };
  script.runInThisContext()(module, module.exports, createRequire(bundle), bundle, dirname(bundle));
}

function readAsFunction(bundle: string): string {
  const bytes = readFileSync(bundle);
  // Decoding UTF-8 takes several times as long as copying ASCII.
  const source = bytes.toString(isAscii(bytes) ? "latin1" : "utf8");
  return `(function (module, exports, require, __filename, __dirname) {${source}\n})`;
}

function readCache(file: string, stamp: string): Buffer | undefined {
  try {
    const stored = readFileSync(file);
    const code = stored.subarray(0, -SEAL_BYTES);
    return stored.subarray(-SEAL_BYTES).equals(sealOf(code, stamp)) ? code : undefined;
  } catch {
    return undefined;
  }
}

/** V8 does not check what it is given, and dies on damaged code. The seal follows the code, which V8 copies unless it is aligned. */
function sealOf(code: Buffer, stamp: string): Buffer {
  // Before 20.15, Node gives this checksum only at the end of a gzip file.
  const checksum = crc32?.(code) ?? gzipSync(code, { level: 0 }).subarray(-8).readUInt32LE();
  return Buffer.from(`${checksum} ${stamp}`.padEnd(SEAL_BYTES));
}

/** In a read-only installation, or on a full disk, the next start is merely slower. */
function writeCache(file: string, stamp: string, script: Script): void {
  const draft = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    // An empty draft comes first, so that a folder that cannot be written costs no serializing.
    writeFileSync(draft, "");
    try {
      const code = script.createCachedData();
      writeFileSync(draft, Buffer.concat([code, sealOf(code, stamp)]));
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {}
}

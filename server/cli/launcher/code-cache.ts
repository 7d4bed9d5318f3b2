import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { Script } from "node:vm";
import { gunzipSync, gzipSync } from "node:zlib";

/** A server has by then done what every start does, and may later be killed rather than exit. */
const WARM_AFTER_MS = 250;
const WRONG_USAGE = 2;

/**
 * Runs a bundle with the bytecode that an earlier run compiled, which saves a third of a short command's time. Node 20
 * has no `module.enableCompileCache`. The cache lies in the package's own folder, and so is as trusted as the code.
 */
export function runWithCodeCache(bundle: string, cacheFile: string): void {
  // V8 itself checks its version and flags, but of the source only the length.
  const { ctimeMs, size } = statSync(bundle);
  const stamp = Buffer.from(`${ctimeMs} ${size} ${process.arch}\n`);
  const cachedData = readCache(cacheFile, stamp);
  const source = `(function (module, exports, require, __filename, __dirname) {${readFileSync(bundle, "utf8")}\n})`;
  const script = new Script(source, { filename: bundle, cachedData });
  if (!cachedData || script.cachedDataRejected) {
    const save = (): void => {
      // Only once: a server later changes V8's flags, and code saved under other flags is refused.
      process.off("exit", save);
      // A wrong command line compiles little that a right one needs.
      if (process.exitCode !== WRONG_USAGE) writeCache(cacheFile, stamp, script);
    };
    process.on("exit", save);
    setTimeout(save, WARM_AFTER_MS).unref();
  }
  const module = { exports: {} };
  script.runInThisContext()(module, module.exports, createRequire(bundle), bundle, dirname(bundle));
}

function readCache(file: string, stamp: Buffer): Buffer | undefined {
  try {
    const stored = readFileSync(file);
    // V8 does not check what it is given, and dies on damaged code. Unpacking checks a checksum.
    const unpacked = gunzipSync(stored, { chunkSize: stored.length + 64 });
    return unpacked.subarray(0, stamp.length).equals(stamp) ? unpacked.subarray(stamp.length) : undefined;
  } catch {
    return undefined;
  }
}

/** In a read-only installation, or on a full disk, the next start is merely slower. */
function writeCache(file: string, stamp: Buffer, script: Script): void {
  const draft = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    // An empty draft comes first, so that a folder that cannot be written costs no serializing.
    writeFileSync(draft, "");
    try {
      writeFileSync(draft, gzipSync(Buffer.concat([stamp, script.createCachedData()]), { level: 0 }));
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch {}
}

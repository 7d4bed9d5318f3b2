import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Writes the library's type declarations into dist/types: those of its entry, and of all that they import. */
export function writeDeclarations() {
  const all = mkdtempSync(join(tmpdir(), "boruna-types-"));
  try {
    const emit = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--noCheck", "--rootDir", "."];
    execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...emit, "--outDir", all], { stdio: "inherit" });
    const files = new Set([join("library", "index.d.ts")]);
    for (const file of files) {
      const text = readFileSync(join(all, "server", file), "utf8");
      for (const [, from] of text.matchAll(/(?: from |import\()"([^"]+)"/g)) {
        if (!/^\.\/|^\.\.\/protocol\//.test(from)) throw new Error(`The library's types must not rest on ${from}.`);
        files.add(join(dirname(file), `${from}.d.ts`));
      }
      cpSync(join(all, "server", file), join("dist", "types", file));
    }
    // They describe a CommonJS bundle, and only there may an import leave out the file's extension.
    writeFileSync(join("dist", "types", "package.json"), '{ "type": "commonjs" }\n');
  } finally {
    rmSync(all, { recursive: true, force: true });
  }
}

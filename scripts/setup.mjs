// Installs the dependencies when they are absent or older than the lock file, so that a fresh clone needs only Node.
import { execSync, spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modifiedAt("node_modules/.package-lock.json") < modifiedAt("package-lock.json")) {
  execSync("npm ci --include=dev --include=optional --ignore-scripts --no-audit --no-fund", { stdio: "inherit" });
}

// SQLite's native part may take a compiler and a minute, so it is built only for the scripts that query a database.
const loadsSqlite = () => spawnSync(process.execPath, ["-e", 'require("better-sqlite3")(":memory:")']).status === 0;
if (process.argv.includes("--sqlite") && !loadsSqlite()) execSync("npm rebuild better-sqlite3", { stdio: "inherit" });

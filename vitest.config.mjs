import { defineConfig } from "vitest/config";

/** These replace a module with `vi.mock`, which works only where nothing has loaded that module yet. */
const MOCKING = ["test/run/evidence.test.ts", "test/run/run-process.test.ts", "test/run/stop-everywhere.test.ts"];

/** These sweep every prefix of the examples, so they grow with them. */
const LONG = ["test/lsp/half-typed.test.ts", "test/ide/half-typed.test.ts"];

const QUICK = { testTimeout: 60_000, hookTimeout: 120_000, maxWorkers: "100%" };
const SLOW = { testTimeout: 240_000, hookTimeout: 240_000, fileParallelism: false };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/editors/**", "test/install/**", "test/postgres/**", ...MOCKING, ...LONG],
          // Loading the source anew for each file would take a quarter of the time.
          isolate: false,
          unstubGlobals: true,
          ...QUICK,
        },
      },
      { test: { name: "unit-isolated", include: MOCKING, ...QUICK } },
      { test: { name: "long", include: LONG, ...QUICK } },
      // These need code-server, Chromium, Neovim and Helix, which .ci/run installs.
      {
        test: {
          name: "editors",
          include: ["test/editors/**/*.test.ts"],
          expect: { poll: { timeout: 60_000 } },
          ...SLOW,
        },
      },
      // These need PostgreSQL's server programs, which .ci/run installs.
      { test: { name: "postgres", include: ["test/postgres/**/*.test.ts"], ...SLOW } },
      // These need git and the npm registry.
      { test: { name: "install", include: ["test/install/**/*.test.ts"], ...SLOW } },
    ],
  },
});

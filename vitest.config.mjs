import { defineConfig } from "vitest/config";

/** These sweep every prefix of the examples, or run hundreds of generated programs. */
const LONG = [
  "test/lsp/half-typed.test.ts",
  "test/ide/half-typed.test.ts",
  "test/flows/oracle.test.ts",
  "test/vm/properties.test.ts",
];

const QUICK = { testTimeout: 60_000, hookTimeout: 120_000, maxWorkers: "100%" };
const SLOW = { testTimeout: 240_000, hookTimeout: 240_000, fileParallelism: false };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/editors/**", "test/install/**", "test/postgres/**", ...LONG],
          ...QUICK,
        },
      },
      { test: { name: "long", include: LONG, ...QUICK } },
      // These need code-server, Chromium, Neovim and Helix, which .ci/run installs.
      {
        test: {
          name: "editors",
          include: ["test/editors/**/*.test.ts"],
          expect: { poll: { timeout: 60_000 } },
          // A busy window now and then drops a key or a click.
          retry: 1,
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

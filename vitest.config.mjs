import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // These need VS Code and Neovim; `npm run test:editors` runs them.
    exclude: process.env.BORUNA_EDITOR_TESTS ? [] : ["test/editors/**"],
    testTimeout: 60_000,
    hookTimeout: 120_000,
  },
});

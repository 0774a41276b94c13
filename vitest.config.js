import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const local = (path) => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  test: {
    projects: [
      {
        // The checked core adds the invariant checkers and an allocator that can be told to fail.
        resolve: { alias: { "#wasm": local("build/checked.js") } },
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/interop/**", "test/runtimes/**"],
          testTimeout: 120_000,
        },
      },
      {
        resolve: { alias: { "#wasm": local("dist/core/inline.js") } },
        test: {
          name: "interop",
          include: ["test/interop/**/*.test.ts"],
          testTimeout: 600_000,
          hookTimeout: 120_000,
          fileParallelism: false,
        },
      },
      {
        resolve: { alias: { "#wasm": local("dist/core/inline.js") } },
        test: {
          name: "runtimes",
          include: ["test/runtimes/*.test.ts"],
          testTimeout: 300_000,
          hookTimeout: 300_000,
          fileParallelism: false,
        },
      },
    ],
  },
});

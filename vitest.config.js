import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const local = (path) => fileURLToPath(new URL(path, import.meta.url));

/** Gives src/ one of the cores in build/. What tests import from dist/ keeps its own, whose names are shortened. */
const withCore = (file) => ({
  name: "core",
  enforce: "pre",
  resolveId: (id, importer) =>
    id === "#wasm" && !importer.startsWith(local("dist")) ? local(file) : undefined,
});

/** These start servers or take gigabytes, so their files run one at a time. */
const onReleasedCore = (name) => ({
  plugins: [withCore("build/released.js")],
  test: {
    name,
    include: [`test/${name}/*.test.ts`],
    testTimeout: 600_000,
    hookTimeout: 300_000,
    fileParallelism: false,
  },
});

/** These try every point of failure or very many inputs, or start many processes, which takes too long for `npm test`. */
const EXHAUSTIVE = [
  "durable/power-loss",
  "durable/damage",
  "durable/failing-disk",
  "durable/processes",
  "kernel/arbitrary-arguments",
  "lua/limits",
  "report/threads",
  "kernel/feed",
  "memory/failed-allocations",
  "memory/leaks",
  "memory/maxmemory",
  "rdb/damage",
  "durable/background",
  "server/cli",
  "server/limits",
].map((name) => `test/${name}.test.ts`);

/** The checked core adds the invariant checkers and an allocator that can be told to fail. */
const onCheckedCore = (name, files) => ({
  plugins: [withCore("build/checked.js")],
  test: { name, testTimeout: 120_000, ...files },
});

export default defineConfig({
  test: {
    projects: [
      onCheckedCore("unit", {
        include: ["test/**/*.test.ts"],
        exclude: ["test/interop/**", "test/runtimes/**", "test/large/**", ...EXHAUSTIVE],
      }),
      onCheckedCore("exhaustive", { include: EXHAUSTIVE }),
      onReleasedCore("interop"),
      onReleasedCore("runtimes"),
      onReleasedCore("large"),
    ],
  },
});

import { relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { INNER_ENTRIES, PUBLIC_ENTRIES } from "./scripts/entries.js";

const local = (path) => fileURLToPath(new URL(path, import.meta.url));

/** The checked core adds the invariant checkers and an allocator that can be told to fail. */
const checkedCore = {
  name: "checked-core",
  enforce: "pre",
  resolveId: (id) => (id === "#wasm" ? local("build/checked.js") : undefined),
};

/** Gives a test the built file wherever it imports an entry from src/. */
const builtPackage = {
  name: "built-package",
  enforce: "pre",
  resolveId(id, importer) {
    if (!importer || relative(local("test"), importer).startsWith(`..${sep}`)) return undefined;
    const name = /\/src\/(.+)\.js$/.exec(id)?.[1];
    return [...PUBLIC_ENTRIES, ...INNER_ENTRIES].includes(name) ? local(`dist/${name}.js`) : undefined;
  },
};

/** Node itself loads dist/, as it does for a user. */
const server = { deps: { external: [/\/dist\/.*\.js$/] } };

/** These start servers or take gigabytes, so their files run one at a time. */
const onReleasedCore = (name, options = {}) => ({
  test: {
    name,
    include: [`test/${name}/*.test.ts`],
    server,
    testTimeout: 600_000,
    hookTimeout: 300_000,
    fileParallelism: false,
    ...options,
  },
});

/** These run on src/ in the other projects, and a second time on dist/. */
const ALSO_ON_BUILT = [
  "cases/recorded",
  "client/lite",
  "server/*",
  "interop/differential",
  "interop/scripts-differential",
  "interop/server-*",
].map((name) => `test/${name}.test.ts`);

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
  "analytics/atomic",
  "report/import",
  "report/real-forms",
  "rest/reply-limit",
  "web/log",
].map((name) => `test/${name}.test.ts`);

const onCheckedCore = (name, files) => ({
  plugins: [checkedCore],
  test: { name, server, testTimeout: 120_000, ...files },
});

export default defineConfig({
  test: {
    projects: [
      onCheckedCore("unit", {
        include: ["test/**/*.test.ts"],
        exclude: ["test/interop/**", "test/runtimes/**", "test/large/**", "test/built/**", ...EXHAUSTIVE],
      }),
      onCheckedCore("exhaustive", { include: EXHAUSTIVE }),
      onReleasedCore("interop"),
      {
        ...onReleasedCore("built", {
          include: ["test/built/*.test.ts", ...ALSO_ON_BUILT],
          provide: { isBuilt: true },
        }),
        plugins: [builtPackage],
      },
      onReleasedCore("runtimes"),
      onReleasedCore("large"),
    ],
  },
});

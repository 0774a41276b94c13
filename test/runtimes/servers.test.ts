import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { binaryIn, nodeBinary, run, useConsumer } from "./support/consumer.js";
import { passedChecks } from "./support/expected.js";

const folder = useConsumer();
const node = (...args) => run(folder, process.execPath, args);

function deno(...args) {
  const env = { DENO_NO_UPDATE_CHECK: "1", DENO_DIR: join(folder, ".deno") };
  return run(folder, binaryIn("@deno", "deno"), ["run", "--cached-only", "--no-prompt", ...args], env);
}

function bun(script, env = {}) {
  const quiet = { DO_NOT_TRACK: "1", BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0" };
  return run(folder, binaryIn("@oven", "bin/bun"), ["--no-install", script], { ...quiet, ...env });
}

const WITHOUT_REQUIRE_ESM = "--no-experimental-require-module";

describe("the recorded cases", () => {
  test("are many", () => {
    expect(passedChecks.replay.checked).toBeGreaterThan(1000);
  });

  test.each([
    ["Node by import", () => node("import.js")],
    ["Node by require", () => node("require.cjs")],
    ["a Node that cannot require ES modules", () => node(WITHOUT_REQUIRE_ESM, "require.cjs")],
    ["Node with eval forbidden", () => node("--disallow-code-generation-from-strings", "import.js")],
    ["Deno with no permissions", () => deno("import.js")],
    ["Bun by import", () => bun("import.js")],
    ["Bun by require", () => bun("require.cjs")],
  ])("pass in %s", (_name, start) => {
    expect(JSON.parse(start())).toEqual(passedChecks);
  });
});

describe.each([22, 24])("Node %i", (major) => {
  const newer = (...args) => run(folder, nodeBinary(major), args);

  test("is that version", () => {
    expect(newer("--version")).toMatch(`v${major}.`);
  });

  test.each([
    ["import", ["import.js"]],
    ["require", ["require.cjs"]],
    ["require of the CommonJS build", [WITHOUT_REQUIRE_ESM, "require.cjs"]],
  ])("passes the recorded cases by %s", (_name, args) => {
    expect(JSON.parse(newer(...args))).toEqual(passedChecks);
  });

  test("keeps a durable directory, and serves it", () => {
    expect(newer("serving.js", `data-${major}`).trim()).toBe(":1");
    expect(newer("serving.js", `data-${major}`).trim()).toBe(":2");
  });

  test("runs the report", () => {
    const args = ["node_modules/tallykv/dist/cli/main.js", "report", "--sample", "--json"];
    const usersIn = (json) => JSON.parse(json).countings.map(({ users }) => users);
    expect(usersIn(newer(...args))).toEqual(usersIn(node(...args)));
  });
});

describe("require", () => {
  test("gives the same class as import", () => {
    const script = 'import("tallykv").then(({ Tally }) => console.log(Tally === require("tallykv").Tally))';
    expect(node("--input-type=commonjs", "--eval", script).trim()).toBe("true");
  });

  test.each([
    ["tallykv", ["ReplyError", "Tally"]],
    ["tallykv/analytics", ["Analytics", "NotCoveredError"]],
    ["tallykv/lite", ["ReplyError", "Tally", "durableObjectStorage", "indexedDbStorage", "open"]],
    ["tallykv/node", ["follow", "ioredisOptions", "open", "serve"]],
    ["tallykv/web", ["durableObjectStorage", "indexedDbStorage", "open"]],
  ])("gives exactly the public names of %s, from both builds", (entry, names) => {
    const args = ["--input-type=commonjs", "--print", `Object.keys(require("${entry}")).sort().join()`];
    expect(node(...args).trim()).toBe(names.join());
    expect(node(WITHOUT_REQUIRE_ESM, ...args).trim()).toBe(names.join());
  });
});

describe("the error says what is missing", () => {
  test("without SIMD", () => {
    expect(() => bun("import.js", { BUN_JSC_useWasmSIMD: "0" })).toThrow(
      /error: tallykv needs WebAssembly SIMD/i,
    );
  });

  test("without WebAssembly", () => {
    expect(() => node("--jitless", "import.js")).toThrow("Error: tallykv needs WebAssembly, which");
  });
});

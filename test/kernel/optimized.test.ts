// Node 20 compiles some mixes of argument types into code that crashes, unless src/wasm/instantiate.ts hides the core's functions.
import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

const ENTRY = new URL("../../dist/index.js", import.meta.url);

/** Each has a process and an engine to itself, since what V8 inlines depends on all that it has seen. */
function outcomeOf(call, last) {
  const script = `
    import { Tally } from "${ENTRY}";
    const db = new Tally();
    const bytes = Uint8Array.of(1, 2, 3);
    const mixed = (at) => (at % 3 === 0 ? "text" : at % 3 === 1 ? bytes : at & 0xffff);
    for (let at = 0; at < 200_000; at++) ${call};
    console.log(${last});`;
  const flags = ["--no-concurrent-recompilation", "--input-type=module"];
  const { signal, stdout } = spawnSync(process.execPath, [...flags, "-e", script], { encoding: "utf8" });
  return signal ?? stdout.trim();
}

test.each([
  ['db.set("k", mixed(at))', 'db.strlen("k")', "3"],
  ['db.set("k", mixed(at), "EX", 500)', 'db.strlen("k")', "3"],
  ["db.mset(mixed(at), mixed(at + 1))", 'db.strlen("text")', "3"],
  ['db.xadd("k", "*", "n", mixed(at))', 'db.xlen("k")', "200000"],
])("%s survives optimization with text, bytes and numbers in turn", (call, last, expected) => {
  expect(outcomeOf(call, last)).toBe(expected);
});

// What a page carries, when its own bundler takes in the built package.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A text that only each part's own code has. */
const MARKS = {
  scripts: "script-max-steps",
  streams: "BUSYGROUP",
  geo: "invalid longitude,latitude pair",
};

async function bundled(contents) {
  const options = { bundle: true, minify: true, write: false, format: "esm", tsconfigRaw: {} };
  const [{ text }] = (await build({ ...options, stdin: { contents, resolveDir: ROOT } })).outputFiles;
  return {
    gzipped: gzipSync(text).length,
    parts: Object.keys(MARKS).filter((part) => text.includes(MARKS[part])),
    printed: execFileSync(process.execPath, ["--input-type=module"], {
      input: text,
      encoding: "utf8",
    }).trim(),
  };
}

test.each([
  ["tallykv", 170_000, ["scripts", "streams", "geo"]],
  ["tallykv/lite", 90_000, []],
])("all of %s is at most %i bytes minified and gzipped, with its wasm", async (entry, most, expected) => {
  const { gzipped, parts, printed } = await bundled(`
    export * from "${entry}";
    import { Tally } from "${entry}";
    console.log(new Tally().sadd("k", "ann"));`);
  expect(printed).toBe("1");
  expect(parts).toEqual(expected);
  expect(gzipped).toBeLessThanOrEqual(most);
});

test("a page with tallykv/lite, its storages and Analytics does not carry the rest", async () => {
  const { parts, printed } = await bundled(`
    import { Analytics } from "tallykv/analytics";
    import { durableObjectStorage, indexedDbStorage, open, Tally } from "tallykv/lite";
    Object.assign(globalThis, { durableObjectStorage, indexedDbStorage, open });
    for (const site of [new Analytics({ store: new Tally() }), new Analytics()]) {
      await site.trackAll([{ user: "ann" }, { user: "bo" }]);
      console.log(await site.uniques());
    }`);
  expect(printed).toBe("2\n2");
  expect(parts).toEqual([]);
});

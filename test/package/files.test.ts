// How the build has laid dist/ out.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const readJson = (path) => JSON.parse(readFileSync(join(ROOT, path), "utf8"));
const node = (...args) => spawnSync(process.execPath, args, { cwd: ROOT, encoding: "utf8" });

/** The package's own files that must be loaded before this one can run. */
async function filesBehind(entry) {
  const options = { bundle: true, write: false, metafile: true, format: "esm", packages: "external" };
  const fixed = { absWorkingDir: ROOT, entryPoints: [entry], platform: "node", tsconfigRaw: {} };
  const { inputs } = (await build({ ...options, ...fixed })).metafile;
  const files = new Set([entry]);
  for (const file of files) {
    for (const { path, kind, external } of inputs[file].imports) {
      if (kind === "import-statement" && !external) files.add(path);
    }
  }
  return [...files];
}

describe("source maps", () => {
  test("name only files that the package has, unless they hold the text", () => {
    const { files } = readJson("package.json");
    const maps = readdirSync(join(ROOT, "dist"), { recursive: true }).filter((path) => path.endsWith(".map"));
    const named = maps.flatMap((map) => {
      const { sources, sourcesContent } = readJson(join("dist", map));
      const outside = sources.filter((_, at) => !sourcesContent?.[at]);
      return outside.map((source) => relative(ROOT, join(ROOT, "dist", dirname(map), source)));
    });
    expect(named).toContain(join("src", "kernel", "engine.ts"));
    const isShipped = (path) => files.includes(path.split(sep)[0]) && existsSync(join(ROOT, path));
    expect(named.filter((path) => !isShipped(path))).toEqual([]);
  });

  test.each(["index.js", "lite.js", "cjs/index.js", "tallykv.min.js"])(
    "lead a stack trace from %s to the line of TypeScript",
    (entry) => {
      const lines = readFileSync(join(ROOT, "src/client/options.ts"), "utf8").split("\n");
      const line = 1 + lines.findIndex((text) => text.includes("maxmemory must be"));
      const script = `import("./dist/${entry}").then(({ Tally }) => new Tally({ maxmemory: -1 }))`;
      const { stderr } = node("--enable-source-maps", "--eval", script);
      expect(stderr).toContain(`${join("src", "client", "options.ts")}:${line}:`);
    },
  );
});

test("tallykv/web and tallykv/node open the main entry's Tally", () => {
  const script = `
    import { mkdtempSync, rmSync } from "node:fs";
    import { tmpdir } from "node:os";
    import { Tally } from "tallykv";
    import * as node from "tallykv/node";
    import * as web from "tallykv/web";
    const dir = mkdtempSync(tmpdir() + "/tallykv-entries-");
    const durable = await node.open(dir);
    durable.close();
    rmSync(dir, { recursive: true });
    const { db } = await web.open({ partBytes: 1, transaction: (_, work) => work(new Map()) });
    console.log(durable instanceof Tally, db instanceof Tally);`;
  expect(node("--input-type=module", "--eval", script).stdout.trim()).toBe("true true");
});

test("the report starts from a few files", async () => {
  const files = await filesBehind("dist/cli/report.js");
  expect(files).toContain("dist/chunks/engine.js");
  expect(files.length).toBeLessThanOrEqual(12);
});

test("the reading thread shares no chunk with the engine", async () => {
  const files = await filesBehind("dist/cli/reading-thread.js");
  expect(files.filter((path) => !/^dist\/(cli\/reading-thread|scanner\/)/.test(path))).toEqual([]);
});

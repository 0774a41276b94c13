import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { inCheckout, install, run, temporaryFolder, tool, useConsumer } from "./support/consumer.js";

const folder = useConsumer();
const gitFolder = temporaryFolder();

function bundle(entry, options = {}) {
  const stdin = { contents: `export * from "${entry}";`, resolveDir: folder };
  const fixed = { stdin, absWorkingDir: folder, bundle: true, minify: true, write: false, metafile: true };
  return build({ ...fixed, format: "esm", ...options });
}

describe("the tarball", () => {
  test("satisfies publint", () => {
    expect(run(folder, tool(".bin/publint"), ["run", "tallykv.tgz", "--strict"])).toContain("All good");
  });

  test("has the right types under every module resolution", () => {
    expect(run(folder, tool(".bin/attw"), ["tallykv.tgz", "--no-definitely-typed"])).toContain(
      "No problems found",
    );
  });

  test("brings few other packages", () => {
    const installed = readdirSync(join(folder, "node_modules")).filter((name) => !name.startsWith("."));
    expect(installed).toEqual([
      "@assemblyscript",
      "@hono",
      "@streamparser",
      "bowser",
      "chartist",
      "crawler-user-agents",
      "dayjs",
      "fflate",
      "fzstd",
      "hono",
      "hyparquet",
      "hyparquet-compressors",
      "hysnappy",
      "ipaddr.js",
      "papaparse",
      "tallykv",
    ]);
  });

  test("installs a command that reports on an event file", () => {
    const rows = ["user,item,time", "ann,teapot,2026-12-01T10:00:00Z", "bo,teapot,2026-12-02T10:00:00Z"];
    writeFileSync(join(folder, "events.csv"), rows.join("\n"));
    const command = join(folder, "node_modules/.bin/tallykv");
    expect(run(folder, command, ["report", "events.csv"])).toMatch(/2\s+teapot/);
    run(folder, command, ["report", "events.csv", "--html", "report.html"]);
    expect(readFileSync(join(folder, "report.html"), "utf8")).toContain("teapot");
  });
});

describe("size", () => {
  test("an engine starts with under 1 MiB of linear memory", () => {
    const sizes = JSON.parse(run(folder, process.execPath, ["start.js"]));
    expect(sizes).toHaveLength(1);
    expect(sizes[0]).toBeLessThan(2 ** 20);
  });

  test.each([
    ["tallykv", "browser"],
    ["tallykv/analytics", "browser"],
    ["tallykv/lite", "browser"],
    ["tallykv/web", "browser"],
    ["tallykv/http", "browser"],
    ["tallykv/node", "node"],
  ])("%s needs no CommonJS of ours, and only the collector needs other packages", async (entry, platform) => {
    const paths = Object.keys((await bundle(entry, { platform })).metafile.inputs);
    const packages = new Set(paths.flatMap((path) => path.match(/(?<=node_modules\/)[^/]+/) ?? []));
    const others = entry === "tallykv/http" ? ["bowser", "crawler-user-agents", "ipaddr.js"] : [];
    expect([...packages].sort()).toEqual([...others, "tallykv"]);
    expect(paths.filter((path) => /dist\/(cli|cjs)\//.test(path))).toEqual([]);
    expect(paths.some((path) => path.includes("dist/dashboard/"))).toBe(entry === "tallykv/http");
  });

  test.each([
    ["workerd", "./core.wasm"],
    ["edge-light", "./core.wasm?module"],
  ])("the %s condition imports the wasm instead of inlining it", async (condition, specifier) => {
    const [{ text }] = (await bundle("tallykv", { conditions: [condition], external: [specifier] }))
      .outputFiles;
    expect(text).toContain(`from"${specifier}"`);
    expect(text).not.toContain("new Uint8Array(128)");
  });
});

describe("strict TypeScript", () => {
  const nodeTypes = ["--typeRoots", inCheckout("node_modules/@types"), "--types", "node"];
  test.each([
    ["an ES module", "nodenext", ["types/usage.ts"]],
    ["CommonJS", "node16", ["types/usage.cts"]],
    ["a bundled app", "preserve", ["types/usage.ts"]],
    ["a Node service", "nodenext", ["types/node.ts", ...nodeTypes]],
    ["a Durable Object", "preserve", ["types/edge.ts", tool("@cloudflare/workers-types/index.d.ts")]],
  ])("compiles %s, and the package's declarations", (_name, module, args) => {
    cpSync(join(folder, "types/usage.ts"), join(folder, "types/usage.cts"));
    const flags = ["--strict", "--noEmit", "--target", "es2022", "--lib", "es2022", "--module", module];
    expect(run(folder, inCheckout("node_modules/.bin/tsc"), [...flags, ...args])).toBe("");
  });
});

test("the last commit installs from a git URL", () => {
  install(
    gitFolder,
    `git+${pathToFileURL(inCheckout(""))}#${run(inCheckout(""), "git", ["rev-parse", "HEAD"]).trim()}`,
  );
  const script = 'import { Tally } from "tallykv"; console.log(new Tally().pfadd("visitors", "ann"));';
  expect(run(gitFolder, process.execPath, ["--input-type=module", "--eval", script]).trim()).toBe("1");
});

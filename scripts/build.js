// Compiles assembly/ to wasm, writes the modules that load it, and compiles src/ into dist/:
// as ES modules, as CommonJS in dist/cjs/, and as one file for pages with no bundler.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import asc from "assemblyscript/asc";
import * as esbuild from "esbuild";
import { buildScanner } from "./build-scanner.js";
import { bundleDashboard } from "./bundle-dashboard.js";
import { checkedLoader, importingLoader, inlineLoader, renameExports } from "./core-loaders.js";
import { CoreSignatures } from "./core-signatures.js";
import { link } from "./link.js";
import { shortenNames } from "./shorten-names.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

async function compileCore(entry, target, transforms = []) {
  const { error } = await asc.main([entry, "--target", target], { stderr: process.stderr, transforms });
  if (error) throw error;
}

function writeCore(released, shortNames) {
  const core = renameExports(released, shortNames);
  const analyticsExports = CoreSignatures.analytics.map((name) => shortNames[name] ?? name);
  mkdirSync("dist/core");
  writeFileSync("dist/core/core.wasm", core);
  writeFileSync("dist/core/inline.js", inlineLoader(core, analyticsExports));
  writeFileSync("dist/core/workerd.js", importingLoader("./core.wasm"));
  writeFileSync("dist/core/edge-light.js", importingLoader("./core.wasm?module"));
}

/** For Jest and for Node before 20.19. A Node that can require ES modules gets those, and so one copy. */
async function buildCommonJs() {
  const isLibrary = (path) =>
    /\.(js|ts)$/.test(path) && !/^(cli|core|report|dashboard.(page|files))\b/.test(path);
  for (const path of [...readdirSync("dist", { recursive: true }).filter(isLibrary), "core/inline.js"]) {
    // dist/cjs/package.json hides the root's `imports`.
    const text = readFileSync(`dist/${path}`, "utf8")
      .replace(/from .#wasm./, 'from "../core/inline.js"')
      .replace('from "#dashboard-page"', 'from "../dashboard/bundled.js"');
    const { code } = path.endsWith(".js")
      ? await esbuild.transform(text, { format: "cjs", platform: "node" })
      : { code: text };
    mkdirSync(dirname(`dist/cjs/${path}`), { recursive: true });
    writeFileSync(`dist/cjs/${path}`, code);
  }
  writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
}

/** One file for all the browser entries, so that they share one `Tally` class. */
async function buildSingleFile() {
  const entries = ["index.js", "analytics/index.js", "web/index.js"];
  await esbuild.build({
    stdin: { contents: entries.map((path) => `export * from "./${path}";`).join("\n"), resolveDir: "dist" },
    outfile: "dist/tallykv.min.js",
    format: "esm",
    target: "es2022",
    bundle: true,
    minify: true,
    tsconfigRaw: {},
  });
}

/** Loading the report's modules one by one would double its start. */
async function bundleReport() {
  await esbuild.build({
    entryPoints: ["dist/cli/report.js", "dist/cli/reading-thread.js"],
    outdir: "dist/cli",
    allowOverwrite: true,
    // `main.js` tells a misuse by the class of its error.
    external: ["#wasm", "#scanner", "./usage-error.js"],
    packages: "external",
    platform: "node",
    format: "esm",
    bundle: true,
    splitting: true,
    chunkNames: "report-[hash]",
    tsconfigRaw: {},
  });
}

rmSync("dist", { recursive: true, force: true });
mkdirSync("build", { recursive: true });
await compileCore("assembly/index.ts", "release", [CoreSignatures]);
await compileCore("assembly/checked.ts", "checked");
await buildScanner();
const released = readFileSync("build/released.wasm");
// Tests import src/, whose names are whole.
writeFileSync("build/released.js", inlineLoader(released, CoreSignatures.analytics));
writeFileSync("build/checked.js", checkedLoader(readFileSync("build/checked.wasm")));

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: ["ignore", 2, 2] });
chmodSync("dist/cli/main.js", 0o755);
writeCore(released, await shortenNames());
await bundleDashboard();
await buildSingleFile();
await bundleReport();
await link(["dist/index.js"], "dist/linked/engine.js");
await link(["dist/analytics/index.js"], "dist/linked/analytics.js");
await link(["dist/connection/connection.js", "dist/connection/hub.js"], "dist/linked/connection.js");
await buildCommonJs();
writeFileSync("build/stamp", "");

// Compiles assembly/ to wasm and writes the modules that load it. Then it compiles src/ into build/modules/, and
// bundles that into dist/: as ES modules, as CommonJS in dist/cjs/, and as one file for pages with no bundler.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import asc from "assemblyscript/asc";
import { buildScanner } from "./build-scanner.js";
import { bundleCommonJs, bundleModules, bundleSingleFile } from "./bundle.js";
import { bundleDashboard } from "./bundle-dashboard.js";
import { checkedLoader, importingLoader, inlineLoader } from "./core-loaders.js";
import { CoreSignatures } from "./core-signatures.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

async function compileCore(entry, target, transforms = []) {
  const { error } = await asc.main([entry, "--target", target], { stderr: process.stderr, transforms });
  if (error) throw error;
}

function writeCore(core) {
  mkdirSync("dist/core");
  writeFileSync("dist/core/core.wasm", core);
  writeFileSync("dist/core/inline.js", inlineLoader(core, CoreSignatures.analytics));
  writeFileSync("dist/core/workerd.js", importingLoader("./core.wasm"));
  writeFileSync("dist/core/edge-light.js", importingLoader("./core.wasm?module"));
}

/** TypeScript takes a declaration's module format from the nearest package.json, so CommonJS needs its own copies. */
function declareCommonJs() {
  const isLibrary = (path) => path.endsWith(".d.ts") && !/^(cli|report|dashboard.(page|files))\b/.test(path);
  for (const path of readdirSync("dist", { recursive: true }).filter(isLibrary)) {
    cpSync(`dist/${path}`, `dist/cjs/${path}`);
  }
  writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
}

for (const folder of ["dist", "build/modules"]) rmSync(folder, { recursive: true, force: true });
mkdirSync("build", { recursive: true });
await compileCore("assembly/index.ts", "release", [CoreSignatures]);
await compileCore("assembly/checked.ts", "checked");
await buildScanner();
writeCore(readFileSync("build/released.wasm"));
writeFileSync("build/checked.js", checkedLoader(readFileSync("build/checked.wasm")));

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: ["ignore", 2, 2] });
declareCommonJs();
await bundleDashboard();
await bundleModules();
await bundleCommonJs();
await bundleSingleFile();
chmodSync("dist/cli/main.js", 0o755);
writeFileSync("build/stamp", "");

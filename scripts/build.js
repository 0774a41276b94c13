// Compiles assembly/ to wasm, writes the modules that load it, and compiles src/ into dist/.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import asc from "assemblyscript/asc";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

async function compileCore(entry, target) {
  const { error } = await asc.main([entry, "--target", target], { stderr: process.stderr });
  if (error) throw error;
}

function inlineLoader(wasmPath) {
  return `const base64 = "${readFileSync(wasmPath, "base64")}";
export default () => new WebAssembly.Module(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)));
`;
}

const importingLoader = (specifier) => `import module from "${specifier}";\nexport default () => module;\n`;

rmSync("dist", { recursive: true, force: true });
mkdirSync("build", { recursive: true });
await compileCore("assembly/index.ts", "release");
await compileCore("assembly/checked.ts", "checked");
writeFileSync("dist/core/inline.js", inlineLoader("dist/core/core.wasm"));
writeFileSync("dist/core/workerd.js", importingLoader("./core.wasm"));
writeFileSync("dist/core/edge-light.js", importingLoader("./core.wasm?module"));
writeFileSync("build/checked.js", inlineLoader("build/checked.wasm"));

execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: ["ignore", 2, 2] });
if (existsSync("dist/cli/main.js")) chmodSync("dist/cli/main.js", 0o755);
writeFileSync("build/stamp", "");

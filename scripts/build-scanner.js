// Compiles assembly/scan, and writes the module behind `#scanner`. No entry of the library imports it.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";

export async function buildScanner() {
  const { error } = await asc.main(["assembly/scan/index.ts", "--target", "scanner"], {
    stderr: process.stderr,
  });
  if (error) throw error;
  mkdirSync("dist/scanner", { recursive: true });
  const base64 = readFileSync("build/scanner.wasm").toString("base64");
  writeFileSync("dist/scanner/inline.js", `export default "${base64}";\n`);
}

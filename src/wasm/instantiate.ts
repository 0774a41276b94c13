import loadModule, { assertions } from "#wasm";
import type { CoreExports } from "./exports.js";
import { guarded } from "./guard.js";

interface Host extends WebAssembly.ModuleImports {
  full(bytes: number): never;
  grew(): void;
}

let compiled: WebAssembly.Module | undefined;

const EMPTY_MODULE = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
/** The type, function and code sections of `(func (drop (i8x16.splat (i32.const 0))))`. */
const SIMD_SECTIONS = [1, 4, 1, 0x60, 0, 0, 3, 2, 1, 0, 10, 9, 1, 7, 0, 0x41, 0, 0xfd, 0x0f, 0x1a, 0x0b];

function compiles(bytes: number[]): boolean {
  try {
    new WebAssembly.Module(new Uint8Array(bytes));
    return true;
  } catch {
    return false;
  }
}

/**
 * Works out what a runtime that refused the core lacks. Each words its error differently, so this compiles small
 * modules to find out.
 */
function missingFeature(): string | undefined {
  if (typeof WebAssembly === "undefined") return "WebAssembly, which this runtime lacks or has turned off";
  if (!compiles(EMPTY_MODULE)) {
    return (
      "to compile WebAssembly, which is forbidden here. In a page, add 'wasm-unsafe-eval' to script-src in " +
      'the Content Security Policy. In an edge worker, bundle with the "workerd" or "edge-light" condition'
    );
  }
  if (compiles([...EMPTY_MODULE, ...SIMD_SECTIONS])) return undefined;
  return "WebAssembly SIMD, which this runtime or processor lacks";
}

function compile(): WebAssembly.Module {
  try {
    return loadModule();
  } catch (cause) {
    const missing = missingFeature();
    throw missing ? new Error(`tallykv needs ${missing}.`, { cause }) : cause;
  }
}

function randomKey(): BigUint64Array {
  const words = new Uint32Array(6);
  try {
    crypto.getRandomValues(words);
  } catch {
    // workerd refuses this at global scope.
    words.set(words.map(() => Math.random() * 2 ** 32));
  }
  return new BigUint64Array(words.buffer);
}

export const link = (module: WebAssembly.Module, imports: object): object =>
  guarded(new WebAssembly.Instance(module, imports as WebAssembly.Imports).exports);

export function instantiate(host: Host): CoreExports {
  compiled ??= compile();
  const exports = link(compiled, { host, env: assertions?.((): object => exports) }) as CoreExports;
  const [first, second, third] = randomKey();
  exports.seed(first, second, third);
  return exports;
}

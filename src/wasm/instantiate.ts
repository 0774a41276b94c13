import { instantiateSync } from "@assemblyscript/loader";
import loadModule from "#wasm";
import type { CoreExports } from "./exports.js";

export interface Host extends WebAssembly.ModuleImports {
  full(bytes: number): never;
  grew(): void;
}

let compiled: WebAssembly.Module | undefined;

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

export function instantiate(host: Host): CoreExports {
  compiled ??= loadModule();
  const exports = instantiateSync(compiled, { host }).instance.exports as unknown as CoreExports;
  const [first, second, third] = randomKey();
  exports.seed(first, second, third);
  // A copy, because V8 reads properties of an instance's own exports object slowly.
  return { ...exports };
}

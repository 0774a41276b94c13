/**
 * Wraps an exported function so that V8 cannot inline it. Node 20 drops type checks from code into which it has inlined
 * a call of wasm. Such code may read a number's `length` as a string's, which ends the process.
 */
function hidden(exported: unknown): unknown {
  if (typeof exported !== "function") return exported;
  // V8 treats a closure's constant as known, but never an array's element.
  const holder = [exported];
  // Spreading arguments is slower, so the many functions that take at most four get them by name.
  return exported.length > 4
    ? (...args: unknown[]): unknown => holder[0].call(undefined, ...args)
    : (a: unknown, b: unknown, c: unknown, d: unknown): unknown => holder[0].call(undefined, a, b, c, d);
}

/** A copy of an instance's exports that is safe to call. V8 also reads the instance's own exports object slowly. */
export function guarded(exports: object): object {
  // Only the spread gives an object whose properties are quick to read.
  return { ...Object.fromEntries(Object.entries(exports).map(([name, each]) => [name, hidden(each)])) };
}

/** `#wasm`: the compiled core, in whichever way the runtime allows. scripts/core-loaders.js writes each. */
export default function loadModule(): WebAssembly.Module;
/** Returns the module built from assembly/analytics, or undefined if the core already includes it. */
export function loadAnalytics(): WebAssembly.Module | undefined;
export const isEdgeWorker: boolean;
/** What the tests' core imports to report a failed assertion. */
export const assertions: ((exports: () => object) => object) | undefined;

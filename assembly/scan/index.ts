// The scanner of event files: a wasm module of its own, which shares no memory with the core.

export { findLoneReturns } from "./bytes";

// The modules of src/ that keep their paths in dist/. Every other module is inside a chunk.

/** What package.json exports. */
export const PUBLIC_ENTRIES = ["index", "lite", "analytics/index", "http/index", "node/index", "web/index"];

/** Tests and benchmarks reach beneath the built package through these. Users cannot import them. */
export const INNER_ENTRIES = [
  "client/internals",
  "connection/hub",
  "kernel/session",
  "node/server/node-hub",
  "shape",
];

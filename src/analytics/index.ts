export { Analytics } from "./analytics.js";
export { NotCoveredError } from "./errors.js";
export type * from "./types.js";

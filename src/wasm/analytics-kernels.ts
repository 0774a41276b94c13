import { loadAnalytics } from "#wasm";
import type { Core } from "./core.js";
import type { AnalyticsExports } from "./exports.js";
import { link } from "./instantiate.js";

let compiled: WebAssembly.Module | undefined;

/**
 * Returns the functions of assembly/analytics, bound to this core's memory. They are loaded separately, to keep them
 * out of the main entry.
 */
export function kernelsOf(core: Core): AnalyticsExports {
  if (!core.analytics) {
    compiled ??= loadAnalytics();
    core.analytics = (
      compiled ? link(compiled, { host: core.host, core: core.wasm }) : core.wasm
    ) as AnalyticsExports;
  }
  return core.analytics;
}

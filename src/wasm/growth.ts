import { isEdgeWorker } from "#wasm";
import type { Core } from "./core.js";

/** Growing ahead gains nothing below this size, where a growth does not start V8's garbage collector. */
const LEAST_WORTHWHILE = 2 ** 26;
const MOST_AHEAD = 2 ** 30;

/**
 * Grows linear memory once for data that is about to come, since V8 walks its whole heap after each growth. Pages cost
 * nothing until they are touched, except on an edge worker, where this is skipped. A failure to grow does no harm.
 */
export function growAhead(core: Core, bytes: number): void {
  const wanted = core.usedBytes + Math.min(bytes, MOST_AHEAD);
  if (!isEdgeWorker && wanted > LEAST_WORTHWHILE) core.wasm.makeRoomForCopy(wanted);
}

// Moves many short ASCII strings (a run) into or out of the core at once. One call of TextEncoder or TextDecoder for a
// whole run costs under half of what a loop over each string's characters does.

import { type Bulk, encoder, toText } from "../bytes.js";
import { type Core, FRAMING_BYTES } from "./core.js";
import type { Address } from "./exports.js";
import { LONGEST_RUN, STAGE_BYTES } from "./layout.js";

/** For fewer strings than this, a run costs more than it saves. */
export const SHORTEST_RUN = 6;

/**
 * Passes the values from `start` on to the core, in runs where it can, and returns the sum of the callbacks' results.
 * `takeRun` is called with `count` strings back to back in the first stage and their lengths in the second. `takeOne`
 * is called for each value that is in no run.
 */
export function sumInRuns(
  core: Core,
  values: readonly Bulk[],
  start: number,
  takeRun: (count: number) => number,
  takeOne: (value: Bulk) => number,
): number {
  let sum = 0;
  while (start < values.length) {
    const { view, secondStage } = core;
    const most = Math.min(LONGEST_RUN, values.length - start);
    let text = "";
    let count = 0;
    for (; count < most; count++) {
      const value = values[start + count];
      if (typeof value !== "string" || text.length + value.length > STAGE_BYTES) break;
      view.setUint32(secondStage + 4 * count, value.length, true);
      text += value;
    }
    const end = start + Math.max(1, count);
    if (count >= SHORTEST_RUN && stageAscii(core, text)) sum += takeRun(count);
    else for (let at = start; at < end; at++) sum += takeOne(values[at]);
    start = end;
  }
  return sum;
}

/**
 * Writes text to the first stage, and returns whether it was ASCII. Only ASCII fits in as many bytes as it has
 * characters.
 */
function stageAscii(core: Core, text: string): boolean {
  return encoder.encodeInto(text, core.window(core.firstStage, text.length)).read === text.length;
}

/**
 * Reads each name as `Core.readName` does. A `stride` of 2 leaves an empty element after each, for the caller to fill.
 */
export function readNames(core: Core, names: readonly Address[], stride = 1): Bulk[] {
  const read = new Array<Bulk>(stride * names.length);
  for (let start = 0; start < names.length; start += LONGEST_RUN) {
    const end = Math.min(names.length, start + LONGEST_RUN);
    const text = end - start < SHORTEST_RUN ? undefined : joinAscii(core, names, start, end);
    for (let at = start, offset = 0; at < end; at++) {
      const from = offset;
      offset += core.nameLength(names[at]);
      read[stride * at] = text === undefined ? core.readName(names[at]) : text.slice(from, offset);
    }
  }
  return read;
}

function joinAscii(core: Core, names: readonly Address[], start: number, end: number): string | undefined {
  const { view, secondStage } = core;
  for (let at = start; at < end; at++) view.setUint32(secondStage + 4 * (at - start), names[at], true);
  const length = core.wasm.joinAsciiNames(end - start);
  if (length < 0) return undefined;
  core.chargeReply(length + (end - start) * FRAMING_BYTES);
  return toText(core.window(core.firstStage, length));
}

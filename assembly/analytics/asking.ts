// Answers to analytics questions for which ordinary commands would have to build far more than the answer.

import { NO_VALUE } from "../../src/wasm/layout";
import { nameBytes, nameLength, prefetchName } from "../base/name";
import { output, outputAt } from "../base/workspace";
import { Cell, freeValue } from "../keyspace/cell";
import { Bitset } from "../structures/bitset/bitset";
import { tableCount, tableScan } from "../structures/browse";
import { Sketch } from "../structures/hll/sketch";
import { scoreOf, sortedSetPut, sortedSetRange, sortedSetRemoveRange } from "../types/sorted-set";
import { ROWS_A_ROUND, wordAt } from "./column";
import { offsetIn } from "./recording";
import { addScores, startTotals, totalAt, totalCount } from "./totals";

/**
 * Adds up the `count` sorted sets (or hashes of counts) at `roots`, and puts the `limit` highest members in `draft`.
 * Requires: it is the newest draft.
 */
export function sortedSetsTop(draft: Cell, roots: usize, count: u32, limit: u32, areHashes: bool): void {
  startTotals();
  for (let index: u32 = 0; index < count; index++) addScores(wordAt(roots, index), areHashes);
  // Keep only the highest so far. Once the draft is full, a total below its lowest score is skipped.
  let least = -Infinity;
  for (let index: u32 = 0; index < totalCount; index++) {
    const total = totalAt(index);
    if (!(total.sum >= least)) continue;
    sortedSetPut(draft, total.bytes, total.length, total.sum, false);
    if (tableCount(draft.root) <= limit) continue;
    sortedSetRemoveRange(draft.root, 0, 1);
    sortedSetRange(draft.root, 0, 1);
    least = scoreOf(outputAt(0));
  }
}

/** Reads a hash from user id to bit offset, and adds the ids to one draft and the offsets to another. */
export function dictionarySpill(root: usize, ids: Sketch, offsets: Bitset): void {
  ids.reserve(tableCount(root));
  let position: u32 = 0;
  do {
    position = tableScan(root, position, ROWS_A_ROUND);
    const count = load<u32>(output);
    for (let index: u32 = 0; index < count; index++) prefetchName(outputAt(index));
    for (let index: u32 = 0; index < count; index++) {
      ids.add(nameBytes(outputAt(index)), nameLength(outputAt(index)));
      offsets.add(u32(offsetIn(outputAt(index))));
    }
  } while (position);
}

/**
 * Leaves most of a large draft to be freed between later commands. Requires: the command adds to no draft afterwards.
 */
export function draftAbandon(draft: Cell): void {
  freeValue(draft.encoding, draft.root, true);
  draft.encoding = u8(NO_VALUE);
}

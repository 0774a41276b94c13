// Builds drafts that summarize values, for questions where ordinary commands would build far more than the answer.

import { kernelsOf } from "../analytics-kernels.js";
import type { Core } from "../core.js";
import { INTEGER_SET, SKETCH_STRING } from "../layout.js";
import { Bitmap } from "./bitset.js";
import { HashValue } from "./hash.js";
import { SetValue } from "./set.js";
import { absorb } from "./set-algebra.js";
import { Sketch } from "./sketch.js";
import { SortedSetValue } from "./sorted-set.js";
import { newDraft, type Value } from "./value.js";

/** Returns a draft of the `limit` members that score highest in the union of sorted sets, or of hashes of counts. */
export function topOfUnion(
  core: Core,
  sets: readonly SortedSetValue[] | readonly HashValue[],
  limit: number,
): SortedSetValue {
  const roots = core.borrow(4 * sets.length);
  sets.forEach(({ root }, index) => core.view.setUint32(roots + 4 * index, root, true));
  const top = SortedSetValue.draft(core);
  kernelsOf(core).sortedSetsTop(top.cell, roots, sets.length, limit, sets[0] instanceof HashValue);
  return top;
}

/**
 * Takes a hash from user id to bit offset, and returns drafts of all its users as a set, a bitmap and a HyperLogLog.
 */
export function spillDictionary(dictionary: HashValue): { set: SetValue; bitmap: Bitmap; sketch: Sketch } {
  const { core } = dictionary;
  const sketch = new Sketch(core, newDraft(core, SKETCH_STRING));
  const bitmap = Bitmap.draft(core);
  kernelsOf(core).dictionarySpill(dictionary.root, sketch.root, bitmap.root);
  const set = new SetValue(core, newDraft(core, INTEGER_SET));
  absorb(set, dictionary);
  return { set, bitmap, sketch };
}

/** Leaves a draft to be freed in steps between later commands, so that this one need not wait for that. */
export const abandon = ({ core, cell }: Value): void => kernelsOf(core).draftAbandon(cell);

// A merging t-digest (Dunning and Ertl, 2019), in one block:
//
//   [Digest][merged centroids, in order of their means][values that have come since][free]
//
// When the two lists fill the digest's room, they are sorted and neighbours are merged. A centroid may grow only as heavy as
// its rank allows, so those near either end stay light, and the extreme quantiles stay sharp.
//
// Invariants: weights are whole numbers from 1, and `merged + unmerged <= allocated <= room`.

import { naturalLog } from "../base/logarithm";

@unmanaged
export class Centroid {
  mean: f64;
  weight: f64;
}

/** The host reads and writes these fields by their places, as f64s. */
@unmanaged
export class Digest {
  compression: f64;
  least: f64;
  greatest: f64;
  merged: f64;
  unmerged: f64;
  mergedWeight: f64;
  unmergedWeight: f64;
  compressions: f64;
  /** How many centroids the block can hold. */
  allocated: f64;

  @inline at(index: u32): Centroid {
    return changetype<Centroid>(changetype<usize>(this) + offsetof<Digest>() + (index << 4));
  }
  @inline get room(): f64 {
    return 6 * this.compression + 10;
  }
}

function siftDown(digest: Digest, place: u32, count: u32, moving: v128): void {
  const mean = f64x2.extract_lane(moving, 0);
  for (let child: u32 = 2 * place + 1; child < count; place = child, child = 2 * child + 1) {
    if (child + 1 < count) child += u32(digest.at(child + 1).mean > digest.at(child).mean);
    if (digest.at(child).mean <= mean) break;
    v128.store(changetype<usize>(digest.at(place)), v128.load(changetype<usize>(digest.at(child))));
  }
  v128.store(changetype<usize>(digest.at(place)), moving);
}

/** A heapsort, which needs no memory, and which no order of values can make slow. */
function sort(digest: Digest, count: u32): void {
  for (let place = count >> 1; place--; )
    siftDown(digest, place, count, v128.load(changetype<usize>(digest.at(place))));
  for (let last = count - 1; last; last--) {
    const moving = v128.load(changetype<usize>(digest.at(last)));
    v128.store(changetype<usize>(digest.at(last)), v128.load(changetype<usize>(digest.at(0))));
    siftDown(digest, 0, last, moving);
  }
}

/** Merges the values that have come into the centroids. */
export function digestCompress(digest: Digest): void {
  if (digest.unmerged === 0) return;
  const count = u32(digest.merged + digest.unmerged);
  const total = digest.mergedWeight + digest.unmergedWeight;
  sort(digest, count);
  const scale = digest.compression / (2 * Math.PI * total * naturalLog(total));
  let last: u32 = 0;
  let weightBefore: f64 = 0;
  for (let index: u32 = 1; index < count; index++) {
    const own = digest.at(last);
    const next = digest.at(index);
    const weight = own.weight + next.weight;
    const from = weightBefore / total;
    const to = (weightBefore + weight) / total;
    if (weight * scale <= from * (1 - from) && weight * scale <= to * (1 - to)) {
      const mean = own.mean + ((next.mean - own.mean) * next.weight) / weight;
      // The difference of two huge values may overflow.
      own.mean =
        abs(mean) <= f64.MAX_VALUE
          ? mean
          : own.mean * (own.weight / weight) + next.mean * (next.weight / weight);
      own.weight = weight;
    } else {
      weightBefore += own.weight;
      v128.store(changetype<usize>(digest.at(++last)), v128.load(changetype<usize>(next)));
    }
  }
  digest.merged = last + 1;
  digest.mergedWeight = total;
  digest.unmerged = digest.unmergedWeight = 0;
  digest.compressions++;
}

/** Requires: the block has a place for it, unless the digest is as full as its room allows. */
export function addCentroid(digest: Digest, mean: f64, weight: f64): void {
  if (digest.merged + digest.unmerged >= digest.room - 1) digestCompress(digest);
  assert(digest.merged + digest.unmerged < digest.allocated);
  const centroid = digest.at(u32(digest.merged + digest.unmerged++));
  centroid.mean = mean;
  centroid.weight = weight;
  digest.unmergedWeight += weight;
  digest.least = min(digest.least, mean);
  digest.greatest = max(digest.greatest, mean);
}

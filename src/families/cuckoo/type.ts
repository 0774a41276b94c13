// A cuckoo filter's saved forms: in RDB, and as the header of SCANDUMP.

import type { Core } from "../../wasm/core.js";
import {
  CUCKOO,
  CUCKOO_BUCKET_SIZE,
  CUCKOO_BUCKETS,
  CUCKOO_DELETIONS,
  CUCKOO_EXPANSION,
  CUCKOO_ITERATIONS,
  FILTER_ITEMS,
  LARGEST_LAYER,
} from "../../wasm/layout.js";
import { Cuckoo } from "../../wasm/values/filters.js";
import { newDraft } from "../../wasm/values/value.js";
import { lengthOf, packed, unpacked, type Width } from "../shared/chunks.js";
import { demand, isWithin, moduleType } from "../shared/module-types.js";

export const MOST_BUCKET_SIZE = 255;
export const MOST_ITERATIONS = 65_535;
export const MOST_EXPANSION = 32_768;
const MOST_LAYERS = 65_535;

export interface Head {
  items: number;
  /** Of the first layer. */
  buckets: number;
  deletions: number;
  layers: number;
  bucketSize: number;
  iterations: number;
  expansion: number;
}

const IN_HEADER = [
  "items",
  "buckets",
  "deletions",
  "layers",
  "bucketSize",
  "iterations",
  "expansion",
] as const;
const WIDTHS: Width[] = [8, 8, 8, 8, 2, 2, 2];
const IN_RDB = ["layers", "buckets", "items", "deletions", "bucketSize", "iterations", "expansion"] as const;

export const headOf = (filter: Cuckoo): Head => ({
  items: filter.get(FILTER_ITEMS),
  buckets: filter.layers[0].get(CUCKOO_BUCKETS),
  deletions: filter.get(CUCKOO_DELETIONS),
  layers: filter.layerCount,
  bucketSize: filter.get(CUCKOO_BUCKET_SIZE),
  iterations: filter.get(CUCKOO_ITERATIONS),
  expansion: filter.get(CUCKOO_EXPANSION),
});

/** Requires: the filter has just been made. */
export function setHead(filter: Cuckoo, head: Omit<Head, "buckets" | "layers">): Cuckoo {
  filter
    .set(FILTER_ITEMS, head.items)
    .set(CUCKOO_DELETIONS, head.deletions)
    .set(CUCKOO_EXPANSION, head.expansion);
  return filter.set(CUCKOO_BUCKET_SIZE, head.bucketSize).set(CUCKOO_ITERATIONS, head.iterations);
}

const isPowerOfTwo = (value: number, most: number): boolean =>
  isWithin(value, 1, most) && (value & (value - 1)) === 0;

/** Gives an empty draft, and how many buckets each of its layers must have. */
function draftFrom(core: Core, names: readonly (keyof Head)[], numbers: number[]): [Cuckoo, number[]] {
  const head = Object.fromEntries(names.map((name, at) => [name, numbers[at]])) as unknown as Head;
  const { items, buckets, deletions, layers, bucketSize, iterations, expansion } = head;
  const hasCounts = isWithin(items, 0) && isWithin(deletions, 0) && isWithin(layers, 1, MOST_LAYERS);
  const hasOptions = isWithin(bucketSize, 1, MOST_BUCKET_SIZE) && isWithin(iterations, 1, MOST_ITERATIONS);
  demand(
    hasCounts && hasOptions && (expansion === 0 || isPowerOfTwo(expansion, MOST_EXPANSION)),
    "a cuckoo filter",
  );
  const sizes = Array.from({ length: layers }, (_, at) => buckets * expansion ** at);
  demand(
    sizes.every((size) => isPowerOfTwo(size, LARGEST_LAYER / bucketSize)),
    "a cuckoo filter's size",
  );
  return [setHead(new Cuckoo(core, newDraft(core, CUCKOO)), head), sizes];
}

export const cuckooType = moduleType({
  name: "MBbloomCF",
  version: 4,
  encoding: CUCKOO,
  *save(fields, core, cell) {
    const filter = new Cuckoo(core, cell);
    const head = headOf(filter);
    fields.integers(...IN_RDB.map((name) => head[name]));
    for (const layer of filter.layers) {
      fields.integers(layer.get(CUCKOO_BUCKETS));
      yield* fields.layer(layer);
    }
  },
  load(fields, core) {
    const [filter, sizes] = draftFrom(
      core,
      IN_RDB,
      IN_RDB.map(() => fields.integer()),
    );
    for (const buckets of sizes) {
      demand(fields.integer() === buckets, "a cuckoo filter's layer");
      const slots = fields.bytes(buckets * filter.get(CUCKOO_BUCKET_SIZE));
      filter.addLayer(slots.length).set(CUCKOO_BUCKETS, buckets).bytes.set(slots);
    }
    return filter;
  },
});

export function headerOf(filter: Cuckoo): Uint8Array {
  const head = headOf(filter);
  return packed(
    WIDTHS,
    IN_HEADER.map((name) => head[name]),
  );
}

/** Gives a draft whose slots are all free, or throws `Malformed`. */
export function fromHeader(core: Core, header: Uint8Array): Cuckoo {
  demand(header.length === lengthOf(WIDTHS), "a header");
  const [filter, sizes] = draftFrom(core, IN_HEADER, unpacked(WIDTHS, header));
  const bucketSize = filter.get(CUCKOO_BUCKET_SIZE);
  filter.requireRoom(sizes.reduce((sum, buckets) => sum + buckets * bucketSize, 0));
  for (const buckets of sizes) filter.addLayer(buckets * bucketSize).set(CUCKOO_BUCKETS, buckets);
  return filter;
}

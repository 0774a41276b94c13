// A Bloom filter's saved forms: in RDB, and as the header of SCANDUMP.

import { concatenate } from "../../rdb/writer.js";
import type { Core } from "../../wasm/core.js";
import {
  BLOOM,
  BLOOM_BITS_AN_ENTRY,
  BLOOM_CAPACITY,
  BLOOM_ERROR,
  BLOOM_EXPANSION,
  BLOOM_OPTIONS,
  BLOOM_PROBES,
  FILTER_ITEMS,
  LARGEST_LAYER,
  NON_SCALING,
} from "../../wasm/layout.js";
import { Bloom } from "../../wasm/values/filters.js";
import type { Layer } from "../../wasm/values/layers.js";
import { newDraft } from "../../wasm/values/value.js";
import { lengthOf, packed, unpacked, type Width } from "../shared/chunks.js";
import { demand, isWithin, moduleType } from "../shared/module-types.js";

/** Sizes that are not rounded to a power of two, and a hash of 64 bits. Redis has set both since its module's version 2.2. */
export const USUAL_OPTIONS = 5;
export const MOST_EXPANSION = 32_768;
/** The smallest error that a double holds needs fewer of each. */
const MOST_PROBES = 1100;
const MOST_LAYERS = 1100;

/** Items, layers, options and expansion. */
const HEAD: Width[] = [8, 4, 4, 4];
/** Bytes, bits, items, error, bits an entry, probes, capacity, and a power of two that is 0 today. */
const LAYER: Width[] = [8, 8, 8, "double", "double", 4, 8, 1];

const headOf = (filter: Bloom): number[] => [
  filter.get(FILTER_ITEMS),
  filter.layerCount,
  filter.get(BLOOM_OPTIONS),
  filter.get(BLOOM_EXPANSION),
];

function draftFrom(core: Core, [items, layers, options, expansion]: number[]): Bloom {
  const isUsual = options === USUAL_OPTIONS ? expansion > 0 : options === (USUAL_OPTIONS | NON_SCALING);
  demand(
    isUsual && isWithin(items, 0) && isWithin(layers, 1, MOST_LAYERS) && isWithin(expansion, 0, 2 ** 32 - 1),
    "a Bloom filter",
  );
  return new Bloom(core, newDraft(core, BLOOM))
    .set(FILTER_ITEMS, items)
    .set(BLOOM_OPTIONS, options)
    .set(BLOOM_EXPANSION, expansion);
}

function checkLayer([bytes, bits, items, error, bitsAnEntry, probes, capacity, power]: number[]): void {
  const fits = isWithin(bytes / 8, 1, LARGEST_LAYER / 8) && bits === 8 * bytes && power === 0;
  const isSound = error > 0 && error < 1 && bitsAnEntry > 0 && isWithin(probes, 1, MOST_PROBES);
  demand(fits && isSound && isWithin(items, 0) && isWithin(capacity, 1), "a Bloom filter's layer");
}

function addLayer(filter: Bloom, [bytes, , items, error, bitsAnEntry, probes, capacity]: number[]): Layer {
  const layer = filter.addLayer(bytes).set(FILTER_ITEMS, items).set(BLOOM_CAPACITY, capacity);
  return layer.set(BLOOM_ERROR, error).set(BLOOM_BITS_AN_ENTRY, bitsAnEntry).set(BLOOM_PROBES, probes);
}

export const bloomType = moduleType({
  name: "MBbloom--",
  version: 4,
  encoding: BLOOM,
  *save(fields, core, cell) {
    const filter = new Bloom(core, cell);
    fields.integers(...headOf(filter));
    for (const layer of filter.layers) {
      fields.integers(layer.get(BLOOM_CAPACITY));
      fields.double(layer.get(BLOOM_ERROR));
      fields.integers(layer.get(BLOOM_PROBES));
      fields.double(layer.get(BLOOM_BITS_AN_ENTRY));
      fields.integers(8 * layer.length, 0);
      yield* fields.layer(layer);
      fields.integers(layer.get(FILTER_ITEMS));
    }
  },
  load(fields, core) {
    const head = HEAD.map(() => fields.integer());
    const filter = draftFrom(core, head);
    for (let left = head[1]; left > 0; left--) {
      const [capacity, error, probes, bitsAnEntry] = [
        fields.integer(),
        fields.double(),
        fields.integer(),
        fields.double(),
      ];
      const [bits, power] = [fields.integer(), fields.integer()];
      const bytes = fields.bytes(bits / 8);
      const numbers = [bytes.length, bits, fields.integer(), error, bitsAnEntry, probes, capacity, power];
      checkLayer(numbers);
      addLayer(filter, numbers).bytes.set(bytes);
    }
    return filter;
  },
});

export function headerOf(filter: Bloom): Uint8Array {
  const places = [FILTER_ITEMS, BLOOM_ERROR, BLOOM_BITS_AN_ENTRY, BLOOM_PROBES, BLOOM_CAPACITY];
  const layers = filter.layers.map((layer) =>
    packed(LAYER, [layer.length, 8 * layer.length, ...places.map((place) => layer.get(place)), 0]),
  );
  return concatenate([packed(HEAD, headOf(filter)), ...layers]);
}

/** Gives a draft whose bits are all 0, or throws `Malformed`. */
export function fromHeader(core: Core, header: Uint8Array): Bloom {
  demand(header.length >= lengthOf(HEAD), "a header");
  const head = unpacked(HEAD, header);
  demand(header.length === lengthOf(HEAD) + head[1] * lengthOf(LAYER), "a header");
  const filter = draftFrom(core, head);
  const layers = Array.from({ length: head[1] }, (_, at) =>
    unpacked(LAYER, header, lengthOf(HEAD) + at * lengthOf(LAYER)),
  );
  layers.forEach(checkLayer);
  filter.requireRoom(layers.reduce((sum, [bytes]) => sum + bytes, 0));
  for (const numbers of layers) addLayer(filter, numbers);
  return filter;
}

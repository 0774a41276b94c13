import {
  COUNT_MIN,
  COUNT_MIN_DEPTH,
  COUNT_MIN_WIDTH,
  FILTER_ITEMS,
  LARGEST_LAYER,
} from "../../wasm/layout.js";
import { CountMin } from "../../wasm/values/count-min.js";
import { newDraft } from "../../wasm/values/value.js";
import { demand, isWithin, moduleType } from "../shared/module-types.js";

export const COUNTER_BYTES = 4;
/** The greatest double that Redis can read as a total. */
export const MOST_TOTAL = 2 ** 63 - 1024;

export const countMinType = moduleType({
  name: "CMSk-TYPE",
  version: 0,
  encoding: COUNT_MIN,
  save(fields, core, cell) {
    const sketch = new CountMin(core, cell);
    fields.integers(sketch.get(COUNT_MIN_WIDTH), sketch.get(COUNT_MIN_DEPTH), sketch.get(FILTER_ITEMS));
    return fields.layer(sketch.layers[0]);
  },
  load(fields, core) {
    const [width, depth, total] = [fields.integer(), fields.integer(), fields.integer()];
    demand(isWithin(width * depth, 1, LARGEST_LAYER / COUNTER_BYTES), "a count-min sketch's size");
    const counters = fields.bytes(width * depth * COUNTER_BYTES);
    const sketch = new CountMin(core, newDraft(core, COUNT_MIN));
    sketch.addLayer(counters.length).bytes.set(counters);
    return sketch
      .set(COUNT_MIN_WIDTH, width)
      .set(COUNT_MIN_DEPTH, depth)
      .set(FILTER_ITEMS, Math.min(total, MOST_TOTAL));
  },
});

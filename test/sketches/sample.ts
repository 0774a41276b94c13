// One key of each type, each a few items short of growing.

import { numbered } from "../support/checked.js";

export const items = (from, to) => numbered(to - from, (at) => `item ${from + at}`);
const skewed = numbered(300, (at) => `item ${Math.floor(40 / (1 + ((at * 7) % 40)))}`);

export const SKETCHES = {
  bloom: (db) => db.bf.insert("bloom", "CAPACITY", 8, "ITEMS", items(0, 22)),
  cuckoo: (db) => db.cf.insert("cuckoo", "CAPACITY", 16, "ITEMS", items(0, 28)),
  counts: (db) =>
    db.cms.initbydim("counts", 20, 3) &&
    db.cms.incrby(
      "counts",
      skewed.flatMap((item) => [item, 2]),
    ),
  leaders: (db) => db.topk.reserve("leaders", 3, 4, 2, 0.9) && db.topk.add("leaders", skewed),
  // A question merges what has been added, as a save does. So it no longer matters when the first save comes.
  digest: (db) =>
    db.tdigest.create("digest", "COMPRESSION", 20) &&
    db.tdigest.add("digest", numbered(100)) &&
    db.tdigest.quantile("digest", 0.5),
};

export function withSketches(db) {
  for (const setUp of Object.values(SKETCHES)) setUp(db);
  return db;
}

/** By the name of a type, commands that read and change a value of it. The key goes after the command's name. */
export const SKETCH_USES = {
  "MBbloom--": [["bf.mexists", "a", "b"], ["bf.madd", ...items(0, 40)], ["bf.info"], ["bf.scandump", 1]],
  MBbloomCF: [["cf.count", "a"], ["cf.insert", "ITEMS", ...items(0, 40)], ["cf.del", "item 1"], ["cf.info"]],
  "CMSk-TYPE": [["cms.incrby", "a", 5], ["cms.query", "a"], ["cms.info"]],
  "TopK-TYPE": [
    ["topk.add", ...items(0, 20)],
    ["topk.incrby", "a", 500],
    ["topk.list", "WITHCOUNT"],
    ["topk.count", "a"],
  ],
  "TDIS-TYPE": [
    ["tdigest.quantile", 0, 0.3, 1],
    ["tdigest.add", ...numbered(300)],
    ["tdigest.cdf", 5],
    ["tdigest.trimmed_mean", 0, 1],
  ],
};

// The probabilistic types: their speed beside npm's packages and SADD, and their errors beside their bounds.
import { createRequire } from "node:module";
import { BloomFilter } from "bloomfilter";
import { Tally } from "../dist/index.js";
import { Dice } from "../test/support/random/dice.js";
import { ids, idsAt, numbered } from "./data.js";
import { alternate, compared, timeOnce } from "./timing.js";

const require = createRequire(import.meta.url);
const { CuckooFilter } = require("bloom-filters");
const newCountMin = require("count-min-sketch");
const { createViewsCounter } = require("streamcount");
const { TDigest } = require("tdigest");

const [ITEMS, BATCH] = [500_000, 1000];
const dice = new Dice(5);
const users = ids(ITEMS);
/** The n-th page comes about 1/n as often as the first. */
const pages = idsAt(numbered(ITEMS, () => Math.floor(100_000 ** dice.fraction())));
const delays = numbered(ITEMS, () => -100 * Math.log(1 - dice.fraction()));
const batchesOf = (all, size = BATCH) =>
  numbered(all.length / size, (at) => all.slice(at * size, (at + 1) * size));
const counted = (items) => items.flatMap((item) => [item, 1]);

const CREATE = {
  bloom: (db) => db.bf.reserve("k", 0.01, ITEMS, "NONSCALING"),
  cuckoo: (db) => db.cf.reserve("k", 2 * ITEMS),
  counts: (db) => db.cms.initbyprob("k", 0.001, 0.01),
  // As wide and deep as the table that streamcount makes below.
  leaders: (db) => db.topk.reserve("k", 10, 4096, 5, 0.9),
  digest: (db) => db.tdigest.create("k"),
};

/** Each side makes its structure and gives a function that adds one batch. */
const IN_BATCHES = [
  {
    work: "BF.MADD",
    items: users,
    ours: (db) => CREATE.bloom(db) && ((batch) => db.bf.madd("k", batch)),
    against: "bloomfilter",
    theirs(filter = BloomFilter.withTargetError(ITEMS, 0.01)) {
      return (batch) => {
        for (const item of batch) filter.add(item);
      };
    },
  },
  {
    work: "CF.INSERT",
    items: users.slice(0, 50_000),
    ours: (db) => CREATE.cuckoo(db) && ((batch) => db.cf.insert("k", "ITEMS", batch)),
    against: "bloom-filters",
    theirs(filter = CuckooFilter.create(100_000, 0.016, 2)) {
      return (batch) => {
        for (const item of batch) filter.add(item);
      };
    },
  },
  {
    work: "CMS.INCRBY",
    items: pages,
    arrange: counted,
    ours: (db) => CREATE.counts(db) && ((batch) => db.cms.incrby("k", batch)),
    against: "count-min-sketch",
    theirs(sketch = newCountMin(0.001, 0.01)) {
      return (batch) => {
        for (const item of batch) sketch.update(item, 1);
      };
    },
  },
  {
    work: "TOPK.ADD",
    items: pages,
    ours: (db) => CREATE.leaders(db) && ((batch) => db.topk.add("k", batch)),
    against: "streamcount",
    theirs(counter = createViewsCounter(10, 0.001, 0.01)) {
      return (batch) => {
        for (const item of batch) counter.increment(item);
      };
    },
  },
  {
    work: "TDIGEST.ADD",
    items: delays,
    ours: (db) => CREATE.digest(db) && ((batch) => db.tdigest.add("k", batch)),
    against: "tdigest",
    theirs:
      (digest = new TDigest()) =>
      (batch) =>
        digest.push(batch),
  },
];

const nanosecondsWith = (prepare, steps, items) => async () => {
  const step = prepare();
  globalThis.gc();
  return (1e6 * (await timeOnce(() => steps.forEach(step))).milliseconds) / items.length;
};

async function row(work, against, sides) {
  const [ours, theirs] = await alternate(sides);
  return { work, unit: "ns", against, ...compared("ns", ours, theirs) };
}

async function speeds() {
  const rows = [];
  for (const { work, items, arrange = (batch) => batch, ours, against, theirs } of IN_BATCHES) {
    const batches = batchesOf(items);
    const own = nanosecondsWith(() => ours(new Tally()), batches.map(arrange), items);
    rows.push(
      await row(`${work}, an item in a batch of 1,000`, against, [
        own,
        nanosecondsWith(theirs, batches, items),
      ]),
    );
  }
  const singly = (prepare) => nanosecondsWith(() => prepare(new Tally()), users, users);
  const sadd = singly((db) => (user) => db.sadd("k", user));
  rows.push(
    await row("one BF.ADD", "one SADD", [
      singly((db) => CREATE.bloom(db) && ((user) => db.bf.add("k", user))),
      sadd,
    ]),
  );
  rows.push(
    await row("one CMS.INCRBY", "one SADD", [
      singly((db) => CREATE.counts(db) && ((user) => db.cms.incrby("k", user, 1))),
      sadd,
    ]),
  );
  return rows;
}

function filled(type, add) {
  const db = new Tally();
  CREATE[type](db);
  add(db);
  return db;
}

function errors() {
  const percent = (verdicts) => (100 * verdicts.filter(Boolean).length) / verdicts.length;
  const row = (work, ours, theirs) => ({ work, unit: "%", ours, against: theirs && "the bound", theirs });
  const strangers = ids(ITEMS, ITEMS);
  const counts = new Map();
  for (const page of pages) counts.set(page, (counts.get(page) ?? 0) + 1);
  const ranked = [...counts].sort((a, b) => b[1] - a[1]);

  const { bf } = filled("bloom", (db) => db.bf.madd("k", users));
  const { cf } = filled("cuckoo", (db) => db.cf.insert("k", "ITEMS", users));
  const { cms } = filled("counts", (db) => db.cms.incrby("k", counted(pages)));
  const { topk } = filled("leaders", (db) => db.topk.add("k", pages));
  const { tdigest } = filled("digest", (db) => db.tdigest.add("k", delays));
  const excesses = ranked.map(([page, count]) => cms.query("k", page)[0] - count);
  const shortfalls = ranked
    .slice(0, 10)
    .map(([page, count]) => (topk.query("k", page)[0] ? 1 - topk.count("k", page)[0] / count : 1));
  const quantileRow = (quantile) => {
    const [estimate] = tdigest.quantile("k", quantile);
    const error = Math.abs(percent(delays.map((delay) => delay < estimate)) - 100 * quantile);
    return row(
      `t-digest: error in rank at ${quantile}`,
      error,
      Math.PI * Math.log(ITEMS) * quantile * (1 - quantile),
    );
  };
  return [
    row("Bloom: false positives when full", percent(bf.mexists("k", strangers)), 1),
    row(
      "Cuckoo: false positives",
      percent(cf.mexists("k", strangers)),
      (400 / 255) * cf.info("k")["Number of filters"],
    ),
    row(
      "Count-min: greatest excess, of the total",
      (100 * excesses.reduce((a, b) => Math.max(a, b))) / ITEMS,
      0.1,
    ),
    row("Top-K: greatest shortfall of the true top 10", 100 * Math.max(...shortfalls)),
    ...[0.5, 0.99, 0.999].map(quantileRow),
  ];
}

export const run = async () => [...(await speeds()), ...errors()];

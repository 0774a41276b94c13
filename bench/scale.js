// How the cost of an operation changes with size, and the longest that one call takes on the way to 10M.
import { Tally } from "../dist/index.js";
import { ids, idsAt, randomIntegers } from "./data.js";
import { time } from "./timing.js";

const SIZES = [100_000, 1_000_000, 10_000_000];
const PROBES = 100_000;

const structures = [
  {
    name: "set",
    add: (db, id) => db.sadd("k", id),
    probes: { SISMEMBER: (db, id) => db.sismember("k", id) },
  },
  {
    name: "sorted set",
    add: (db, id, score) => db.zadd("k", score, id),
    probes: { ZRANK: (db, id) => db.zrank("k", id), ZINCRBY: (db, id) => db.zincrby("k", 1, id) },
  },
  { name: "keyspace", add: (db, id) => db.incr(id), probes: { INCR: (db, id) => db.incr(id) } },
];

function grow(db, add, from, to) {
  let longest = 0;
  for (let start = from; start < to; start += PROBES) {
    const members = ids(PROBES, start);
    const scores = randomIntegers(PROBES, 1e9, start);
    for (let at = 0; at < PROBES; at++) {
      const before = performance.now();
      add(db, members[at], scores[at]);
      longest = Math.max(longest, performance.now() - before);
    }
  }
  return longest;
}

export function run() {
  return structures.flatMap(({ name, add, probes }) => {
    const db = new Tally();
    const rows = [];
    let longest = 0;
    for (const [step, size] of SIZES.entries()) {
      longest = Math.max(longest, grow(db, add, SIZES[step - 1] ?? 0, size));
      const members = idsAt(randomIntegers(PROBES, size, 1));
      for (const [command, probe] of Object.entries(probes)) {
        const { milliseconds } = time(() => members.reduce((sum, id) => sum + probe(db, id), 0));
        rows.push({
          work: `${command} among ${size.toLocaleString("en")}`,
          unit: "µs",
          ours: (1000 * milliseconds) / PROBES,
        });
      }
    }
    db.close();
    rows.sort((a, b) => a.work.split(" ")[0].localeCompare(b.work.split(" ")[0]));
    return [...rows, { work: `longest call while a ${name} grows to 10M`, unit: "ms", ours: longest }];
  });
}

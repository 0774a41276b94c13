// Hit rates on a Zipf trace, with each side's maxmemory set to hold the same number of keys.
import { Tally } from "../dist/index.js";
import { Dice } from "../test/support/random/dice.js";
import { startServer } from "../test/support/real-server.js";
import { idOf, inBatches, numbered } from "./data.js";
import { connect, infoField } from "./redis.js";

const KEYS = 200_000;
const REQUESTS = 1_500_000;
const REDIS_ALLOWANCE = 4 * 2 ** 20;
const VALUE = "v".repeat(100);
/** Redis's LRU clock ticks once a second, so a trace that rushed by would be unfair to it. */
const PIPELINE = 10;

function zipfTrace() {
  const cumulative = [];
  for (let rank = 1, total = 0; rank <= KEYS; rank++) {
    total += 1 / rank;
    cumulative.push(total);
  }
  const dice = new Dice(1);
  return numbered(REQUESTS, () => {
    const wanted = dice.fraction() * cumulative.at(-1);
    let low = 0;
    for (let high = KEYS - 1; low < high; ) {
      const middle = (low + high) >> 1;
      if (cumulative[middle] < wanted) low = middle + 1;
      else high = middle;
    }
    return idOf(low);
  });
}

/** Over the second half of the trace. SET NX GET reads a key, and fills it on a miss. */
const hitRate = (replies) => (100 * replies.slice(REQUESTS / 2).filter(Boolean).length) / (REQUESTS / 2);

async function inRedis(trace, policy) {
  const server = await startServer({ args: ["--maxmemory-policy", policy] });
  const client = connect(server);
  await client.config("SET", "maxmemory", (await infoField(client, "used_memory")) + REDIS_ALLOWANCE);
  const replies = [];
  for (const keys of inBatches(trace, PIPELINE)) {
    replies.push(...(await Promise.all(keys.map((key) => client.set(key, VALUE, "NX", "GET")))));
  }
  const resident = await client.dbsize();
  client.disconnect();
  await server.stop();
  return { rate: hitRate(replies), resident };
}

function inTally(trace, maxmemoryPolicy, resident) {
  const db = new Tally({ maxmemoryPolicy });
  let isLimited = false;
  const replies = trace.map((key) => {
    if (!isLimited && db.dbsize() === resident) {
      db.config("SET", "maxmemory", /used_memory:(\d+)/.exec(db.info("memory"))[1]);
      isLimited = true;
    }
    return db.set(key, VALUE, "NX", "GET");
  });
  return { rate: hitRate(replies), resident: db.dbsize() };
}

export async function run({ redis }) {
  const trace = zipfTrace();
  const rows = [];
  for (const policy of ["allkeys-lru", "allkeys-lfu"]) {
    const theirs = redis && (await inRedis(trace, policy));
    const ours = inTally(trace, policy, theirs?.resident ?? KEYS / 10);
    rows.push({ work: `${policy}, hit rate`, unit: "%", ours: ours.rate, theirs: theirs?.rate });
    rows.push({
      work: `${policy}, resident keys`,
      unit: "keys",
      ours: ours.resident,
      theirs: theirs?.resident,
    });
  }
  return rows;
}

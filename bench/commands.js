// Each work on tallykv, on Redis, on an npm package and on ioredis-mock, all in this one process.
import RedisMock from "ioredis-mock";
import { LRUCache } from "lru-cache";
import { ids } from "./data.js";
import { roundsInProcess, timeInProcess } from "./in-process.js";
import { peers } from "./peers.js";
import { connect, roundsInRedis, runAll, timeAwaited, timeThroughIoredis } from "./redis.js";
import { alternate, checkSame, compared, time } from "./timing.js";
import { CACHE_SECONDS, CACHED_VALUE, works } from "./works.js";

const SIZE = 1_000_000;
/** ioredis-mock copies a collection on every write, and lacks HyperLogLog and most of bitmaps. */
const MOCK_SIZE = 2000;
const MOCKED = /^(INCR over 100|HINCRBY|SADD, growing|Z)/;

function timePeer(peer, work) {
  let round = peer.prepare(work);
  const before = () => {
    if (!peer.isReadOnly) round = peer.prepare(work);
  };
  const { milliseconds, result } = time(() => round(), { before, rounds: 3 });
  return { microseconds: (1000 * milliseconds) / work.calls, sum: result };
}

async function timeMock(work) {
  const mock = new RedisMock();
  await runAll(mock, [["flushall"], ...work.setup, ...work.reset]);
  return timeAwaited(mock, work);
}

/** The same steps on lru-cache, with room for every key, as tallykv has. */
function roundsInLruCache({ keys, calls, inLruCache }) {
  const cache = new LRUCache({ max: 2 * keys.length, ttl: CACHE_SECONDS * 1000 });
  for (const key of keys) cache.set(key, CACHED_VALUE);
  function round() {
    const start = performance.now();
    let sum = 0;
    for (let at = 0; at < calls; at++) sum += inLruCache(cache, at);
    return { microseconds: (1000 * (performance.now() - start)) / calls, sum };
  }
  round();
  return round;
}

async function addPeers(row, work, make, client, sum) {
  const name = row.work;
  if (client) Object.assign(row, await timeThroughIoredis(client, work));
  const peer = peers[name];
  if (!peer) return;
  // A few steps are enough where a package takes milliseconds for each.
  const calls = Math.min(work.calls, peer.mostCalls ?? Infinity);
  const theirs = timePeer(peer, { ...work, calls });
  const expected = calls === work.calls ? sum : timeInProcess({ ...work, calls }).sum;
  if (peer.isChecked !== false) checkSame(`${name} in ${peer.name}`, expected, theirs.sum);
  Object.assign(row, { peerName: peer.name, peer: theirs.microseconds });
  if (MOCKED.test(name)) row.mock = await timeMock(make(MOCK_SIZE));
}

export async function run({ redis, isWanted, withPeers }) {
  const client = redis && connect(redis);
  // A program has a heap of its own, which makes every allocation dearer.
  globalThis.liveIds = ids(SIZE);
  const rows = [];
  for (const { name, make } of works.filter(({ name }) => isWanted(name))) {
    const work = make(SIZE);
    const others = [];
    if (client) others.push({ against: "Redis", round: await roundsInRedis(redis, client, work) });
    if (work.inLruCache) others.push({ against: "lru-cache", round: roundsInLruCache(work) });
    globalThis.gc();
    const sides = await alternate([roundsInProcess(work), ...others.map(({ round }) => round)]);
    const [ours, ...theirs] = sides.map((rounds) => rounds.map(({ microseconds }) => microseconds));
    for (const [{ sum }] of sides) checkSame(name, sides[0][0].sum, sum);
    const own = (others.length > 0 ? others : [{}]).map(({ against }, at) => ({
      work: name,
      unit: "µs",
      against,
      ...compared("µs", ours, theirs[at]),
    }));
    if (withPeers) await addPeers(own[0], work, make, client, sides[0][0].sum);
    rows.push(...own);
  }
  await client?.flushall();
  client?.disconnect();
  delete globalThis.liveIds;
  return rows;
}

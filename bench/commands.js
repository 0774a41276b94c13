// Each work on tallykv, on Redis, on an npm package and on ioredis-mock, all in this one process.
import RedisMock from "ioredis-mock";
import { timeInProcess } from "./in-process.js";
import { peers } from "./peers.js";
import { connect, runAll, timeAwaited, timeInRedis } from "./redis.js";
import { checkSame, time } from "./timing.js";
import { works } from "./works.js";

const SIZE = 1_000_000;
/** ioredis-mock copies a collection on every write, and lacks HyperLogLog and most of bitmaps. */
const MOCK_SIZE = 2000;
const MOCKED = /^(INCR|HINCRBY|SADD, growing|Z)/;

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

export async function run({ redis, isWanted, withPeers }) {
  const client = redis && connect(redis);
  const rows = [];
  for (const { name, target, make } of works.filter(({ name }) => isWanted(name))) {
    const work = make(SIZE);
    globalThis.gc();
    const ours = timeInProcess(work);
    const row = { work: name, unit: "µs", target, ours: ours.microseconds };
    rows.push(row);
    if (client) {
      const { own, pipelined, awaited, sum } = await timeInRedis(client, work);
      checkSame(`${name} in Redis`, ours.sum, sum);
      Object.assign(row, { theirs: own, pipelined, awaited });
    }
    if (!withPeers) continue;
    const peer = peers[name];
    // A few steps are enough where a package takes milliseconds for each.
    const calls = Math.min(work.calls, peer.mostCalls ?? Infinity);
    const { microseconds, sum } = timePeer(peer, { ...work, calls });
    const expected = calls === work.calls ? ours.sum : timeInProcess({ ...work, calls }).sum;
    if (peer.isChecked !== false) checkSame(`${name} in ${peer.name}`, expected, sum);
    Object.assign(row, { peerName: peer.name, peer: microseconds });
    if (MOCKED.test(name)) row.mock = await timeMock(make(MOCK_SIZE));
  }
  client?.disconnect();
  return rows;
}

// The commands that are timed. tallykv and ioredis name their methods alike, so one `step` serves both.
//
// A work's `make(size)` gives:
//   setup      commands that run once
//   reset      commands that run before each round
//   calls      steps in a round
//   step       one step, whose reply goes into a sum that is checked against Redis's
//   inRedis    the step, where Redis needs other commands, and `sumInRedis` to add up their replies
//   inLruCache the step on lru-cache, for a cache's work
import { Tally } from "../dist/index.js";
import { distinctIntegers, ids, idsAt, inBatches, numbered, randomBytes, randomIntegers } from "./data.js";

const BATCH = 1000;
const CLEAR = [["del", "k"]];
const sum = (values) => values.reduce((total, value) => total + Number(value), 0);
const filling = (name, key, items) => inBatches(items, BATCH).map((batch) => [name, key, ...batch.flat()]);
const randomIds = (count, among) => idsAt(randomIntegers(count, among, 1));

/** One call an item, starting from an empty store. */
const oneByOne = (items, step) => ({
  items,
  reset: [["flushall"]],
  calls: items.length,
  step: (db, at) => step(db, items[at]),
});

function leaderboard(size, scoreLimit) {
  const members = ids(size);
  const scores = randomIntegers(size, scoreLimit, 2);
  return {
    members,
    scores,
    setup: filling(
      "zadd",
      "k",
      members.map((member, at) => [scores[at], member]),
    ),
  };
}

function bitmaps(size, calls, step) {
  const bytes = [3, 4].map((seed) => randomBytes((100 * size) / 8, seed));
  return {
    bytes,
    setup: [
      ["set", "a", bytes[0]],
      ["set", "b", bytes[1]],
    ],
    calls,
    step,
  };
}

function twoSets(sets, calls) {
  const setup = [...filling("sadd", "a", sets[0]), ...filling("sadd", "b", sets[1])];
  return { sets, setup, calls, step: (db) => db.sintercard(2, "a", "b") };
}

function andThenCount(db) {
  db.bitop("AND", "k", "a", "b");
  return db.bitcount("k");
}

const sumOfSeconds = (replies) => sum(replies.filter((_, at) => at % 2 === 1));

const DAYS = numbered(30, (day) => `visitors:2026-01-${String(day + 1).padStart(2, "0")}`);
export const CACHE_SECONDS = 3600;
export const CACHED_VALUE = '{"id":1234567,"plan":"standard"}';

/** A fixed window, as rate limiters on npm keep it: the count so far, and the time until it starts again. */
const RATE_LIMITER = `
  local key, points, window = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2])
  local used = redis.call("INCRBY", key, points)
  local left = redis.call("PTTL", key)
  if left < 0 then
    redis.call("PEXPIRE", key, window)
    left = window
  end
  return { used, left }`;

function rateLimiter(size) {
  const digest = new Tally().script("LOAD", RATE_LIMITER);
  const consume = (db, user) => db.evalsha(digest, 1, user, 1, 3_600_000);
  const users = randomIds(size / 4, size / 100);
  return {
    ...oneByOne(users, (db, user) => consume(db, user)[0]),
    setup: [["script", "load", RATE_LIMITER]],
    inRedis: (db, at) => consume(db, users[at]),
    sumInRedis: (replies) => sum(replies.map(([used]) => used)),
  };
}

/** Redis would otherwise fetch a pipeline's keys before it starts its clock. */
function cache(size) {
  const keys = ids(size / 10);
  return {
    keys,
    items: randomIds(size, keys.length),
    options: { maxmemory: 2 ** 28, maxmemoryPolicy: "allkeys-lru" },
    prefetches: false,
    setup: keys.map((key) => ["set", key, CACHED_VALUE, "EX", CACHE_SECONDS]),
    calls: size,
    sumInRedis: (replies) => sum(replies.map(({ length }) => length)),
  };
}

export const works = [
  {
    name: "INCR over 30 keys in turn",
    make: (size) => ({ reset: [["flushall"]], calls: size, step: (db, at) => db.incr(DAYS[at % 30]) }),
  },
  {
    name: "INCR over 100,000 keys",
    make: (size) => oneByOne(randomIds(size, size / 10), (db, id) => db.incr(id)),
  },
  {
    name: "HINCRBY",
    make: (size) => oneByOne(randomIds(size, size / 10), (db, id) => db.hincrby("k", id, 1)),
  },
  {
    name: "SETBIT",
    make: (size) => oneByOne(randomIntegers(size, 10 * size, 1), (db, offset) => db.setbit("k", offset, 1)),
  },
  {
    name: "PFADD over 30 keys in turn",
    make(size) {
      const items = ids(size);
      return {
        items,
        reset: [["flushall"]],
        calls: size,
        step: (db, at) => db.pfadd(DAYS[at % 30], items[at]),
      };
    },
  },
  {
    name: "SET EX over 100,000 keys",
    make(size) {
      const { items, ...work } = cache(size);
      return {
        ...work,
        step: (db, at) => db.set(items[at], CACHED_VALUE, "EX", CACHE_SECONDS).length,
        inLruCache: (lru, at) => lru.set(items[at], CACHED_VALUE) && "OK".length,
      };
    },
  },
  {
    name: "GET over 100,000 keys",
    make(size) {
      const { items, ...work } = cache(size);
      return {
        ...work,
        step: (db, at) => db.get(items[at]).length,
        inLruCache: (lru, at) => lru.get(items[at]).length,
      };
    },
  },
  {
    name: "SADD, growing to 1M",
    make: (size) => oneByOne(ids(size), (db, id) => db.sadd("k", id)),
  },
  {
    name: "PFADD, batch of 1,000",
    make: (size) => oneByOne(inBatches(ids(size), BATCH), (db, batch) => db.pfadd("k", batch)),
  },
  {
    name: "SADD, batch of 1,000",
    make: (size) => oneByOne(inBatches(ids(size), BATCH), (db, batch) => db.sadd("k", batch)),
  },
  {
    name: "setbits, batch of 1,000",
    make(size) {
      const batches = inBatches(randomIntegers(size, 10 * size, 1), BATCH);
      return {
        ...oneByOne(batches, (db, batch) => db.setbits("k", batch)),
        inRedis: (db, at) => batches[at].map((offset) => db.setbit("k", offset, 1)).at(-1),
        sumInRedis: (replies) => replies.length - sum(replies),
      };
    },
  },
  {
    name: "ZADD, growing to 1M",
    make(size) {
      const { members, scores } = leaderboard(size, size);
      return {
        members,
        scores,
        reset: CLEAR,
        calls: size,
        step: (db, at) => db.zadd("k", scores[at], members[at]),
      };
    },
  },
  {
    name: "ZINCRBY at 1M, many ties",
    make(size) {
      const { members, scores, setup } = leaderboard(size, 100);
      const items = randomIds(size / 5, size);
      return {
        members,
        scores,
        items,
        reset: [...CLEAR, ...setup],
        calls: items.length,
        step: (db, at) => db.zincrby("k", 1, items[at]),
      };
    },
  },
  {
    name: "ZRANK at 1M",
    make(size) {
      const items = randomIds(size / 5, size);
      return {
        ...leaderboard(size, size),
        items,
        calls: items.length,
        step: (db, at) => db.zrank("k", items[at]),
      };
    },
  },
  {
    name: "ZCOUNT at 1M",
    make(size) {
      const items = randomIntegers(size / 5, size, 5);
      const step = (db, at) => db.zcount("k", items[at], items[at] + size / 10);
      return { ...leaderboard(size, size), items, calls: items.length, step };
    },
  },
  {
    name: "XADD of three fields",
    make(size) {
      const users = ids(size / 4);
      const add = (db, user) => db.xadd("k", "*", "user", user, "event", "view", "page", "/home");
      return {
        ...oneByOne(users, (db, user) => (add(db, user) ? 1 : 0)),
        inRedis: (db, at) => add(db, users[at]),
        sumInRedis: (replies) => replies.length,
      };
    },
  },
  {
    name: "XRANGE of 10 entries at 250K",
    make(size) {
      const idAt = (at) => `${1_700_000_000_000 + 3 * at}-0`;
      const starts = Array.from(randomIntegers(size / 20, size / 4 - 10, 8), idAt);
      const read = (db, at) => db.xrange("k", starts[at], "+", "COUNT", 10);
      return {
        setup: ids(size / 4).map((id, at) => [
          "xadd",
          "k",
          idAt(at),
          "user",
          id,
          "event",
          "view",
          "page",
          "/home",
        ]),
        calls: starts.length,
        step: (db, at) => read(db, at).length,
        inRedis: read,
        sumInRedis: (replies) => sum(replies.map((reply) => reply.length)),
      };
    },
  },
  {
    name: "ZREVRANGE 0 9 WITHSCORES at 1M",
    make: (size) => ({
      ...leaderboard(size, size),
      calls: size / 10,
      step: (db) => db.zrevrange("k", 0, 9, "WITHSCORES")[9][1],
      inRedis: (db) => db.zrevrange("k", 0, 9, "WITHSCORES"),
      sumInRedis: (replies) => sum(replies.map((reply) => reply[19])),
    }),
  },
  { name: "EVALSHA of a rate limiter, over 10k keys", make: rateLimiter },
  {
    name: "PFCOUNT over 30 full sketches",
    make(size) {
      const keys = numbered(30, (day) => `day${day}`);
      const days = keys.map((_, day) => ids(size / 10, (day * size) / 20));
      return {
        days,
        setup: keys.flatMap((key, day) => filling("pfadd", key, days[day])),
        calls: 2000,
        step: (db) => db.pfcount(keys),
      };
    },
  },
  {
    name: "BITCOUNT of 100M bits, after a write",
    make: (size) => ({
      ...bitmaps(size, 1000, (db, at) => {
        db.setbit("a", at * 97, 1);
        return db.bitcount("a");
      }),
      reset: numbered(1000, (at) => ["setbit", "a", at * 97, 0]),
      sumInRedis: sumOfSeconds,
    }),
  },
  {
    name: "popcount kernel over 100M bits",
    // No command counts afresh, so this one step goes beneath the API.
    make: (size) => ({
      ...bitmaps(size, 200, (_, __, recount) => recount("a")),
      inRedis: (db) => db.bitcount("a"),
    }),
  },
  {
    name: "BITOP AND then BITCOUNT, 2 × 100M bits",
    make: (size) => ({ ...bitmaps(size, 40, andThenCount), sumInRedis: sumOfSeconds }),
  },
  {
    name: "bitopcount AND, 2 × 100M bits",
    make: (size) => ({
      ...bitmaps(size, 40, (db) => db.bitopcount("AND", "a", "b")),
      inRedis: andThenCount,
      sumInRedis: sumOfSeconds,
    }),
  },
  {
    name: "SINTERCARD, 2 × 1M strings",
    make: (size) => twoSets([ids(size), ids(size, size / 2)], 3),
  },
  {
    name: "SINTERCARD, 2 × 1M integers",
    make: (size) =>
      twoSets(
        [6, 7].map((seed) => distinctIntegers(size, 10 * size, seed)),
        10,
      ),
  },
].map((work) => ({
  ...work,
  make: (size) => ({ setup: [], reset: [], sumInRedis: sum, ...work.make(size) }),
}));

// What a user of Upstash's clients does, in any runtime. It gives what it saw.
import { Ratelimit } from "@upstash/ratelimit";

const failureOf = (promise) =>
  promise.then(
    () => "no error",
    ({ message }) => message,
  );

async function useCommands(redis) {
  const user = { name: "Zoë 🍵", tags: ["a"] };
  const written = await Promise.all([
    redis.set("user", user, { ex: 1000 }),
    redis.mset({ word: "OK", flag: true }),
    redis.hset("hash", { visits: 1, city: "Köln" }),
    redis.zadd("board", { score: 1.5, member: "ann" }, { score: 2, member: "bo" }),
    redis.rpush("list", "OK", 2),
    redis.pfadd("sketch", "a", "b"),
  ]);
  const script = redis.createScript("return {KEYS[1], redis.call('incrby', KEYS[1], ARGV[1]), {ok = 'OK'}}");
  return {
    written,
    values: await redis.mget("user", "word", "flag", "missing"),
    hash: await redis.hgetall("hash"),
    board: await redis.zrange("board", 0, -1, { rev: true, withScores: true }),
    list: await redis.lrange("list", 0, -1),
    scan: (await redis.scan(0, { match: "bo*", count: 100 }))[1],
    scanWithType: (await redis.scan(0, { match: "bo*", count: 100, withType: true }))[1],
    pipeline: await redis.pipeline().incr("n").type("n").ping().pfcount("sketch").exec(),
    transaction: await redis.multi().incr("n").hincrbyfloat("hash", "visits", 0.5).getdel("n").exec(),
    script: await script.exec(["n"], ["5"]),
    errors: [await failureOf(redis.incr("hash")), await failureOf(redis.exec(["CONFIG", "GET", "*"]))],
  };
}

/** No window may end during the test, and these began in 1970. */
const WINDOW = "100000 d";

async function useLimiters(redis) {
  const limiters = {
    fixedWindow: Ratelimit.fixedWindow(3, WINDOW),
    slidingWindow: Ratelimit.slidingWindow(3, WINDOW),
    tokenBucket: Ratelimit.tokenBucket(1, WINDOW, 3),
  };
  const seen = {};
  for (const [prefix, limiter] of Object.entries(limiters)) {
    // With a cache or a timeout, the library could answer without the server.
    const options = { ephemeralCache: false, timeout: 0, analytics: true, enableTelemetry: false };
    const ratelimit = new Ratelimit({ redis, limiter, prefix, ...options });
    const answers = await Promise.all(Array.from({ length: 5 }, () => ratelimit.limit("ann")));
    await Promise.all(answers.map(({ pending }) => pending));
    const left = async (user) => (await ratelimit.getRemaining(user)).remaining;
    const remaining = [await left("ann"), await left("bo")];
    await ratelimit.resetUsedTokens("ann");
    const counts = await Promise.all(
      (await redis.keys(`${prefix}:events:*`)).map((key) => redis.zrange(key, 0, -1, { withScores: true })),
    );
    seen[prefix] = {
      allowed: answers.filter(({ success }) => success).length,
      remaining: [...remaining, await left("ann")],
      recorded: counts.flat().reduce((sum, each) => sum + (typeof each === "number" ? each : 0), 0),
    };
  }
  return seen;
}

/** A reply of this size comes as a stream. */
const LONG_VALUE = "é🍵".repeat(50_000);

async function longValueFrom(redis) {
  await redis.set("long", LONG_VALUE);
  return redis.get("long");
}

/** `Redis` is the client's class for the runtime. */
export async function useUpstash(Redis, url, token) {
  const connect = (options) => new Redis({ url, token, enableTelemetry: false, retry: false, ...options });
  const commands = [];
  for (const responseEncoding of ["base64", false]) {
    for (const enableAutoPipelining of [true, false]) {
      const redis = connect({ responseEncoding, enableAutoPipelining });
      await redis.flushall();
      commands.push(await useCommands(redis));
    }
  }
  return {
    commands,
    limiters: await useLimiters(connect()),
    longValue: (await longValueFrom(connect())) === LONG_VALUE,
    stranger: await failureOf(connect({ token: "wrong" }).get("user")),
    tooLarge: (await failureOf(connect().set("large", "x".repeat(11 * 2 ** 20)))).slice(0, 50),
  };
}

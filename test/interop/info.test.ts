import { expect, onTestFinished, test } from "vitest";
import { Tally } from "../../src/index.js";
import { startServer } from "../support/real-server.js";
import { connectRaw } from "../support/resp-client.js";

const WRITES = `
  set a 1, mset a 1 b 2 c 3, del a b zz, sadd s a b c, sadd s a b d, srem s a b, spop s 2, hset h a 1 b 2,
  hset h a 1 b 2, hdel h a b, rpush l a b c d e f a a, lpop l 2, lrem l 0 a, ltrim l 0 1, ltrim l 0 -1,
  lmove l l2 left left, lmove l l2 left left, zadd z 1 a 2 b 3 c 4 d 5 e 6 f 7 g, zadd z 1 a 5 b,
  zrem z a b, zpopmin z 2, zunionstore z2 1 z, zremrangebyrank z 0 1, pfadd p a b c, pfadd p d e, pfcount p,
  rename p q, move q 1, expire c 100, setex k 100 v, xadd x 1 a b, xadd x 2 a b, xadd x 3 a b, xadd x 4 a b,
  xgroup create x g 0, xdel x 1 2, xtrim x maxlen 0, geoadd g 1 1 a 2 2 b,
  geosearchstore g2 g fromlonlat 1 1 byradius 999 km, setbit b 1 1, setbit b 1 1,
  bitfield b set u8 0 1 set u8 8 2, rpush n 3 2 1, sort n store o, hset h a 1 b 2,
  hexpire h 100 fields 2 a b, hsetex h ex 100 fields 2 a 1 b 2, hgetdel h fields 2 a b, sadd s a,
  sunionstore s2 s, smove s s3 a, swapdb 0 1, flushdb, flushall`
  .split(",")
  .map((line) => line.trim().split(" "));

const changesIn = (info) => Number(/rdb_changes_since_last_save:(\d+)/.exec(info)[1]);

test("rdb_changes_since_last_save rises as Redis's does", async () => {
  const server = await startServer();
  onTestFinished(() => server.stop());
  const redis = await connectRaw(server.port);
  onTestFinished(() => redis.close());
  const db = new Tally();
  for (const write of WRITES) {
    db.call(...write);
    await redis.call(...write);
    expect(changesIn(db.info()), write.join(" ")).toBe(changesIn(await redis.call("INFO")));
  }
});

// Compiled by types.test.ts, never run.
import type { Tally } from "../../src/index.js";

interface Profile {
  name: string;
  visits: number;
}
declare const db: Tally;
declare const profile: Profile;
declare const ids: readonly string[];

db.sadd("k", "a", 1, 2n, new Uint8Array(1));
db.sadd("k", ...ids);
db.sadd("k", ids);
db.pfadd("k", new Float64Array(1));
db.del(ids);
db.blpop(ids, 0);
db.lmpop(ids.length, ids, "LEFT", "COUNT", 2);
db.sintercard(ids.length, ids, "LIMIT", 5);
db.msetex(1, { a: 1 }, "EX", 5);
db.session().watch(ids);
db.hset("k", profile);
db.hset("k", ["name", "ann"]);
db.hmset("k", new Map([["visits", 1]]));
db.mset({ a: 1, b: "2" });
db.msetnx(profile);
db.hsetex("k", "EX", 5, "FNX", "FIELDS", 1, "name", "ann");
db.call("HSET", "k", { name: "ann" });

// @ts-expect-error An array stands only for the whole repeated part.
db.hset("k", "name", ids);
// @ts-expect-error The same, after a member.
db.sadd("k", "a", ids);
// @ts-expect-error The operations of BITFIELD are options, which no array may bring.
db.bitfield("k", ["GET", "u8", 0]);
// @ts-expect-error SET has no repeated part.
db.set("k", ids);
// @ts-expect-error A field's value cannot be an object.
db.hset("k", { profile });
// @ts-expect-error Only the commands that take pairs take an object.
db.sadd("k", { a: 1 });
// @ts-expect-error A field needs a value.
db.hset("k", "name", undefined);
// @ts-expect-error Null is not an argument.
db.get(null);
// @ts-expect-error The value is missing.
db.set("k");
// @ts-expect-error EX needs a time.
db.set("k", "v", "EX");
// @ts-expect-error The word is WITHSCORES.
db.zrange("k", 0, -1, "WITHSCORE");
// @ts-expect-error LIMIT needs a count.
db.zrange("k", 0, 5, "BYSCORE", "LIMIT", 0);
// @ts-expect-error There is no such operator.
db.bitop("NAND", "to", "a", "b");
// @ts-expect-error FIELDS is missing.
db.httl("k", 1, "name");
// @ts-expect-error SORT_RO cannot store.
db.sort_ro("k", "STORE", "to");
// @ts-expect-error Only a session can select.
db.select(1);

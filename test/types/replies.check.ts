// Compiled by types.test.ts, never run.
import { expectTypeOf } from "vitest";
import { type Reply, type ReplyError, Tally } from "../../src/index.js";

const db = new Tally();
const { bytes } = db;
declare const text: string;
type Scored = [string, number][];
type Counter = number | bigint;

expectTypeOf(db.get("k")).toEqualTypeOf<string | null>();
expectTypeOf(db.set("k", 1n)).toEqualTypeOf<"OK">();
expectTypeOf(db.set("k", "v", "ex", text)).toEqualTypeOf<"OK">();
expectTypeOf(db.set("k", "v", "NX", "PX", 5)).toEqualTypeOf<"OK" | null>();
expectTypeOf(db.set("k", "v", "PX", 5, "ifeq", "old")).toEqualTypeOf<"OK" | null>();
expectTypeOf(db.set("k", "v", "GET")).toEqualTypeOf<string | null>();
expectTypeOf(db.set("k", "v", "XX", "get", "EX", 5)).toEqualTypeOf<string | null>();
expectTypeOf(db.incr("k")).toEqualTypeOf<Counter>();
expectTypeOf(db.incrbyfloat("k", 0.1)).toEqualTypeOf<string>();
expectTypeOf(db.increx("k", "BYINT", 2, "SATURATE", "LBOUND", 0, "UBOUND", 9, "EX", 5, "ENX")).toEqualTypeOf<
  [Counter, Counter]
>();
expectTypeOf(db.increx("k", "UBOUND", 9, "byfloat", 0.5)).toEqualTypeOf<[number, number]>();
expectTypeOf(db.lcs("a", "b")).toEqualTypeOf<string>();
expectTypeOf(db.lcs("a", "b", "LEN")).toEqualTypeOf<number>();
expectTypeOf(db.lcs("a", "b", "MINMATCHLEN", 2, "IDX").len).toEqualTypeOf<number>();
expectTypeOf(db.bitfield("k", "GET", "u8", 0)).toEqualTypeOf<(Counter | null)[]>();
expectTypeOf(db.setbits("k", new Uint32Array(2))).toEqualTypeOf<number>();

expectTypeOf(db.geopos("k", "a")).toEqualTypeOf<([number, number] | null)[]>();
expectTypeOf(db.geosearch("k", "FROMLONLAT", 1, 2, "BYRADIUS", 5, "km", "COUNT", 3, "ASC")).toEqualTypeOf<
  string[]
>();
expectTypeOf(
  db.geosearch("k", "FROMMEMBER", "a", "BYBOX", 1, 2, "mi", "ASC", "WITHDIST")[0][0],
).toEqualTypeOf<string>();
expectTypeOf(db.georadius("k", 1, 2, 5, "m", "STORE", "near")).toEqualTypeOf<number>();

expectTypeOf(db.spop("k")).toEqualTypeOf<string | null>();
expectTypeOf(db.spop("k", 2)).toEqualTypeOf<string[]>();
expectTypeOf(db.zadd("k", 1, "a", "+inf", "b")).toEqualTypeOf<number>();
expectTypeOf(db.zadd("k", "NX", "CH", [1, "a"])).toEqualTypeOf<number>();
expectTypeOf(db.zadd("k", "INCR", 1, "a")).toEqualTypeOf<number | null>();
expectTypeOf(db.zadd("k", "xx", "incr", "gt", "1", "a")).toEqualTypeOf<number | null>();
expectTypeOf(db.zadd("k", 1, "INCR", 2, "b")).toEqualTypeOf<number>();
expectTypeOf(db.zrange("k", 0, -1)).toEqualTypeOf<string[]>();
expectTypeOf(db.zrange("k", "(5", 1, "BYSCORE", "WITHSCORES", "REV", "LIMIT", 0, 1)).toEqualTypeOf<Scored>();
expectTypeOf(db.zrangebyscore("k", "-inf", 5, "LIMIT", 0, 1)).toEqualTypeOf<string[]>();
expectTypeOf(db.zrangebyscore("k", "-inf", 5, "withscores", "LIMIT", 0, 1)).toEqualTypeOf<Scored>();
expectTypeOf(db.zrevrange("k", 0, 9, "WITHSCORES")).toEqualTypeOf<Scored>();
expectTypeOf(db.zunion(2, "a", text)).toEqualTypeOf<string[]>();
expectTypeOf(db.zunion(2, "a", "b", "WEIGHTS", 1, 2, "WITHSCORES")).toEqualTypeOf<Scored>();
expectTypeOf(db.zinter(2, "a", "b", "WITHSCORES", "AGGREGATE", "MAX")).toEqualTypeOf<Scored>();
expectTypeOf(db.zunion(2, ["a", "b"], "WEIGHTS", 1, 2, "WITHSCORES")).toEqualTypeOf<Scored>();
expectTypeOf(db.zdiff(2, ["a", "b"])).toEqualTypeOf<string[]>();
expectTypeOf(db.zpopmin("k")).toEqualTypeOf<[string, number] | []>();
expectTypeOf(db.zpopmin("k", 2)).toEqualTypeOf<Scored>();
expectTypeOf(db.zmpop(2, "a", "b", "MIN", "COUNT", 2)).toEqualTypeOf<[string, Scored] | null>();
expectTypeOf(db.zrank("k", "a", "WITHSCORE")).toEqualTypeOf<[number, number] | null>();

expectTypeOf(db.hgetall("k")).toEqualTypeOf<Record<string, string>>();
expectTypeOf(db.hrandfield("k", 2, "WITHVALUES")).toEqualTypeOf<[string, string][]>();
expectTypeOf(db.hexpire("k", 5, "NX", "FIELDS", 2, ["a", "b"])).toEqualTypeOf<number[]>();
expectTypeOf(db.lpop("k", 2)).toEqualTypeOf<string[] | null>();
expectTypeOf(db.lpos("k", "a", "RANK", -1)).toEqualTypeOf<number | null>();
expectTypeOf(db.lpos("k", "a", "RANK", -1, "COUNT", 0)).toEqualTypeOf<number[]>();
expectTypeOf(db.blpop("a", "b", 0)).toEqualTypeOf<[string, string] | null>();
expectTypeOf(db.scan(text, "COUNT", 5, "MATCH", "a*")).toEqualTypeOf<[string, string[]]>();
expectTypeOf(db.sort("k", "LIMIT", 0, 5, "ALPHA")).toEqualTypeOf<string[]>();
expectTypeOf(db.sort("k", "BY", "w*", "GET", "#", "GET", "v*")).toEqualTypeOf<(string | null)[]>();
expectTypeOf(db.sort("k", "GET", "#", "STORE", "to", "DESC")).toEqualTypeOf<number>();
expectTypeOf(db.dump("k")).toEqualTypeOf<Uint8Array | null>();
expectTypeOf(db.object("encoding", "k")).toEqualTypeOf<string | null>();
expectTypeOf(db.object("IDLETIME", "k")).toEqualTypeOf<number | null>();
expectTypeOf(db.config("GET", "max*")).toEqualTypeOf<Record<string, string>>();
expectTypeOf(db.call("SADD", "k", [1, 2])).toEqualTypeOf<Reply>();

expectTypeOf(bytes.get("k")).toEqualTypeOf<Uint8Array | null>();
expectTypeOf(bytes.hgetall("k")).toEqualTypeOf<[Uint8Array, Uint8Array][]>();
expectTypeOf(bytes.zrange("k", 0, -1, "WITHSCORES")).toEqualTypeOf<[Uint8Array, number][]>();
expectTypeOf(bytes.call("GET", "k")).toEqualTypeOf<Reply<Uint8Array>>();

expectTypeOf(db.bf.add("k", "a")).toEqualTypeOf<boolean>();
expectTypeOf(db.cms.query("k", ["a", "b"])).toEqualTypeOf<number[]>();
expectTypeOf(bytes.topk.list("k")).toEqualTypeOf<Uint8Array[]>();
expectTypeOf(db.tdigest.quantile("k", new Float64Array(2))).toEqualTypeOf<number[]>();
expectTypeOf(db.multi().cf.count("k", "a").get("k").exec()[0]).toEqualTypeOf<number | ReplyError>();

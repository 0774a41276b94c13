// Compiled by types.test.ts, never run.
import { expectTypeOf } from "vitest";
import { type Reply, type ReplyError, Tally } from "../../src/index.js";

const db = new Tally();
type Or<Value> = Value | ReplyError;
type Unseen<Text = string> = Or<Reply<Text>>[];

expectTypeOf(db.multi().incr("a").get("b").call("PING").exec()).toEqualTypeOf<
  [Or<number | bigint>, Or<string | null>, Or<Reply>, ...Unseen]
>();

// The overload that the arguments choose decides the reply.
expectTypeOf(db.multi().zrange("k", 0, 1).zrange("k", 0, 1, "WITHSCORES").exec()).toEqualTypeOf<
  [Or<string[]>, Or<[string, number][]>, ...Unseen]
>();
expectTypeOf(db.multi().xlen("s").geodist("g", "a", "b").exec()).toEqualTypeOf<
  [Or<number>, Or<string | null>, ...Unseen]
>();

expectTypeOf(db.bytes.multi().get("k").exec()).toEqualTypeOf<
  [Or<Uint8Array | null>, ...Unseen<Uint8Array>]
>();
expectTypeOf(db.session().multi().hset("k", { a: 1 }).exec()).toEqualTypeOf<[Or<number>, ...Unseen] | null>();
expectTypeOf(db.session().bytes.multi().llen("k").exec()).toEqualTypeOf<
  [Or<number>, ...Unseen<Uint8Array>] | null
>();

// @ts-expect-error A command that fails gives its error in its place.
export const count: number = db.multi().scard("k").exec()[0];

// A chain that is kept in a variable can still grow, and the replies that it gains may be of any type.
const kept = db.multi();
kept.incr("a");
expectTypeOf(kept.exec()).toEqualTypeOf<Unseen>();

let fromEmpty = db.multi();
for (const key of ["a", "b"]) fromEmpty = fromEmpty.incr(key).hgetall(key).zrange(key, 0, 1, "WITHSCORES");
fromEmpty = fromEmpty.xinfo("STREAM", "s").lcs("a", "b", "IDX").xread("STREAMS", "s", 0);

let begun = db.multi().scard("k");
for (const key of ["a", "b"]) begun = begun.get(key);
expectTypeOf(begun.exec()[0]).toEqualTypeOf<Or<number>>();
expectTypeOf(begun.exec()[1]).toEqualTypeOf<Or<Reply>>();
// @ts-expect-error Its first reply would no longer be a number.
begun = db.multi().get("k");

// Compiled by types.test.ts, never run.
import { expectTypeOf } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { Tally as FullTally } from "../../src/index.js";
import { indexedDbStorage, open, type ReplyError, Tally } from "../../src/lite.js";

const db = new Tally();
expectTypeOf(db.pfadd("k", "ann")).toEqualTypeOf<number>();
expectTypeOf(db.multi().get("k").scard("s").exec()[1]).toEqualTypeOf<number | ReplyError>();
expectTypeOf((await open(indexedDbStorage("app"))).db).toEqualTypeOf<Tally>();
new Analytics({ store: db });

type Missing<Methods> = Extract<keyof Methods, "xadd" | "eval" | "geoadd">;
const session = db.session();
const chain = db.multi().get("k");
expectTypeOf<Missing<FullTally>>().toEqualTypeOf<"xadd" | "eval" | "geoadd">();
expectTypeOf<Missing<Tally>>().toBeNever();
expectTypeOf<Missing<typeof db.bytes>>().toBeNever();
expectTypeOf<Missing<typeof session>>().toBeNever();
expectTypeOf<Missing<typeof session.bytes>>().toBeNever();
expectTypeOf<Missing<typeof chain>>().toBeNever();

// Code that takes either engine names both.
const either = [db, new FullTally()];
expectTypeOf(either).toEqualTypeOf<(Tally | FullTally)[]>();
expectTypeOf(either[0].scard("k")).toEqualTypeOf<number>();
// @ts-expect-error The lite engine cannot stand in for the full one.
export const full: FullTally = db;

import { describe, expect, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { engineOf } from "../../src/client/internals.js";
import { Tally as FullTally } from "../../src/index.js";
import { ONLY_IN_FULL } from "../../src/kernel/absent.js";
import { open, ReplyError, Tally } from "../../src/lite.js";
import { open as openFull } from "../../src/web/index.js";
import { readRecording } from "../support/cases.js";
import { replayCases } from "../support/replay.js";

const POINTER = 'use the full entry, "tallykv"';
const LIBRARY = "#!lua name=shop\nredis.register_function('one', function() return 1 end)";
const namesIn = (db) => engineOf(db).table.commands.map(({ name }) => name);

function mapStorage() {
  const map = new Map();
  const records = {
    get: async (key) => map.get(key),
    put: async (key, value) => map.set(key, structuredClone(value)),
    delete: async (key) => map.delete(key),
  };
  return { partBytes: 1024, transaction: (_mode, work) => work(records) };
}

test.each(["strings", "bitmaps", "hyperloglog", "sets", "sorted-sets", "hashes", "lists"])(
  "it gives Redis's recorded replies for %s",
  (family) => {
    const { checked, failures } = replayCases(Tally, readRecording(family));
    expect(failures).toEqual([]);
    expect(checked).toBeGreaterThan(0);
  },
);

describe("a missing command", () => {
  test("is known by name, whichever it is", () => {
    const lite = namesIn(new Tally());
    const missing = namesIn(new FullTally()).filter((name) => !lite.includes(name));
    expect(missing.sort()).toEqual(ONLY_IN_FULL.toSorted());
  });

  test.each(["xadd", "eval", "geoadd"])("is refused, though the main entry is loaded too: %s", (name) => {
    const db = new Tally();
    const message = `ERR unknown command '${name}': tallykv/lite lacks this command: ${POINTER}`;
    for (const client of [db, db.bytes, db.session(), db.session().bytes, db.multi(), db.bytes.multi()]) {
      expect(() => client[name]("k", "*", "a", "b")).toThrow(new ReplyError(message));
      expect(() => client.call(name.toUpperCase(), "k")).toThrow(POINTER);
    }
    expect(db.dbsize()).toBe(0);
  });

  test("aborts its transaction", () => {
    const db = new Tally();
    const chain = db.multi().incr("n");
    expect(() => chain.xlen("k")).toThrow(POINTER);
    expect(() => chain.exec()).toThrow("EXECABORT");
    expect(db.exists("n")).toBe(0);
  });

  test("is told from a typing mistake", () => {
    expect(() => new Tally().call("xaddd")).toThrow(new ReplyError("ERR unknown command 'xaddd'"));
  });
});

describe("stored data", () => {
  test("goes both ways between the entries", () => {
    const full = new FullTally();
    full.geoadd("places", 2.35, 48.85, "paris");
    const lite = Tally.fromSnapshot(full.snapshot());
    expect(lite).toBeInstanceOf(Tally);
    expect(lite.zrange("places", 0, -1)).toEqual(["paris"]);
    expect(FullTally.fromSnapshot(lite.snapshot()).geopos("places", "paris")).toEqual(
      full.geopos("places", "paris"),
    );
  });

  test("with a stream is refused by name", () => {
    const full = new FullTally();
    full.xadd("log", "*", "a", "b");
    const message = `tallykv/lite cannot hold the stream at key "log" in database 0: ${POINTER}`;
    expect(() => Tally.fromSnapshot(full.snapshot())).toThrow(message);
    expect(() => Tally.fromSnapshot(full.snapshot(), { onSkip() {} })).toThrow(message);
    expect(() => new Tally().restore("log", 0, full.dump("log"))).toThrow(
      `the stream in this payload: ${POINTER}`,
    );
  });

  test("with functions is refused by name, unless they may be skipped", () => {
    const full = new FullTally();
    full.function("LOAD", LIBRARY);
    full.set("k", "v");
    expect(() => Tally.fromSnapshot(full.snapshot())).toThrow(
      `the function library "shop". For functions, ${POINTER}`,
    );
    const skipped = [];
    expect(Tally.fromSnapshot(full.snapshot(), { onSkip: (each) => skipped.push(each) }).get("k")).toBe("v");
    expect(skipped).toEqual([{ type: "function", name: "shop" }]);
  });
});

describe("open", () => {
  test("keeps what Analytics has counted, in a save that either entry opens", async () => {
    const storage = mapStorage();
    const { db, save } = await open(storage);
    await new Analytics({ store: db }).trackAll([{ user: "ann" }, { user: "bo" }]);
    await save();
    for (const [reopen, Class] of [
      [open, Tally],
      [openFull, FullTally],
    ]) {
      const { db: store } = await reopen(storage);
      expect(store).toBeInstanceOf(Class);
      expect(await new Analytics({ store }).uniques()).toBe(2);
    }
  });

  test("refuses a save with a stream, and leaves it as it is", async () => {
    const storage = mapStorage();
    const { db, save } = await openFull(storage);
    db.xadd("log", "*", "a", "b");
    await save();
    await expect(open(storage)).rejects.toThrow(POINTER);
    expect((await openFull(storage)).db.xlen("log")).toBe(1);
  });
});

import { describe, expect, test } from "vitest";
import { durableObjectStorage, indexedDbStorage, open } from "../../src/web/index.js";
import * as format1 from "./format-1.js";
import * as format2 from "./format-2.js";
import { memoryStorage } from "./memory-storage.js";
import { scenarios } from "./scenarios.js";

describe("a storage", () => {
  test.each(Object.entries(scenarios))("%s", async (_name, { run, expected }) => {
    expect(await run(open, memoryStorage())).toEqual(expected);
  });
});

describe("open", () => {
  test("reads format 1", async () => {
    const { db } = await open(memoryStorage(format1.records));
    expect(format1.read(db)).toEqual(format1.expected);
  });

  test("reads format 2", async () => {
    const { db } = await open(memoryStorage(format2.records));
    expect(format2.read(db)).toEqual(format2.expected);
  });

  test.each(["log", "tail"])("refuses a %s record that is changed, cut short or missing", async (kind) => {
    const at = format2.records.findIndex(([key]) => key.includes(`:${kind}:`));
    const [key, bytes] = format2.records[at];
    for (const value of [bytes.with(bytes.length - 40, 0x7a), bytes.slice(0, -30), undefined])
      await expect(open(memoryStorage(format2.records.with(at, [key, value])))).rejects.toThrow(/is damaged/);
  });

  test("refuses a save with one changed byte", async () => {
    const records = structuredClone(format1.records);
    const [, part] = records.find(([, value]) => Buffer.from(value.buffer ?? []).includes("llo"));
    part[Buffer.from(part).indexOf("llo")] ^= 1;
    await expect(open(memoryStorage(records))).rejects.toThrow(/checksum/i);
  });

  test.each([null, "text", {}, { format: 1, revision: "a", parts: 0 }])(
    "refuses the header %j",
    async (header) => {
      await expect(open(memoryStorage([["tallykv:header", header]]))).rejects.toThrow(
        "its header cannot be read",
      );
    },
  );

  test("gives its options to a new engine and to a reopened one", async () => {
    const storage = memoryStorage();
    const first = await open(storage, { now: () => 1000 });
    first.db.set("key", 1, "PX", 500);
    await first.save();
    expect((await open(storage, { now: () => 1400 })).db.pttl("key")).toBe(100);
    expect((await open(storage, { now: () => 1600 })).db.exists("key")).toBe(0);
  });

  test("says what it needs when given something else", async () => {
    await expect(open("name")).rejects.toThrow("open needs indexedDbStorage(name)");
    await expect(open({ transaction() {} })).rejects.toThrow("durableObjectStorage(ctx.storage)");
    expect(() => durableObjectStorage({ storage: {} })).toThrow("needs a Durable Object's ctx.storage");
    expect(() => indexedDbStorage()).toThrow("needs a database name");
    expect(() => indexedDbStorage("name")).toThrow("this runtime has no IndexedDB");
  });
});

describe("save", () => {
  // A save is skipped when nothing has changed, so each way of changing something must count.
  test.each([
    ["FLUSHALL"],
    ["FLUSHDB"],
    ["SWAPDB", 0, 1],
    ["MOVE", "tags", 1],
    ["RENAME", "tags", "labels"],
    ["PERSIST", "greeting"],
    ["EXPIRE", "tags", 100],
    ["GETEX", "greeting", "PERSIST"],
    ["HEXPIRE", "profile", 100, "FIELDS", 1, "name"],
    ["SPOP", "tags"],
    ["PFADD", "visitors", "di"],
    ["SETBITS", "active", 1, 2],
    ["GEOADD", "places", 1, 2, "a"],
    ["EVAL", "redis.call('INCR', 'n')", 0],
    ["FUNCTION", "LOAD", "#!lua name=tools\nredis.register_function('one', function() return 1 end)"],
  ])("stores the effect of %s", async (...command) => {
    const storage = memoryStorage(format1.records);
    const header = () => storage.transaction("readonly", (records) => records.get("tallykv:header"));
    const before = await header();
    const { db, save } = await open(storage);
    db.call(...command);
    await save();
    expect((await header()).revision).not.toBe(before.revision);
  });

  test("stores each change to a stream and its group", async () => {
    const storage = memoryStorage();
    const options = { now: () => 1000 };
    const { db, save } = await open(storage, options);
    for (const line of [
      "XGROUP CREATE s g $ MKSTREAM",
      "XADD s * f 1",
      "XADD s * f 2",
      "XREADGROUP GROUP g ann COUNT 1 STREAMS s >",
      "XREADGROUP GROUP g ann STREAMS s 0",
      "XREADGROUP GROUP g ann NOACK STREAMS s >",
      "XCLAIM s g bob 0 1000-0",
      "XAUTOCLAIM s g ann 0 -",
      "XNACK s g FAIL IDS 1 1000-0",
      "XACK s g 1000-0",
      "XCFGSET s IDMP-MAXSIZE 5",
      "XIDMPRECORD s producer message 1000-1",
      "XSETID s 2000",
      "XTRIM s MAXLEN 1",
      "XGROUP DESTROY s g",
    ]) {
      db.call(...line.split(" "));
      await save();
      const reopened = (await open(storage, options)).db;
      expect(reopened.xinfo("STREAM", "s", "FULL"), line).toEqual(db.xinfo("STREAM", "s", "FULL"));
    }
  });

  test("with no autosave, rejects once the engine is closed, and leaves the storage alone", async () => {
    const storage = memoryStorage(format1.records);
    const { db, save } = await open(storage, { autosave: false });
    db.flushall();
    db.close();
    await expect(save()).rejects.toThrow(/closed/);
    expect(format1.read((await open(storage)).db)).toEqual(format1.expected);
  });
});

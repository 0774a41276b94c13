// The five types in snapshots, payloads, chunks, logs and replicas.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { Tally as LiteTally } from "../../src/lite.js";
import { follow, open } from "../../src/node/index.js";
import { newFolder, newTally, served } from "../replication/support.js";
import { checkInvariants, linearBytes } from "../support/checked.js";
import { contentsOf } from "../support/contents.js";
import { items, SKETCH_USES, SKETCHES, withSketches } from "./sample.js";

const useAll = (db) =>
  Object.keys(SKETCHES).flatMap((key) =>
    SKETCH_USES[db.type(key)].map(([name, ...args]) => db.call(name, key, ...args)),
  );

test("the fixture holds the sample", async () => {
  const db = Tally.fromSnapshot(
    readFileSync(new URL("../rdb/fixtures/tallykv-sketches.rdb", import.meta.url)),
  );
  expect(await contentsOf(db)).toEqual(await contentsOf(withSketches(new Tally())));
});

test("a copy by snapshot or by payload goes on as the original does", () => {
  const [db, restored] = [withSketches(new Tally()), new Tally()];
  for (const key of db.keys("*")) restored.restore(key, 0, Buffer.from(db.dump(key)));
  const loaded = Tally.fromSnapshot(Buffer.from(db.snapshot()));
  const replies = useAll(db);
  for (const copy of [loaded, restored]) {
    expect(useAll(copy)).toEqual(replies);
    checkInvariants(copy);
  }
});

test.each([
  ["bf", "bloom"],
  ["cf", "cuckoo"],
])("a filter moves in chunks: %s", (group, key) => {
  const [db, copy] = [withSketches(new Tally()), new Tally()];
  let chunks = 0;
  for (
    let [cursor, chunk] = db[group].scandump(key, 0);
    cursor !== 0;
    [cursor, chunk] = db[group].scandump(key, cursor), chunks++
  )
    copy[group].loadchunk(key, cursor, chunk);
  expect(chunks).toBeGreaterThan(2);
  expect(copy.dump(key)).toEqual(db.dump(key));
  expect(() => copy[group].loadchunk(key, 10 ** 6, new Uint8Array(8))).toThrow(/bad data|load chunk/);
});

test("a header that claims more than maxmemory is refused before the memory is taken", () => {
  const db = withSketches(new Tally({ maxmemory: 2 ** 20 }));
  const header = Buffer.from(db.cf.scandump("cuckoo", 0)[1]);
  header.writeUInt32LE(2 ** 27, 8);
  const before = linearBytes(db);
  expect(() => db.cf.loadchunk("k", 1, header)).toThrow(/^OOM/);
  expect([db.exists("k"), linearBytes(db)]).toEqual([0, before]);
});

test("a replica and a replayed log make Top-K's very choices", async () => {
  const dir = newFolder();
  const [db, replica] = [withSketches(await open(dir)), newTally()];
  const primary = await served(db);
  const link = await follow(replica, { port: primary.port });
  for (let round = 0; round < 20; round++) db.topk.add("leaders", items(round, round + 30));
  useAll(db);
  await primary.client.wait(1, 30_000);
  link.close();
  const dumps = (store) => ["bloom", "cuckoo", "counts", "leaders"].map((key) => store.dump(key));
  const expected = dumps(db);
  db.close();
  const reopened = await open(dir);
  for (const copy of [replica, reopened]) {
    expect(dumps(copy)).toEqual(expected);
    expect(copy.tdigest.info("digest").Observations).toBe(400);
  }
  reopened.close();
});

test("tallykv/lite refuses them by name", () => {
  expect(() => LiteTally.fromSnapshot(withSketches(new Tally()).snapshot())).toThrow(
    '"MBbloom--" at key "bloom"',
  );
  expect(() => new LiteTally().bf.add("k", "a")).toThrow("tallykv/lite lacks this command");
});

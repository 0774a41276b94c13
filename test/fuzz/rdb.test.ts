import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { engineOf } from "../../src/client/internals.js";
import { Tally } from "../../src/index.js";
import { Crc64 } from "../../src/rdb/crc64.js";
import { Reader } from "../../src/rdb/reader.js";
import { Loader } from "../../src/snapshot/load.js";
import { loadSnapshot } from "../../src/snapshot/snapshot.js";
import { oldForms } from "../rdb/old-forms.js";
import { SKETCH_USES } from "../sketches/sample.js";
import { attempt, checkInvariants } from "../support/checked.js";
import { campaign, TIMEOUT } from "./campaign.js";
import { mutated } from "./mutate.js";

const HEADER_BYTES = 9;
const FOOTER_BYTES = 9;
const FIXTURES = [
  "redis",
  "valkey",
  "redis-foreign",
  "valkey-foreign",
  "tallykv-12",
  "tallykv-streams",
  "tallykv-sketches",
].map((name) => readFileSync(new URL(`../rdb/fixtures/${name}.rdb`, import.meta.url)));
const USES = {
  ...SKETCH_USES,
  string: [["bitcount"], ["pfcount"], ["pfadd", "a"], ["append", "a"]],
  list: [["lrange", 0, -1], ["lpop"]],
  set: [["smembers"], ["sadd", "a"], ["spop"]],
  zset: [["zrange", 0, -1], ["zadd", 1, "a"], ["zpopmin"]],
  hash: [["hgetall"], ["hset", "a", 1], ["hdel", "c"]],
  stream: [
    ["xrevrange", "+", "-"],
    ["xadd", "*", "a", 1],
    ["xautoclaim", "readers", "c", 0, 0],
    ["xtrim", "MAXLEN", 1, "DELREF"],
  ],
};

function sealed(...parts) {
  const bytes = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([bytes, new Crc64().update(bytes).digest()]);
}

/** Each value of a file, with its type, in the form that its server chose. */
function valuesIn(file) {
  const engine = engineOf(new Tally());
  const loader = new Loader(engine, file, true);
  const { reader, readKey } = loader;
  const values = [];
  loader.readKey = (type) => {
    const record = new Reader(reader.bytes.subarray(reader.at));
    record.string();
    const start = reader.at + record.at;
    readKey.call(loader, type);
    values.push(Buffer.from([type, ...file.subarray(start, reader.at)]));
  };
  engine.maintain(() => loader.run(), true);
  return values;
}

const values = [...FIXTURES.flatMap(valuesIn), ...oldForms.map(([, value]) => value)];
const collections = values.filter(([type]) => type !== 0);
const db = new Tally({ now: () => 1000 });

/** Whatever was accepted must be sound, usable, and fit to be saved and loaded again. */
function useAndClear() {
  checkInvariants(db);
  for (const key of db.bytes.keys("*")) {
    for (const [name, ...args] of USES[db.type(key)] ?? []) attempt(db.bytes, [name, key, ...args]);
  }
  checkInvariants(db);
  const saved = db.snapshot();
  engineOf(db).clear();
  loadSnapshot(engineOf(db), saved);
  engineOf(db).clear();
}

function tryFile(dice, records) {
  const header = dice.pick(["REDIS0012", "REDIS0014", "VALKEY080"]);
  try {
    loadSnapshot(engineOf(db), sealed(header, records, [255]), { onSkip() {}, keepExpired: dice.oneIn(2) });
  } catch (thrown) {
    if (!thrown.message.startsWith("The snapshot")) throw thrown;
    checkInvariants(db);
    return "refused";
  }
  useAndClear();
  return "loaded";
}

function expectBoth({ loaded, refused }) {
  expect(Math.min(loaded, refused)).toBeGreaterThan(5);
}

test("a mutated file loads or is refused", { timeout: TIMEOUT }, () => {
  const bodies = FIXTURES.map((file) => file.subarray(HEADER_BYTES, -FOOTER_BYTES));
  const record = (dice, value) => {
    const deadline = dice.oneIn(3) ? [252, dice.below(256), dice.below(8), 0, 0, 0, 0, 0, 0] : [];
    return Buffer.concat([Buffer.from([...deadline, value[0], 1, 97 + dice.below(8)]), value.subarray(1)]);
  };
  const outcomes = campaign("RDB files", 500, (dice) => {
    if (dice.oneIn(10)) return tryFile(dice, mutated(dice, bodies));
    const pair = Buffer.concat([record(dice, dice.pick(values)), record(dice, dice.pick(collections))]);
    return tryFile(dice, dice.oneIn(10) ? pair : mutated(dice, [pair]));
  });
  expectBoth(outcomes);
});

test("a mutated payload is restored or refused", { timeout: TIMEOUT }, () => {
  const outcomes = campaign("DUMP payloads", 800, (dice) => {
    db.set("k", "before");
    const payload = sealed(mutated(dice, dice.oneIn(4) ? values : collections), [dice.pick([9, 12, 80]), 0]);
    const reply = attempt(db, ["restore", "k", 0, payload, "REPLACE"]);
    if (reply !== "OK") expect([reply.code, db.get("k")]).toEqual(["ERR", "before"]);
    useAndClear();
    return reply === "OK" ? "loaded" : "refused";
  });
  expectBoth(outcomes);
});

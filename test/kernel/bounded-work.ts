import { describe, expect, test } from "vitest";
import { engineOf } from "../../src/client/internals.js";
import { Tally } from "../../src/index.js";
import { numbered } from "../support/checked.js";

const BATCH = 10_000;
const COMMANDS_AN_UPKEEP = 16;
const MOST_KEYS_A_COMMAND = 200;
const MOST_FIELDS_A_COMMAND = 600;
const MOST_A_SWEEP = 1500;

const KEYS = {
  keys: (db, id) => db.psetex(`k${id}`, 10, "v"),
  "hashes whose fields": (db, id) => db.hsetex(`k${id}`, "PX", 10, "FIELDS", 1, "f", "v"),
};

/** Each names an expired field that lies deep among the others. */
const FIELD_COMMANDS = [
  [["hget", "h", "f9001"], null],
  [["hget", "h", "kept"], "1"],
  [
    ["hmget", "h", "f9002", "kept", "f9002"],
    [null, "1", null],
  ],
  [["hexists", "h", "f9003"], 0],
  [["hstrlen", "h", "f9004"], 0],
  [["hlen", "h"], 1],
  [
    ["httl", "h", "FIELDS", 2, "f9005", "kept"],
    [-2, -1],
  ],
  [["exists", "h"], 1],
  [
    ["sort_ro", "list", "BY", "nosort", "GET", "*->f9006", "GET", "*->kept"],
    [null, "1"],
  ],
];

const FIELD_WRITES = [
  [["hdel", "h", "f9007"], 0],
  [["hpersist", "h", "FIELDS", 1, "f9008"], [-2]],
  [["hexpire", "h", 100, "FIELDS", 1, "f9009"], [-2]],
  [["hgetdel", "h", "FIELDS", 1, "f9010"], [null]],
  [["hgetex", "h", "PERSIST", "FIELDS", 1, "f9011"], [null]],
  [["hsetex", "h", "FXX", "FIELDS", 1, "f9012", 1], 0],
  [["hsetnx", "h", "f9013", 1], 1],
  [["hset", "h", "f9014", 1], 1],
  [["hincrby", "h", "f9015", 2], 2],
  [["hincrbyfloat", "h", "f9016", 2], "2"],
  [
    ["httl", "h", "FIELDS", 2, "f9015", "f9016"],
    [-1, -1],
  ],
  [["hlen", "h"], 5],
];

function afterExpiry(fill) {
  let time = 0;
  const db = new Tally({ now: () => time });
  fill(db);
  time = 20;
  return db;
}

/** Runs a command with no sweep before it, and gives its reply and what it removed. */
function counted(db, command) {
  const { stats } = engineOf(db);
  while ((stats.commands + 1) % COMMANDS_AN_UPKEEP === 0) db.ping();
  const { expiredKeys, expiredFields } = stats;
  const reply = db.call(...command);
  return { reply, removed: stats.expiredKeys - expiredKeys + stats.expiredFields - expiredFields };
}

function fillHash(db, count, lifetime) {
  for (let first = 0; first < count; first += BATCH) {
    db.hsetex("h", "PX", lifetime, "FIELDS", BATCH, numbered(BATCH, (id) => [`f${first + id}`, 5]).flat());
  }
}

function countCalls(db, name) {
  const { wasm } = engineOf(db).core;
  const original = wasm[name];
  const calls = { count: 0 };
  wasm[name] = (...args) => {
    calls.count++;
    return original(...args);
  };
  return calls;
}

export function describeBoundedWork(count) {
  describe(`with ${count} expired`, () => {
    test.each(Object.entries(KEYS))("RANDOMKEY finds the one living key among %s have expired", (_, add) => {
      const db = afterExpiry((db) => {
        for (let id = 0; id < count; id++) add(db, id);
      });
      const expectReply = (expected) => {
        for (const isReplica of [true, false]) {
          engineOf(db).isReplica = isReplica;
          const { reply, removed } = counted(db, ["randomkey"]);
          expect(reply).toBe(expected);
          expect(removed).toBeLessThanOrEqual(isReplica ? 0 : MOST_KEYS_A_COMMAND);
        }
      };
      expectReply(null);
      for (const write of [
        ["set", 1],
        ["setex", 100, 1],
        ["hsetex", "EX", 100, "FIELDS", 1, "f", 1],
      ]) {
        db.call(write[0], "living", ...write.slice(1));
        expectReply("living");
        db.del("living");
      }
    });

    test("commands on named fields answer right, and remove few", () => {
      const db = afterExpiry((db) => {
        fillHash(db, count, 10);
        db.hset("h", "kept", 1);
        db.rpush("list", "h");
      });
      for (const isReplica of [true, false]) {
        engineOf(db).isReplica = isReplica;
        for (const [command, expected] of isReplica ? FIELD_COMMANDS : [...FIELD_COMMANDS, ...FIELD_WRITES]) {
          const { reply, removed } = counted(db, command);
          expect([command, reply]).toEqual([command, expected]);
          expect(removed).toBeLessThanOrEqual(isReplica ? 0 : MOST_FIELDS_A_COMMAND);
        }
      }
      expect(db.hkeys("h").sort()).toEqual(["f9013", "f9014", "f9015", "f9016", "kept"]);
    });

    test.each([
      ["written", (db) => db],
      ["loaded", (db, now) => Tally.fromSnapshot(db.snapshot(), { now })],
    ])("no read pays for the sweep of fields and keys that were %s in bulk", (_, reopen) => {
      let time = 0;
      const now = () => time;
      const source = new Tally({ now });
      source.hset("h", "kept", 1);
      fillHash(source, count, 10);
      source.msetex(BATCH, numbered(BATCH, (id) => [id, 1]).flat(), "PX", 10);
      const db = reopen(source, now);
      time = 20;
      const { stats } = engineOf(db);
      for (let step = 0; step < COMMANDS_AN_UPKEEP; step++) db.exists("other");
      expect(stats.expiredKeys + stats.expiredFields).toBeLessThanOrEqual(MOST_A_SWEEP);
    });

    test("a hash with no field left goes whole, and is freed later", () => {
      const db = afterExpiry((db) => fillHash(db, count, 10));
      const removals = countCalls(db, "hashExpire");
      expect([db.hget("h", "f1"), db.dbsize(), removals.count]).toEqual([null, 0, 0]);
      expect(engineOf(db).core.hasPendingFrees).toBe(true);
    });
  });

  test("the sweep keeps up with fields that are written in bulk", () => {
    let time = 0;
    const db = new Tally({ now: () => time });
    for (; time < 400; time += 10) {
      db.hsetex(`h${time}`, "PX", 5, "FIELDS", 1000, numbered(1000, (id) => [id, 1]).flat());
      db.hset(`h${time}`, "kept", 1);
    }
    expect(engineOf(db).stats.expiredFields).toBeGreaterThanOrEqual(38_000);
  });

  test(`HGET on a replica does not copy ${count} fields to hide one`, () => {
    const db = afterExpiry((db) => {
      fillHash(db, count, 1000);
      db.hpexpire("h", 10, "FIELDS", 1, "f1");
    });
    engineOf(db).isReplica = true;
    const copies = countCalls(db, "hashPutNumber");
    expect([db.hget("h", "f1"), db.hget("h", "f2"), db.hlen("h")]).toEqual([null, "5", count - 1]);
    expect(copies.count).toBe(1);
  });
}

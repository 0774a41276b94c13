import fc from "fast-check";
import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { checkInvariants, numbered } from "../support/checked.js";

const items = (count) => numbered(count, (index) => String(index % 7));

const ACTIONS = {
  lpush: (db, model, count) => [db.lpush("l", items(count)), model.unshift(...items(count).reverse())],
  rpush: (db, model, count) => [db.rpush("l", items(count)), model.push(...items(count))],
  lpop: (db, model, count) => [db.lpop("l", count) ?? [], model.splice(0, count)],
  rpop: (db, model, count) => [db.rpop("l", count) ?? [], model.splice(-count).reverse()],
  linsert(db, model, count) {
    const at = model.indexOf(String(count % 7));
    if (at >= 0) model.splice(at, 0, "new");
    return [db.linsert("l", "BEFORE", count % 7, "new") > 0, at >= 0];
  },
  lrem(db, model, count) {
    let removed = 0;
    for (; removed < count && model.includes("3"); removed++) model.splice(model.lastIndexOf("3"), 1);
    return [db.lrem("l", -count, 3), removed];
  },
};

test("a list follows an array while its ring wraps, grows and shrinks", () => {
  const step = fc.tuple(fc.constantFrom(...Object.keys(ACTIONS)), fc.integer({ min: 1, max: 70 }));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
      const db = new Tally();
      const model = [];
      for (const [action, count] of steps) {
        const [reply, expected] = ACTIONS[action](db, model, count);
        expect(reply).toEqual(expected);
      }
      expect(db.lrange("l", 0, -1)).toEqual(model);
      checkInvariants(db);
    }),
    { seed: 6, numRuns: 150 },
  );
});

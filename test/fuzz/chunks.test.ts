import { expect, test } from "vitest";
import { Tally } from "../../src/index.js";
import { SKETCH_USES, withSketches } from "../sketches/sample.js";
import { attempt, checkInvariants } from "../support/checked.js";
import { campaign, TIMEOUT } from "./campaign.js";
import { mutated } from "./mutate.js";

test.each([
  ["bf", "bloom"],
  ["cf", "cuckoo"],
])("a mutated header of %s.scandump is loaded or refused", { timeout: TIMEOUT }, (group, key) => {
  const db = withSketches(new Tally({ maxmemory: 2 ** 22 }));
  const [, header] = db[group].scandump(key, 0);
  const { loaded, refused } = campaign(`${group} headers`, 400, (dice) => {
    const reply = attempt(db, [`${group}.loadchunk`, "k", 1, mutated(dice, [Buffer.from(header)])]);
    if (reply !== "OK") {
      expect(db.exists("k")).toBe(0);
      return "refused";
    }
    attempt(db, [
      `${group}.loadchunk`,
      "k",
      dice.below(80),
      new Uint8Array(dice.below(40)).fill(dice.below(256)),
    ]);
    for (const [name, ...args] of SKETCH_USES[db.type("k")]) attempt(db, [name, "k", ...args]);
    checkInvariants(db);
    const payload = db.dump("k");
    db.del("k");
    expect([db.restore("k", 0, payload), db.del("k")]).toEqual(["OK", 1]);
    return "loaded";
  });
  expect(Math.min(loaded, refused)).toBeGreaterThan(5);
});

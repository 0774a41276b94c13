// One `track` after another keeps its keys' places, and anything may happen to the keys between the two.
import { expect, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { engineOf } from "../../src/client/internals.js";
import { Tally } from "../../src/index.js";
import { checkInvariants } from "../support/checked.js";
import { contentsOf } from "../support/contents.js";

const START = Date.UTC(2026, 0, 1, 12);
const event = (user) => ({ user, item: "book", event: "view" });

const CHANGES = {
  deleted: (store, key) => store.del(key),
  "renamed away": (store, key) => store.rename(key, "elsewhere"),
  expired: (store, key) => store.pexpire(key, 1),
  "made a list": (store, key) => store.rpush("list", "a") && store.sort("list", "ALPHA", "STORE", key),
  "swapped for a copy": (store) => {
    for (const key of store.keys("*")) store.copy(key, key, "DB", 1);
    store.swapdb(0, 1);
  },
  moved: (store) => {
    store.del("padding");
    engineOf(store).core.closeHoles();
    engineOf(store).forgetCells();
  },
};

async function outcome(record, change, keyAt) {
  let time = START;
  const store = new Tally({ now: () => time });
  const site = new Analytics({ store, now: () => time });
  store.set("padding", "p".repeat(3000));
  for (const user of ["ann", "bo", "cy"]) await site.track(event(user));
  // The list of days is left to the next write in full.
  const keys = store
    .keys("*}:*")
    .filter((key) => !key.endsWith(":days"))
    .sort();
  if (keyAt >= keys.length) return undefined;
  change(store, keys[keyAt]);
  time += 10;
  const failure = await record(site, event("di")).catch((thrown) => thrown.message);
  checkInvariants(store);
  // Only a batch renews deadlines.
  for (const key of store.keys("*")) store.persist(key);
  return { failure, contents: await contentsOf(store) };
}

test.each(Object.keys(CHANGES))("an event does what a batch does when a key was %s", async (name) => {
  let keyAt = 0;
  for (; ; keyAt++) {
    const single = await outcome((site, each) => site.track(each), CHANGES[name], keyAt);
    if (!single) break;
    expect(single).toEqual(await outcome((site, each) => site.trackAll([each]), CHANGES[name], keyAt));
  }
  expect(keyAt).toBe(8);
});

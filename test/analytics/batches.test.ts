import { Redis } from "ioredis";
import { expect, onTestFinished, test, vi } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { Tally } from "../../src/index.js";
import { ioredisOptions } from "../../src/node/index.js";
import { generatedEvents, NOW } from "./generated.js";
import { expectModel } from "./suite.js";

// Small enough that a few hundred events fill many batches, and outgrow what one call remembers.
vi.mock("../../src/analytics/ingest/batch-limits.js", async (original) => ({
  ...(await original()),
  EMBEDDED_BATCH: 37,
  REMOTE_BATCH: 37,
  MAX_REMEMBERED: 90,
}));

async function* streamOf(events) {
  yield* events.slice(0, 300);
  yield events.slice(300);
}

function connected(db) {
  const client = new Redis(ioredisOptions(db));
  onTestFinished(() => client.disconnect());
  return client;
}

test.each([
  ["an array", "bitmap", (events) => events, (db) => db],
  ["a stream", "bitmap", streamOf, (db) => db],
  ["an array", "set", (events) => events, (db) => db],
  ["an array sent to a client", "bitmap", (events) => events, connected],
])("%s of many batches, counted by %s, gives the model's answers", async (_, counting, sourceOf, storeOf) => {
  const options = { counting, shards: 3, now: () => NOW };
  const events = generatedEvents(700, 11);
  const site = new Analytics({ ...options, store: storeOf(new Tally({ now: () => NOW })) });
  await site.trackAll(sourceOf(events));
  await expectModel(site, events, options, 11);
});

test("an id that repeats within a batch takes one offset", async () => {
  const store = new Tally();
  const events = Array.from({ length: 900 }, (_, at) => ({ user: `user ${Math.floor(at / 3)}` }));
  await new Analytics({ store }).trackAll(events);
  expect(store.mget(store.keys("*next-offset"))).toEqual(["300"]);
});

import { test, vi } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { generatedEvents, NOW } from "./generated.js";
import { expectModel } from "./suite.js";

// Small enough that a few hundred events fill many batches, and outgrow what one call remembers.
vi.mock("../../src/analytics/batch-limits.js", async (original) => ({
  ...(await original()),
  EMBEDDED_BATCH: 37,
  MAX_REMEMBERED: 90,
}));

async function* streamOf(events) {
  yield* events.slice(0, 300);
  yield events.slice(300);
}

test.each([
  ["an array", (events) => events],
  ["a stream", streamOf],
])("%s of many batches gives the model's answers", async (_, sourceOf) => {
  const options = { shards: 3, now: () => NOW };
  const events = generatedEvents(700, 11);
  const site = new Analytics(options);
  await site.trackAll(sourceOf(events));
  await expectModel(site, events, options, 11);
});

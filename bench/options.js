// What the details of Analytics cost: in speed and in memory, as kept events and as summaries.
import { Analytics } from "../dist/analytics/index.js";
import { Tally } from "../dist/index.js";
import { Dice } from "../test/support/random/dice.js";
import { idOf, numbered } from "./data.js";
import { detailedEvents, MONTH, START } from "./events.js";
import { connect } from "./redis.js";
import { alternate, compared, timeOnce } from "./timing.js";

const now = () => START + MONTH;
const MIB = 2 ** 20;
const DAY = MONTH / 30;

async function recording() {
  const events = detailedEvents(2_000_000);
  const rateWith = (options) => async () => {
    globalThis.gc();
    const site = new Analytics({ ...options, now });
    return (1000 * events.length) / (await timeOnce(() => site.trackAll(events))).milliseconds;
  };
  const all = { dimensions: ["country", "channel"], values: true };
  const [plain, kept, summed] = await alternate([{}, all, { ...all, keepEvents: false }].map(rateWith));
  const row = (work, rates) => ({
    work,
    unit: "events/s",
    against: "no options",
    ...compared("events/s", rates, plain),
  });
  return [row("trackAll with 2 dimensions and values", kept), row("the same, as summaries", summed)];
}

/** The events are a live site's, with no time of their own. */
async function oneByOne() {
  const events = detailedEvents(100_000).map(({ time, ...event }) => event);
  const timeWith = (options) => async () => {
    let time = START;
    const site = new Analytics({ ...options, now: () => time++ });
    const { milliseconds } = await timeOnce(async () => {
      for (const event of events) await site.track(event);
    });
    return (1000 * milliseconds) / events.length;
  };
  const [plain, kept] = await alternate(
    [{}, { dimensions: ["country", "channel"], values: true }].map(timeWith),
  );
  return [
    {
      work: "one track with 2 dimensions and values",
      unit: "µs",
      against: "no options",
      ...compared("µs", kept, plain),
    },
  ];
}

/** How many values each dimension has. */
const DIMENSIONS = { country: 200, source: 300, campaign: 40, browser: 12, os: 8, device: 3 };

async function sizes() {
  const dice = new Dice(3);
  const skewed = (count) => Math.floor(count * dice.fraction() ** 3);
  const events = numbered(365_000, (at) => ({
    user: idOf(dice.below(50_000)),
    item: `/page-${skewed(10_000)}`,
    event: dice.pick(["view", "view", "view", "cart", "purchase"]),
    time: START + Math.floor((at * DAY) / 1000),
    props: Object.fromEntries(
      Object.entries(DIMENSIONS).map(([name, count]) => [name, `${name}-${skewed(count)}`]),
    ),
  }));
  async function mibWith(options, isSingly) {
    const store = new Tally();
    const site = new Analytics({ ...options, store, now: () => START + 365 * DAY });
    if (isSingly) for (const event of events) await site.track(event);
    else await site.trackAll(events);
    return Number(/used_memory:(\d+)/.exec(store.info("memory"))[1]) / MIB;
  }
  const dimensions = Object.keys(DIMENSIONS);
  const theirs = await mibWith({});
  const row = (work, ours) => ({ work, unit: "MiB", ours, against: "no options", theirs });
  return [
    row("a year of 1,000 events a day, with 6 dimensions", await mibWith({ dimensions })),
    row("the same, one event at a time", await mibWith({ dimensions }, true)),
    row("the same, as summaries", await mibWith({ dimensions, keepEvents: false })),
  ];
}

/** One day on which each of a million users comes once, from one of 200 countries that are all as common. */
async function countries(redis) {
  const client = connect(redis);
  const events = numbered(1_000_000, (user) => ({
    user: idOf(user),
    event: "view",
    time: START,
    props: { country: `c${user % 200}` },
  }));
  async function bytesWith(options) {
    await client.flushall();
    await new Analytics({ ...options, store: client, now }).trackAll(events);
    // `used_memory` would also count what the scripts have left for Lua's collector.
    const sizes = await Promise.all(
      (await client.keys("*")).map((key) => client.memory("USAGE", key, "SAMPLES", 0)),
    );
    return sizes.reduce((sum, size) => sum + size, 0);
  }
  const plain = await bytesWith({});
  const ours = (await bytesWith({ dimensions: ["country"], keepEvents: false })) - plain;
  const { length } = await client.getBuffer("analytics:{analytics:0}:users:2026-01-01");
  await client.flushall();
  client.disconnect();
  return [
    {
      work: "summaries of 200 countries over 1M users, a day on Redis",
      unit: "MiB",
      ours: ours / MIB,
      against: "a bitmap each",
      theirs: (200 * length) / MIB,
    },
  ];
}

export async function run({ redis, isWanted }) {
  return [
    ...(isWanted("dimensions") ? [...(await recording()), ...(await oneByOne())] : []),
    ...(isWanted("option sizes") ? await sizes() : []),
    ...(redis && isWanted("200 countries") ? await countries(redis) : []),
  ];
}

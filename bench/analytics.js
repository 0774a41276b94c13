// The analytics library on the embedded engine.
import { Analytics } from "../dist/analytics/index.js";
import { generatedEvents, MONTH, START } from "./events.js";
import { alternate, median, timeOnce } from "./timing.js";

const WARM_UP = 20_000;
const SINGLES = 50_000;
const now = () => START + MONTH;

const ask = async (site) => [
  await site.series(),
  await site.cohorts(),
  await site.top(),
  await site.funnel({ events: ["view", "cart", "purchase"] }),
];

/** The single events are a live site's: they have no time of their own, and meet a month of data. */
async function round(counting, events, singles) {
  globalThis.gc();
  let time = now();
  const site = new Analytics({ counting, now: () => time });
  const batched = await timeOnce(() => site.trackAll(events));
  const rate = (1000 * events.length) / batched.milliseconds;
  if (!singles) return { rate };
  const asked = await timeOnce(() => ask(site));
  async function trackEach(some) {
    for (const event of some) {
      time++;
      await site.track(event);
    }
  }
  await trackEach(singles.slice(0, WARM_UP));
  const oneByOne = await timeOnce(() => trackEach(singles.slice(WARM_UP)));
  return {
    rate,
    asking: asked.milliseconds,
    single: (1000 * oneByOne.milliseconds) / SINGLES,
  };
}

export async function run({ isWanted }) {
  const events = generatedEvents(2_000_000);
  const singles = events.slice(0, WARM_UP + SINGLES).map(({ user, item, event }) => ({ user, item, event }));
  const [rounds] = await alternate([() => round("bitmap", events, singles)], 5);
  const row = (work, unit, field) => ({ work, unit, ours: median(rounds.map((each) => each[field])) });
  const rows = [
    row("trackAll, 2M events from 200,000 users", "events/s", "rate"),
    row("one awaited track", "µs", "single"),
    row("series, cohorts, top and funnel over 30 days", "ms", "asking"),
  ];
  for (const counting of ["set", "hll"].filter((name) => isWanted(`counting by ${name}`))) {
    const [rounds] = await alternate([() => round(counting, events)]);
    rows.push({
      work: `trackAll, counting by ${counting}`,
      unit: "events/s",
      ours: median(rounds.map(({ rate }) => rate)),
    });
  }
  return rows;
}

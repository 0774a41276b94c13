// A generated web site, with the events and dimensions that a collector records.
import { Analytics } from "../../src/analytics/index.js";
import { Tally } from "../../src/index.js";

const [MINUTE, DAY] = [60_000, 86_400_000];
export const WEB_NOW = Date.parse("2026-03-19T14:20:30Z");

const PAGES =
  "/ /pricing /docs /blog/counting-with-bitmaps /docs/install /about /docs/api /changelog /blog /jobs".split(
    " ",
  );
const SOURCES = [
  null,
  "google.com",
  "news.example",
  "github.com",
  "newsletter",
  "duckduckgo.com",
  "forum.example",
];
const DEVICES = [
  ["Chrome", "Windows", "desktop"],
  ["Safari", "iOS", "mobile"],
  ["Chrome", "Android", "mobile"],
  ["Firefox", "Linux", "desktop"],
  ["Safari", "macOS", "desktop"],
  ["Edge", "Windows", "desktop"],
];

function* webEvents(days, visitsADay) {
  let state = 7;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const pick = (choices) => choices[Math.floor(random() ** 2 * choices.length)];
  for (let back = days; back >= 0; back--) {
    const midnight = (Math.floor(WEB_NOW / DAY) - back) * DAY;
    const traffic =
      (new Date(midnight).getUTCDay() % 6 === 0 ? 0.7 : 1) * (1 - back / 200) * (0.9 + random() / 5);
    for (let visit = 0; visit < visitsADay * traffic; visit++) {
      // One visit in four is by someone who is signed in, and so keeps an id from day to day.
      const user =
        random() < 0.25
          ? `member ${Math.floor(((days - back + 30 * random() ** 3) * visitsADay) / 30)}`
          : `${back} ${visit}`;
      const [source, [browser, os, device]] = [pick(SOURCES), pick(DEVICES)];
      const tags = source === "newsletter" ? { medium: "email", campaign: pick(["spring", "launch"]) } : {};
      const props = { source, browser, os, device, ...tags };
      let time = midnight + Math.floor(random() * DAY);
      const next = (event, item, value) => {
        time += Math.ceil(random() * 3 * MINUTE);
        return { user, time, event, item, value, props };
      };
      let item: string;
      do {
        item = pick(PAGES);
        yield next("pageview", item);
      } while (random() < 0.5);
      if (item !== "/pricing" || random() > 0.4) continue;
      yield next("signup", item);
      if (random() < 0.3) yield next("purchase", item, pick([9, 29, 99]));
    }
  }
}

export async function webSite(days = 20, visitsADay = 60) {
  const now = () => WEB_NOW;
  const store = new Tally({ now });
  const dimensions = ["source", "medium", "campaign", "browser", "os", "device"];
  const site = new Analytics({ store, now, dimensions, values: true });
  await site.trackAll([...webEvents(days, visitsADay)].filter(({ time }) => time <= WEB_NOW));
  store.set("analytics:collector", "1");
  return site;
}

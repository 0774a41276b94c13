// The generated shop's last weeks, recorded with every option on, and one visitor whose every name is hostile.
import { Analytics } from "../../src/analytics/index.js";
import { shop } from "../../src/dashboard/files/sample.js";

export const NOW = Date.parse("2026-03-22T21:00:30Z");
export const MARKUP = '<img src=x onerror="alert(1)">&amp;';
export const FORMULA = '=HYPERLINK("x","a,b")';

export const OPTIONS = {
  dimensions: ["country", "channel", ["country", "channel"]],
  values: true,
  keepHours: 168,
  keepMinutes: 60,
  sequences: true,
};

/** One user in `share` is kept. */
export function shopEvents(share = 1) {
  const lines = String(Buffer.concat([...shop.open()]))
    .trim()
    .split("\n")
    .slice(1);
  const events = lines
    .map((line) => line.split(","))
    .filter(([, user]) => Number(user.slice(1)) % share === 0)
    .map(([time, user, event, item, country, channel, price]) => ({
      time,
      user,
      event,
      item,
      props: { country, channel },
      ...(price && { value: Number(price) }),
    }));
  const time = "2026-03-22T20:59:00Z";
  return [
    ...events,
    { time, user: "mallory", event: MARKUP, item: MARKUP, props: { country: "US", channel: MARKUP } },
    { time, user: "mallory", event: "view", item: FORMULA, props: { country: "US", channel: FORMULA } },
    { time, user: "nobody", event: "view", item: "mug", props: { country: "US" } },
  ];
}

export async function shopSite(options = OPTIONS, share = 10) {
  const site = new Analytics({ now: () => NOW, ...options });
  await site.trackAll(shopEvents(share));
  return site;
}

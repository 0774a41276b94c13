// A generated shop's ten weeks, the same on every run, with something for every panel.

import { DAY, MINUTE } from "../../analytics/time/days.js";
import { generatedSource } from "../../report/input/sources.js";
import type { ReadOptions, Source } from "../../report/types.js";

const START = Date.UTC(2026, 0, 12);
const DAYS = 70;
/** The sample stops in its last evening, while the shop is busy. */
const END = START + (DAYS - 1) * DAY + 21 * 60 * MINUTE;

const COUNTRIES = "US DE GB FR JP BR IN CA NL AU ES SE".split(" ");
const CHANNELS = ["search", "direct", "social", "email"];
const PRICES = Object.entries({
  kettle: 49.9,
  teapot: 32.5,
  mug: 9.9,
  grinder: 119,
  scales: 27,
  filter: 4.5,
  carafe: 22,
  tamper: 18.5,
  jug: 14,
  thermos: 29.9,
  tray: 16,
  spoon: 3.2,
});

function* sampleText(): Generator<string> {
  let state = 20_260_112;
  /** A linear congruential generator, with the constants of Numerical Recipes. */
  function random(): number {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  }
  const pick = <T>(choices: T[]): T => choices[Math.floor(random() ** 2 * choices.length)];

  function visit(day: number, user: number, country: string): string {
    const [[item, price], channel] = [pick(PRICES), pick(CHANNELS)];
    // Most visits fall in the evening.
    let time = START + Math.floor((day + (((random() + random()) / 2 + 0.33) % 1)) * DAY);
    let rows = "";
    for (const event of ["view", "cart", "purchase"]) {
      if (time >= END) break;
      const paid = event === "purchase" ? price : "";
      rows += `${new Date(time).toISOString()},u${user},${event},${item},${country},${channel},${paid}\n`;
      if (random() > (channel === "email" ? 0.5 : 0.3)) break;
      time += Math.ceil(random() ** 3 * 120 * MINUTE);
    }
    return rows;
  }

  const users: { firstDay: number; country: string }[] = [];
  yield "time,user,event,item,country,channel,price\n";
  for (let day = 0; day < DAYS; day++) {
    const traffic = day % 7 < 5 ? 1 : 0.75;
    const newcomers = (160 + 2 * day + 70 * random()) * traffic;
    for (let count = 0; count < newcomers; count++) users.push({ firstDay: day, country: pick(COUNTRIES) });
    const comes = (firstDay: number) =>
      day === firstDay || random() < (0.3 * traffic) / (day - firstDay) ** 0.8;
    yield users
      .map(({ firstDay, country }, user) => (comes(firstDay) ? visit(day, user, country) : ""))
      .join("");
  }
}

export const shop: Source = generatedSource("generated sample", sampleText);

export const SHOP_COLUMNS = { by: ["country", "channel"], value: "price" } satisfies ReadOptions;

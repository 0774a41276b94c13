// A generated shop's month, the same on every run.
import { DAY } from "../analytics/time/days.js";
import { generatedSource } from "./input/sources.js";
import type { Source } from "./types.js";

const START = Date.UTC(2026, 2, 2);
const DAYS = 21;
const PRODUCTS = "kettle teapot mug grinder scales filter carafe tamper jug thermos tray spoon".split(" ");

/** Park and Miller's minimal standard generator. */
function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

function* sampleText(): Generator<string> {
  const random = seeded(20_260_302);
  const firstDays: number[] = [];
  yield "time,user,event,item\n";
  for (let day = 0; day < DAYS; day++) {
    const traffic = day % 7 < 5 ? 1 : 0.7;
    const newcomers = Math.round((500 + 15 * day + 120 * random()) * traffic);
    for (let i = 0; i < newcomers; i++) firstDays.push(day);
    let rows = "";
    firstDays.forEach((firstDay, user) => {
      if (day > firstDay && random() > (0.42 * traffic) / Math.sqrt(day - firstDay)) return;
      const time = new Date(START + Math.floor((day + random()) * DAY)).toISOString();
      const item = PRODUCTS[Math.floor(random() ** 2 * PRODUCTS.length)];
      for (const event of ["view", "cart", "purchase"]) {
        rows += `${time},u${user},${event},${item}\n`;
        if (random() > 0.35) break;
      }
    });
    yield rows;
  }
}

export const sample: Source = generatedSource("generated sample", sampleText);

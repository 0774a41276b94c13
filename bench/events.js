// A month of generated events in time order, with ten to a user, 10,000 items and 3 event names.
import { Dice } from "../test/support/random/dice.js";
import { idOf, numbered } from "./data.js";

export const START = Date.UTC(2026, 0, 1);
export const MONTH = 30 * 86_400_000;
const EVENTS = ["view", "view", "view", "cart", "purchase"];
const ITEMS = numbered(10_000, (item) => `sku-${item}`);
const CHUNK = 10_000;

export function* chunksOf(count) {
  const dice = new Dice(1);
  for (let start = 0; start < count; start += CHUNK) {
    yield numbered(CHUNK, (at) => ({
      time: START + 1000 * Math.floor((((start + at) / count) * MONTH) / 1000),
      user: idOf(dice.below(count / 10)),
      event: dice.pick(EVENTS),
      item: ITEMS[Math.floor(ITEMS.length * dice.fraction() ** 3)],
    }));
  }
}

/** With flat strings, as events are when they have just been parsed. */
export const generatedEvents = (count) =>
  Array.from(chunksOf(count), (chunk) => JSON.parse(JSON.stringify(chunk))).flat();

const CHANNELS = ["search", "search", "direct", "direct", "social", "mail", "ads"];

/** Each also has a price, one of 5 channels, and one of 200 countries, of which the first has a quarter of the events. */
export function detailedEvents(count) {
  const dice = new Dice(2);
  const detailed = (event) => ({
    ...event,
    value: Math.round(100 + 50_000 * dice.fraction() ** 3) / 100,
    props: { country: `c${Math.floor(200 * dice.fraction() ** 4)}`, channel: dice.pick(CHANNELS) },
  });
  return Array.from(chunksOf(count), (chunk) => JSON.parse(JSON.stringify(chunk.map(detailed)))).flat();
}

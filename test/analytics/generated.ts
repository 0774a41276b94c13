// Seeded events and questions, around a month's end and the night that Paris's clocks go back.
import fc from "fast-check";
import { addDays } from "./model.js";

export const MINUTE = 60_000;
export const DAY = 86_400_000;
export const NOW = Date.parse("2026-11-10T12:00:00Z");

export const AWKWARD = [
  "a:b",
  "a%3Ab",
  "{x}",
  "}{",
  "*",
  "all",
  "__proto__",
  "a b\r\n",
  "\ufeffé",
  "～",
  "😀",
  "042",
  42,
  "42",
];

const numbered = (prefix, count) => fc.nat(count - 1).map((number) => `${prefix}${number}`);
const names = (prefix, count) =>
  fc.oneof(
    { weight: 8, arbitrary: numbered(prefix, count) },
    { weight: 2, arbitrary: fc.constantFrom(...AWKWARD) },
    fc.constantFrom(undefined, null, ""),
  );

const EVENT_NAMES = ["view", "cart", "buy", "all", "a:b", "a%3Ab", "{x}*"];
const minutesFromNow = (min, max) =>
  fc.noBias(fc.integer({ min, max })).map((minutes) => NOW + minutes * MINUTE);

const event = fc.record({
  user: names("user-", 150),
  item: names("sku-", 20),
  event: fc.constantFrom(...EVENT_NAMES, "view", "view", undefined),
  time: fc.oneof(
    { weight: 6, arbitrary: minutesFromNow(-20 * 1440, 0) },
    minutesFromNow(-90, 30),
    // A busy hour, then days with nothing.
    minutesFromNow(-45 * 1440, -45 * 1440 + 60),
  ),
});

export const generatedEvents = (count, seed) => fc.sample(fc.noBias(event), { numRuns: count, seed });

const day = fc.option(
  fc.noBias(fc.integer({ min: -50, max: 3 })).map((days) => addDays("2026-11-10", days)),
  { nil: undefined },
);
const range = fc.tuple(day, day).map(([from, to]) => (from > to ? { from: to, to: from } : { from, to }));
const within = (fields) => fc.tuple(range, fc.record(fields)).map((parts) => Object.assign({}, ...parts));
const eventName = fc.constantFrom(...EVENT_NAMES, "never");
const maybeEvent = fc.option(eventName, { nil: undefined, freq: 2 });
const by = fc.constantFrom("day", "week", "month");
const selections = fc.array(within({ event: maybeEvent }), { maxLength: 2 });

const QUERIES = {
  uniques: within({ event: maybeEvent }),
  series: within({ by, event: maybeEvent }),
  cohorts: within({ by, periods: fc.integer({ min: 1, max: 9 }) }),
  segment: fc.record({ all: selections, any: selections, none: selections }),
  funnel: within({ events: fc.array(eventName, { maxLength: 4 }) }),
  top: within({ limit: fc.integer({ min: 1, max: 40 }) }),
  online: fc.record({ minutes: fc.constantFrom(1, 5, 30, 90, 1440) }),
};

/** Pairs of a method and its argument: `count` for each method, and each method's defaults. */
export const generatedQuestions = (count, seed) =>
  Object.entries(QUERIES).flatMap(([method, query]) =>
    [
      method === "funnel" ? { events: ["view", "cart", "buy"] } : {},
      ...fc.sample(query, { numRuns: count, seed }),
    ].map((each) => [method, each]),
  );

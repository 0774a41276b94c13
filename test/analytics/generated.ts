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

const COUNTRIES = ["FR", "FR", "FR", "US", "US", "a:b", "%", "(other)", "__proto__", "😀", 42, true];
const CHANNELS = ["ads", "mail", "country"];
const details = fc.record({
  value: fc.option(
    fc.oneof(
      fc.integer({ min: -5000, max: 200_000 }).map((cents) => cents / 100),
      fc.constantFrom(0, 0.1, 1),
    ),
    { nil: undefined },
  ),
  props: fc.option(
    fc.record({
      country: fc.constantFrom(...COUNTRIES, undefined, null),
      channel: fc.constantFrom(...CHANNELS, ""),
    }),
    { nil: undefined, freq: 10 },
  ),
});

/** With values and props. */
export function detailedEvents(count, seed) {
  const more = fc.sample(fc.noBias(details), { numRuns: count, seed });
  return generatedEvents(count, seed).map((each, at) => ({ ...each, ...more[at] }));
}

export const EVERY_OPTION = {
  dimensions: ["country", "channel", ["country", "channel"]],
  values: true,
  keepHours: 500,
  keepMinutes: 120,
  sequences: true,
  strict: true,
};

export const EVERY_SUMMARY = { ...EVERY_OPTION, keepEvents: false };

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
  cohorts: within({
    by,
    periods: fc.integer({ min: 1, max: 9 }),
    startEvent: maybeEvent,
    returnEvent: maybeEvent,
    unbounded: fc.boolean(),
  }),
  segment: fc.record({ all: selections, any: selections, none: selections }),
  funnel: within({ events: fc.array(eventName, { maxLength: 4 }) }),
  top: within({ event: maybeEvent, limit: fc.integer({ min: 1, max: 40 }) }),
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

const country = fc.constantFrom(...COUNTRIES, null, "never");
const channel = fc.constantFrom(...CHANNELS, null);
const where = fc.oneof(
  fc.constant(undefined),
  fc.record({ country }),
  fc.record({ channel }),
  fc.record({ country, channel }),
);
const narrowed = { event: maybeEvent, where };
const limit = fc.integer({ min: 1, max: 15 });
const segments = fc.record({
  all: fc.array(within(narrowed), { maxLength: 2 }),
  any: fc.array(within(narrowed), { maxLength: 2 }),
  none: fc.array(within(narrowed), { maxLength: 1 }),
});
const between = (unit, min) =>
  fc.tuple(minutesFromNow(min, 40), minutesFromNow(min, 40), fc.record(narrowed)).map(([a, b, rest]) => ({
    ...rest,
    by: unit,
    from: new Date(Math.min(a, b)).toISOString(),
    to: new Date(Math.max(a, b)).toISOString(),
  }));

const DETAILED_QUERIES = [
  ["uniques", within(narrowed)],
  ["series", within({ by, ...narrowed })],
  ["series", between("hour", -8 * 1440)],
  ["series", between("minute", -110)],
  ["breakdown", within({ by: fc.constantFrom("country", "channel"), limit, ...narrowed })],
  ["stats", within({ percentiles: fc.constant([0, 1, 50, 95, 100]), ...narrowed })],
  ["top", within({ limit, ...narrowed })],
  ["top", fc.record({ limit, minutes: fc.integer({ min: 1, max: 120 }), ...narrowed })],
  ["segment", segments],
  ["members", segments],
  [
    "funnel",
    within({
      events: fc.array(fc.constantFrom("view", "view", "cart", "buy"), { maxLength: 4 }),
      ordered: fc.constant(true),
      within: fc.constantFrom(undefined, 0, 30 * MINUTE, 3 * DAY),
    }),
  ],
  ["cohorts", QUERIES.cohorts],
  ["online", QUERIES.online],
];

export const detailedQuestions = (count, seed) =>
  DETAILED_QUERIES.flatMap(([method, query]) =>
    fc.sample(fc.noBias(query), { numRuns: count, seed }).map((each) => [method, each]),
  );

// What only kept events can answer.
const someOf = (name) => {
  const listed = fc.oneof(name, fc.array(name, { maxLength: 3 }));
  return fc.oneof(fc.constant(undefined), fc.constant(undefined), listed, fc.record({ not: listed }));
};
const conditions = {
  event: someOf(fc.constantFrom(...EVENT_NAMES, "view", "view", null)),
  item: fc.oneof(
    fc.constant(undefined),
    someOf(fc.oneof(numbered("sku-", 20), fc.constantFrom(...AWKWARD, null))),
  ),
  where: fc.record({ country: someOf(country), channel: someOf(channel) }),
};
const atLeast = fc.constantFrom(undefined, undefined, 1, 2, 3, 5);
const segmentOf = (selection) =>
  fc.record({
    all: fc.array(selection, { maxLength: 2 }),
    any: fc.array(selection, { maxLength: 2 }),
    none: fc.array(selection, { maxLength: 1 }),
  });
const simpleSegment = segmentOf(fc.oneof(within({ event: maybeEvent }), within({ ...conditions, atLeast })));
const selected = { ...conditions, among: fc.option(simpleSegment, { nil: undefined, freq: 2 }) };
/** Half of these ask for everything, since most mixes of conditions leave few events. */
const asked = (fields) => fc.oneof(within(fields), within({ ...selected, ...fields }));
const sort = fc.constantFrom("events", "users", "sum");
const dimension = fc.constantFrom("country", "channel");
const steps = {
  events: fc.array(fc.oneof(fc.constantFrom("view", "view", "cart", "buy"), fc.record(conditions)), {
    minLength: 1,
    maxLength: 3,
  }),
};
const window = fc.constantFrom(undefined, undefined, 0, 30 * MINUTE, 3 * DAY);

const EVENT_QUERIES = [
  ["uniques", asked({ atLeast })],
  ["series", within({ by, ...selected })],
  [
    "series",
    between("hour", -3 * 1440).chain((range) => fc.record(selected).map((rest) => ({ ...range, ...rest }))),
  ],
  ["breakdown", asked({ by: dimension, limit, sort })],
  ["stats", within({ percentiles: fc.constant([0, 50, 100]), ...selected })],
  ["top", asked({ limit, sort })],
  ["top", within({ limit, ...selected })],
  ["top", fc.record({ limit, sort, minutes: fc.integer({ min: 1, max: 3000 }), ...selected })],
  ["segment", segmentOf(asked({ atLeast }))],
  ["members", segmentOf(asked({ atLeast }))],
  ["funnel", asked(steps)],
  ["funnel", asked({ ...steps, ordered: fc.constant(true), within: window })],
  ["conversion", asked({ ...steps, within: window, by: fc.option(dimension, { nil: undefined }), limit })],
  ["cohorts", asked({ by, startEvent: maybeEvent, returnEvent: maybeEvent, unbounded: fc.boolean() })],
  [
    "visits",
    asked({
      by: fc.constantFrom(undefined, "day", "entryItem", "exitItem", "country"),
      idleMinutes: fc.constantFrom(undefined, 1, 600, 1440),
      limit,
    }),
  ],
];

export const eventQuestions = (count, seed) =>
  EVENT_QUERIES.flatMap(([method, query]) =>
    fc.sample(fc.noBias(query), { numRuns: count, seed }).map((each) => [method, each]),
  );

import fc from "fast-check";
import { expect, test } from "vitest";
import { ALL_DAYS, DAY, dayName, parseDay } from "../../src/analytics/time/days.js";
import { parseIsoTime } from "../../src/analytics/time/iso-time.js";
import { TimeZone } from "../../src/analytics/time/time-zone.js";

const paris = new TimeZone("Europe/Paris");

test("every day of the calendar reads back from its name", () => {
  const days = fc.integer({ min: ALL_DAYS.first, max: ALL_DAYS.last });
  fc.assert(
    fc.property(days, (day) => parseDay(dayName(day)) === day),
    { seed: 1, numRuns: 5000 },
  );
});

// Among these are a change at midnight, a change of half an hour, and a day that was skipped.
test.each(["America/Sao_Paulo", "America/Havana", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Kathmandu"])(
  "days in %s are Intl's",
  (timeZone) => {
    const zone = new TimeZone(timeZone);
    const calendar = new Intl.DateTimeFormat("sv-SE", { timeZone });
    const wrong = [];
    for (let time = Date.parse("2011-09-25"); time < Date.parse("2012-04-05"); time += DAY / 96) {
      if (dayName(zone.dayOf(time)) !== calendar.format(time)) wrong.push(time);
    }
    expect(wrong).toEqual([]);
  },
);

test.each([
  ["2026-07-01", "2026-06-30T22:00:00Z"],
  ["2026-07-01 10:30", "2026-07-01T08:30:00Z"],
  ["2026-12-01T10:30:15", "2026-12-01T09:30:15Z"],
  ["2026-12-01T10:30:15.1Z", "2026-12-01T10:30:15.100Z"],
  ["2026-12-01T10:30:15.123999+0530", "2026-12-01T05:00:15.123Z"],
  ["2026-12-01T10:30-08", "2026-12-01T18:30:00Z"],
  ["2026-12-01T24:00:00+01:00", "2026-12-01T23:00:00Z"],
  ["2016-12-31T23:59:60Z", "2016-12-31T23:59:59Z"],
  ["2026-03-29T02:30", "2026-03-29T01:30:00Z"],
  ["2026-10-25T02:30", "2026-10-25T00:30:00Z"],
])("%s in Paris is %s", (text, instant) => {
  expect(parseIsoTime(text, paris)).toBe(Date.parse(instant));
});

test.each([
  "",
  "01/12/2026",
  "2026-02-29",
  "2026-13-01",
  "2026-1x-01",
  "2026-12-01T",
  "2026-12-01T25:00",
  "2026-12-01T10:61",
  "2026-12-01T10:30+1",
  "2026-12-01T10:30:00 and more",
])("%j is not a time", (text) => {
  expect(parseIsoTime(text, paris)).toBeNaN();
});

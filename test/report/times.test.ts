import { describe, expect, it } from "vitest";
import { TimeZone } from "../../src/analytics/time/time-zone.js";
import { TimeReader } from "../../src/report/columns/times.js";

const read = (text, zone = "UTC", order = undefined) => new TimeReader(new TimeZone(zone), order).read(text);
const iso = (...args) => new Date(read(...args)).toISOString();

describe("times", () => {
  it.each([
    "2024-01-31T15:04:05Z",
    "2024-01-31 15:04:05",
    "2024-01-31t15:04:05z",
    "2024-01-31T16:04:05+01:00",
    "2024-01-31 10:04:05 -0500",
    "2024-01-31 15:04:05 UTC",
    "2024-01-31 15:04:05,000",
    "2024-01-31 15:04:05 +0000 UTC",
    "2024/1/31 15:04:05",
    "20240131150405",
    "20240131T150405Z",
    "1706713445",
    "1706713445.0",
    "1706713445000",
    "1706713445000000",
    "1706713445000000000",
    "31/01/2024 15:04:05",
    "31.01.2024, 15:04:05",
    "1/31/2024 3:04:05 PM",
    "31 JAN 2024 15:04:05",
    "31-Jan-24 15:04:05",
    "January 31st, 2024 at 3:04:05 p.m.",
    "31/Jan/2024:16:04:05 +0100",
    "Wed, 31 Jan 2024 15:04:05 GMT",
    "Wed Jan 31 15:04:05 +0000 2024",
    "Wed Jan 31 2024 16:04:05 GMT+0100 (Central European Standard Time)",
  ])("reads %s", (text) => expect(iso(text)).toBe("2024-01-31T15:04:05.000Z"));

  it.each(["2024-07-31", "20240731", "31 July 2024", "7/31/2024 12:00 AM"])("puts %s in the zone", (text) =>
    expect(iso(text, "Europe/Paris")).toBe("2024-07-30T22:00:00.000Z"),
  );

  it.each(["2024-01-31T15:04:05Z", "1706713445", "31 Jan 2024 15:04:05 GMT"])("leaves %s as it is", (text) =>
    expect(iso(text, "Asia/Tokyo")).toBe("2024-01-31T15:04:05.000Z"),
  );

  it.each([
    "",
    "soon",
    "2024-02-30",
    "20241301",
    "2024-01-31 25:00",
    "31/01/2024 13:00 PM",
    "31 Jan 2024 10:00 CST",
    "0001-01-01",
    "9999-12-31",
    "45322.5",
    "1.70671E+12",
    "10:30",
  ])("refuses %j", (text) => expect(read(text, "Europe/Paris")).toBeNaN());

  it("never guesses between day-first and month-first", () => {
    for (const text of ["01/02/2024", "1.2.2024 10:00", "13/01/24"])
      expect(() => read(text)).toThrow("--date-order");
    expect(iso("01/02/2024", "UTC", "dmy")).toMatch("2024-02-01");
    expect(iso("01/02/2024", "UTC", "mdy")).toMatch("2024-01-02");
    expect(iso("24/01/02", "UTC", "ymd")).toMatch("2024-01-02");
    expect(read("31/01/2024", "UTC", "mdy")).toBeNaN();
  });
});

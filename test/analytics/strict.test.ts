import { expect, test } from "vitest";
import { Analytics } from "../../src/analytics/index.js";
import { NOW } from "./generated.js";

const now = () => NOW;

test.each([
  [{ userId: "ann", event: "view", timestamp: 1 }, /no field "userId": did you mean "user"\?/],
  [{ user: "ann", timestamp: NOW }, /no field "timestamp": did you mean "time"\?/],
  [{ user: "ann", country: "FR" }, /no field "country": put it in props/],
  [{ user: "ann", value: 5 }, /no field "value": turn on the option values/],
  [{ user: "ann", props: { plan: "pro" } }, /"plan", which is not a dimension/],
  [{ user: "ann", time: NOW / 1000 }, /epoch seconds, so multiply it by 1000/],
  [{ user: "ann", time: NOW * 1000 }, /microseconds, so divide it by 1000/],
  [{ user: "ann", time: "2999-01-01" }, /more than ten years ahead/],
  [{ user: "ann", time: 0 }, /before 1973/],
])("strict refuses %j, alone and in a batch", async (event, mend) => {
  const site = new Analytics({ strict: true, dimensions: ["country"], now });
  await expect(site.track(event)).rejects.toThrow(mend);
  const batch = site.trackAll([{ user: "bo", time: NOW }, event]);
  await expect(batch).rejects.toThrow(mend);
  await expect(batch).rejects.toThrow(/at index 1/);
  expect(await site.series()).toMatchObject([{ events: 1, users: 1 }]);
});

test("strict also checks an event that takes the quick way", async () => {
  const site = new Analytics({ strict: true, now });
  for (const user of ["ann", "bo"]) await site.track({ user });
  await expect(site.track({ user: "cy", ts: NOW })).rejects.toThrow(/did you mean "time"/);
});

test("without the options, value, props and other fields are not read", async () => {
  const site = new Analytics({ now });
  await site.track({ user: "ann", value: "free", props: 7, referrer: 1 });
  expect(await site.series()).toEqual([
    { period: "2026-11-10", events: 1, users: 1, newUsers: 1, returning: 0, churned: 0 },
  ]);
});

test.each([
  [{ userId: "ann", event: "view" }, /no field "userId": did you mean "user"\?/],
  [{ usr: "ann", event: "view" }, /did you mean "user"/],
  [{ user: "ann", timestamp: NOW }, /did you mean "time"/],
  [{ user: "ann", time: NOW, event_name: "view" }, /did you mean "event"/],
  [{ user: "ann", time: NOW, item: "hat", event: "buy", event_id: 7 }, /did you mean "eventId"/],
  [{ user: "ann", time: NOW, properties: {} }, /did you mean "props"/],
  [{ user: "ann", time: NOW / 1000 }, /epoch seconds, so multiply it by 1000/],
  [{ user: "ann", eventId: "x".repeat(257) }, /256 characters at most/],
])("%j is refused by default, alone and in a batch", async (event, mend) => {
  const site = new Analytics({ dimensions: ["country"], now });
  await expect(site.track(event)).rejects.toThrow(mend);
  await expect(site.trackAll([{ user: "bo", time: NOW }, event])).rejects.toThrow(mend);
  expect(await site.series()).toMatchObject([{ events: 1, users: 1 }]);
});

test("a field beside the one that it resembles is the caller's own, and so is a date in 1970", async () => {
  const site = new Analytics({ now });
  await site.trackAll([
    { user: "ann", userId: 7, id: 1, time: NOW, timestamp: 1, items: 3, url: "/" },
    { user: "bo", time: new Date(NOW / 1000) },
  ]);
  expect(await site.uniques()).toBe(2);
});

test("strict takes id for the event's own if there is a user, and else for the user's", async () => {
  const site = new Analytics({ strict: true, now });
  await expect(site.track({ user: "ann", id: 7 })).rejects.toThrow(/"id": did you mean "eventId"\?$/);
  await expect(site.track({ event: "view", id: 7 })).rejects.toThrow(/did you mean "user"/);
});

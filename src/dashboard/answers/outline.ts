// What is known of a subject before any figure is asked for.

import { eventNamesOf, outlineOf, type Outline as SiteOutline } from "../../analytics/query/outline.js";
import { dayName } from "../../analytics/time/days.js";
import { TimeZone } from "../../analytics/time/time-zone.js";
import type { Outline } from "../protocol.js";
import type { Subject } from "../subject.js";

const MAX_EVENT_NAMES = 1000;
const USUAL_SETUP = 'await site.track({ user: "ann", event: "pageview", item: "/" });';

export interface Known extends Subject, SiteOutline, Pick<Outline, "today" | "hasTimes"> {
  zone: TimeZone;
}

export async function knownOf(subject: Subject): Promise<Known> {
  const { site, loaded } = subject;
  const found = await outlineOf(site);
  const zone = new TimeZone(found.timeZone);
  const today = zone.dayOf(found.now);
  return {
    ...subject,
    ...found,
    ...(loaded && { firstDay: loaded.range.from, lastDay: loaded.range.to }),
    zone,
    today: dayName(today),
    // Files whose last event is at midnight exactly most likely have dates with no times.
    hasTimes: !loaded || zone.dayOf(found.now - 1) === today,
  };
}

export async function outline(known: Known): Promise<Outline> {
  const { site, setup = USUAL_SETUP, isStill, loaded, warning, prepare, zone, ...facts } = known;
  const events = await eventNamesOf(site);
  return {
    ...facts,
    events: events.slice(0, MAX_EVENT_NAMES),
    isLive: !isStill,
    notes: loaded?.notes,
    hasUsers: loaded?.hasUsers ?? true,
    hasPages: loaded?.hasPages ?? (facts.hasDailyVisitors || events.includes("pageview")),
    warning: warning?.(),
    setup,
  };
}

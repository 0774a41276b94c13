// From what a caller passes as an event to a row.

import { tagOf } from "../../bytes.js";
import { checkFields, nameOf, shown } from "../checks.js";
import { ALL_DAYS, DAY } from "../days.js";
import type { Features } from "../features.js";
import { parseIsoTime } from "../iso-time.js";
import type { Namespace } from "../namespace.js";
import type { AnalyticsEvent } from "../types.js";
import type { Batch, Day } from "./batch.js";
import type { Details } from "./details.js";
import { checkStrictFields, checkStrictTime, isPlausible, latestPlausible } from "./strict.js";

// A day inside the calendar's ends, so that no zone's offset takes a time out of it.
const EARLIEST = (ALL_DAYS.first + 1) * DAY;
const LATEST = ALL_DAYS.last * DAY;

export interface RowTaker {
  /** An empty name is none. */
  addRow(day: number, time: number, user: string, item: string, event: string): void;
}

function timeOf(space: Namespace, given: unknown): number {
  return isUsualTime(given) ? Math.floor(given) : otherTimeOf(space, given);
}

function otherTimeOf(space: Namespace, given: unknown): number {
  let time = Number.NaN;
  if (given === undefined) time = space.now();
  else if (typeof given === "string") time = parseIsoTime(given, space.zone);
  else if (tagOf(given) === "Date") time = (given as Date).getTime();
  if (time >= EARLIEST && time < LATEST) return Math.floor(time);
  throw new RangeError(`time must be epoch milliseconds, a Date or ISO 8601 text, not ${shown(given)}`);
}

function check(event: AnalyticsEvent, { hasDetails, strict }: Features): void {
  if (Array.isArray(event))
    throw new TypeError("An event must be an object, not an array: give a list of events to trackAll");
  if (typeof event !== "object" || event === null)
    throw new TypeError(`An event must be an object, not ${shown(event)}`);
  // Other fields are the caller's own, unless they are all there is: then ours are misspelt.
  if (event.item === undefined && event.event === undefined && !strict)
    checkFields(event, "An event", [
      "user",
      "item",
      "event",
      "time",
      ...(hasDetails ? ["value", "props"] : []),
    ]);
}

function checkStrictly(space: Namespace, event: AnalyticsEvent, features: Features): void {
  checkStrictFields(event, features);
  const { time } = event;
  if (time === undefined) return;
  checkStrictTime(
    typeof time === "number" && Number.isFinite(time) ? time : timeOf(space, time),
    time,
    space.now(),
  );
}

/** Adds nothing if it throws. */
export function addEvent(space: Namespace, taker: RowTaker, event: AnalyticsEvent, details?: Details): void {
  const features = details?.features ?? space.features;
  if (typeof event !== "object" || event?.user === undefined) check(event, features);
  if (features.strict) checkStrictly(space, event, features);
  const time = timeOf(space, event.time);
  const user = nameOf(event.user, "user");
  const item = nameOf(event.item, "item");
  const name = nameOf(event.event, "event");
  if (features.hasDetails) details?.pushEvent(event);
  taker.addRow(space.zone.dayOf(time), time, user, item, name);
}

export function addToBatch(space: Namespace, batch: Batch, event: AnalyticsEvent): void {
  addEvent(space, batch, event, batch.details);
  if (space.embedded) return;
  // The caller may change the event, or use it again, before it is written.
  const { user, item, event: name, value, props } = event;
  const copied = tagOf(props) === "Object" ? { ...(props as object) } : props;
  batch.events.push({
    ...event,
    user,
    item,
    event: name,
    time: batch.times[batch.size - 1],
    value,
    props: copied,
  });
}

export function withIndex(error: unknown, index: number, isOneOfMany = index > 0): unknown {
  if (isOneOfMany && error instanceof Error)
    error.message += ` (at index ${index}${index > 0 ? "; the events before it were recorded" : ""})`;
  return error;
}

const LONGEST_USUAL_NAME = 4096;

export const isUsualTime = (time: unknown): time is number =>
  typeof time === "number" && time >= EARLIEST && time < LATEST;

/** The caller takes an event that is refused the slow way, which says why. */
function tookDetails(details: Details, event: AnalyticsEvent): boolean {
  try {
    if (details.features.strict) checkStrictFields(event, details.features);
    if (details.features.hasDetails) details.pushEvent(event);
    return true;
  } catch {
    return false;
  }
}

/** Adds events for as long as they need no checks or conversion, in one tight loop. Gives the index where it stopped. */
export function addUsualEvents(
  space: Namespace,
  batch: Batch,
  events: readonly AnalyticsEvent[],
  from: number,
  to: number,
): number {
  batch.reserve(to - from);
  const { zone } = space;
  const { users, items, times, groupOfRow, details } = batch;
  const { strict, hasDetails } = details.features;
  const lastPlausible = strict ? latestPlausible(space.now()) : 0;
  let day: Day | undefined;
  let [dayStart, dayEnd, earliest, latest] = [0, 0, Infinity, -Infinity];
  // The names are joined in variables, since storing each longer text in an object costs the collector's barrier.
  let [userText, itemText, noUsers, noItems] = ["", "", 0, 0];
  let row = batch.size | 0;
  users.reserve(to - from);
  items.reserve(to - from);
  const [userEnds, itemEnds] = [users.ends, items.ends];
  let [userEnd, itemEnd] = [userEnds[row] | 0, itemEnds[row] | 0];
  let at = from;
  try {
    for (; at < to; at++, row++) {
      const given = events[at];
      if (typeof given !== "object" || given === null) break;
      const { user, item = "", event = "", time } = given;
      if (typeof user !== "string" || typeof item !== "string" || typeof event !== "string") break;
      const userLength = user.length;
      const itemLength = item.length;
      if (userLength > LONGEST_USUAL_NAME || itemLength > LONGEST_USUAL_NAME || !isUsualTime(time)) break;
      if (strict && !isPlausible(time, lastPlausible)) break;
      if ((strict || hasDetails) && !tookDetails(details, given)) break;
      const whole = Math.floor(time);
      times[row] = whole;
      if (whole < earliest) earliest = whole;
      if (whole > latest) latest = whole;
      if (day === undefined || whole < dayStart || whole >= dayEnd) {
        const previous: Day | undefined = day;
        day = batch.dayAt(zone.dayOf(whole));
        // Events in no order would pay for the day's bounds and never use them.
        dayStart = day === previous ? zone.startOf(whole, DAY) : 0;
        dayEnd = day === previous ? zone.endOf(whole, DAY) : 0;
      }
      const group = day.find(event) ?? batch.groupOf(day.number, event);
      group.count++;
      groupOfRow[row] = group.index;
      userText += user;
      itemText += item;
      userEnd += userLength;
      itemEnd += itemLength;
      userEnds[row + 1] = userEnd;
      itemEnds[row + 1] = itemEnd;
      if (userLength === 0) noUsers++;
      if (itemLength === 0) noItems++;
    }
  } finally {
    // An event's getter may throw.
    batch.size = row;
    batch.widen(earliest, latest);
    users.pushJoined(userText, at - from, noUsers);
    items.pushJoined(itemText, at - from, noItems);
  }
  return at;
}

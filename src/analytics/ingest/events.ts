// From what a caller passes as an event to a row.

import { tagOf } from "../../bytes.js";
import { asStored, checkFields, nameOf, shown } from "../checks.js";
import type { Features } from "../schema/features.js";
import type { Namespace } from "../schema/namespace.js";
import { ALL_DAYS, DAY } from "../time/days.js";
import { parseIsoTime } from "../time/iso-time.js";
import type { AnalyticsEvent } from "../types.js";
import type { Batch } from "./batch.js";
import { putDetails } from "./details.js";
import { checkNearMisses, nearMissIn } from "./near-misses.js";
import {
  checkStrictFields,
  checkStrictTime,
  isPlausible,
  isSeconds,
  latestPlausible,
  mayBeSeconds,
} from "./strict.js";
import { untimedOrderOf } from "./untimed.js";

// A day inside the calendar's ends, so that no zone's offset takes a time out of it.
const EARLIEST = (ALL_DAYS.first + 1) * DAY;
const LATEST = ALL_DAYS.last * DAY;
const LONGEST_EVENT_ID = 256;

function timeOf(space: Namespace, given: unknown): number {
  if (!isUsualTime(given)) return otherTimeOf(space, given);
  if (mayBeSeconds(given) && isSeconds(given, space.now())) checkStrictTime(given, given, space.now());
  return Math.floor(given);
}

function otherTimeOf(space: Namespace, given: unknown): number {
  let time = Number.NaN;
  if (given === undefined) time = space.now();
  else if (typeof given === "string") time = parseIsoTime(given, space.zone);
  else if (tagOf(given) === "Date") time = (given as Date).getTime();
  if (time >= EARLIEST && time < LATEST) return Math.floor(time);
  throw new RangeError(`time must be epoch milliseconds, a Date or ISO 8601 text, not ${shown(given)}`);
}

function eventIdOf(given: unknown): string {
  const id = asStored(nameOf(given, "eventId"));
  if (id.length <= LONGEST_EVENT_ID) return id;
  throw new RangeError(
    `eventId may have ${LONGEST_EVENT_ID} characters at most, and ${shown(id)} has ${id.length}`,
  );
}

function check(event: AnalyticsEvent, features: Features): void {
  const { hasDetails, strict } = features;
  if (Array.isArray(event))
    throw new TypeError("An event must be an object, not an array: give a list of events to trackAll");
  if (typeof event !== "object" || event === null)
    throw new TypeError(`An event must be an object, not ${shown(event)}`);
  checkNearMisses(event, features);
  // Other fields are the caller's own, unless they are all there is: then ours are misspelt.
  if (event.item === undefined && event.event === undefined && !strict)
    checkFields(event, "An event", [
      "user",
      "item",
      "event",
      "time",
      "eventId",
      ...(hasDetails ? ["value", "props"] : []),
    ]);
}

function checkStrictly(space: Namespace, event: AnalyticsEvent, features: Features): void {
  checkStrictFields(space, event, features);
  const { time } = event;
  if (time === undefined) return;
  checkStrictTime(
    typeof time === "number" && Number.isFinite(time) ? time : timeOf(space, time),
    time,
    space.now(),
  );
}

/** Adds no row if it throws. */
export function addToBatch(space: Namespace, batch: Batch, event: AnalyticsEvent): void {
  const { users, items, events, size, features } = batch;
  if (typeof event !== "object" || event?.user === undefined) check(event, features);
  if (features.strict) checkStrictly(space, event, features);
  else checkNearMisses(event, features);
  let time = timeOf(space, event.time);
  const eventId = event.eventId === undefined ? "" : eventIdOf(event.eventId);
  const { user, item, event: name } = event;
  const userName = nameOf(user, "user");
  const itemName = nameOf(item, "item");
  const eventName = nameOf(name, "event");
  batch.reserve(1);
  if (features.hasDetails) putDetails(batch, size, event);
  // Until the namespace is open, it is not known whether it keeps the order of events.
  if (
    event.time === undefined &&
    userName !== "" &&
    (features.keepEvents || features.sequences || !space.isOpen)
  ) {
    const now = time;
    time = untimedOrderOf(space).timeFor(userName, now);
    if (time > now) batch.nudged.add(size);
  }
  if (eventId !== "") batch.eventIds.set(size, eventId);
  batch.times[size] = time;
  users.codes[size] = users.own.push(userName);
  items.codes[size] = items.own.push(itemName);
  events.codes[size] = events.labels.codeOf(eventName);
  batch.size++;
  if (!batch.keepsCopies) return;
  // The caller may change the event, or use it again, before it is written.
  const { value, props } = event;
  batch.copies.push({
    ...event,
    user: userName,
    item,
    event: name,
    eventId,
    time: new Date(time),
    value,
    props: tagOf(props) === "Object" ? { ...(props as object) } : props,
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
function tookDetails(space: Namespace, batch: Batch, row: number, event: AnalyticsEvent): boolean {
  try {
    if (batch.features.strict) checkStrictFields(space, event, batch.features);
    putDetails(batch, row, event);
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
  const { times, features } = batch;
  const [users, items, { labels }] = [batch.users.own, batch.items.own, batch.events];
  const [userCodes, itemCodes, eventCodes] = [batch.users.codes, batch.items.codes, batch.events.codes];
  const { strict, hasDetails } = features;
  const now = space.now();
  const lastPlausible = latestPlausible(now);
  // The names are joined in variables, since storing each longer text in an object costs the collector's barrier.
  let [userText, itemText] = ["", ""];
  let row = batch.size | 0;
  users.reserve(to - from);
  items.reserve(to - from);
  const [userEnds, itemEnds] = [users.ends, items.ends];
  let [userCount, itemCount] = [users.count | 0, items.count | 0];
  let [userEnd, itemEnd] = [userEnds[userCount] | 0, itemEnds[itemCount] | 0];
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
      if (strict ? !isPlausible(time, lastPlausible) : mayBeSeconds(time) && isSeconds(time, now)) break;
      if (given.eventId !== undefined || nearMissIn(given, features) !== undefined) break;
      if ((strict || hasDetails) && !tookDetails(space, batch, row, given)) break;
      times[row] = Math.floor(time);
      eventCodes[row] = labels.codeOf(event);
      userText += user;
      itemText += item;
      userEnd += userLength;
      itemEnd += itemLength;
      userCodes[row] = userLength === 0 ? 0 : userCount++;
      itemCodes[row] = itemLength === 0 ? 0 : itemCount++;
      userEnds[userCount] = userEnd;
      itemEnds[itemCount] = itemEnd;
    }
  } finally {
    // An event's getter may throw.
    batch.size = row;
    users.pushJoined(userText, userCount - users.count);
    items.pushJoined(itemText, itemCount - items.count);
  }
  return at;
}

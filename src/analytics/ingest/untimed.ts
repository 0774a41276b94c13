// Each step of an ordered funnel must be later than the one before, and a program tracks many events in a millisecond. So
// an event with no time of its own is put a millisecond after its user's last such event, if the clock has not passed that.

import type { Namespace } from "../schema/namespace.js";

/** No event is put further than this many milliseconds after the clock. */
const LONGEST_LEAD = 1000;
/** It takes a clock that stands still to get this many. */
const MOST_USERS = 500_000;

class UntimedOrder {
  /** The last time of each user who has one that the clock has not passed. */
  readonly #lastTimes = new Map<string, number>();
  #clock = 0;

  timeFor(user: string, now: number): number {
    const lastTimes = this.#lastTimes;
    if (lastTimes.size >= MOST_USERS) lastTimes.clear();
    if (now !== this.#clock)
      for (const [other, time] of lastTimes)
        if (time < now || time > now + LONGEST_LEAD) lastTimes.delete(other);
    this.#clock = now;
    const time = Math.min((lastTimes.get(user) ?? now - 1) + 1, now + LONGEST_LEAD);
    lastTimes.set(user, time);
    return time;
  }

  /** The user's next event will come after the alias's last. */
  join(alias: string, user: string): void {
    const times = [alias, user].flatMap((id) => this.#lastTimes.get(id) ?? []);
    if (times.length > 0) for (const id of [alias, user]) this.#lastTimes.set(id, Math.max(...times));
  }
}

const byOwner = new WeakMap<object, Map<string, UntimedOrder>>();

/** All instances on the real clock that reach a namespace through one client share it. */
export function untimedOrderOf(space: Namespace): UntimedOrder {
  const owner = space.hasOwnClock ? space : space.client;
  const byName = byOwner.get(owner) ?? new Map<string, UntimedOrder>();
  const known = byName.get(space.name);
  if (known) return known;
  const order = new UntimedOrder();
  byOwner.set(owner, byName.set(space.name, order));
  return order;
}

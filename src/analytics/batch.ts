import type { Roster } from "./roster.js";

/** The events of one name, or of any name, on one day. Users are roster numbers. */
export class Activity {
  count = 0;
  readonly users: number[] = [];

  add(user: number): void {
    this.count++;
    if (user >= 0) this.users.push(user);
  }
}

export class DayBatch {
  readonly all = new Activity();
  readonly byEvent = new Map<string, Activity>();
  /** Roster numbers, once an event. */
  readonly items: number[] = [];
}

/** Events that wait to be written, grouped by the keys that they go to. */
export class Batch {
  size = 0;
  readonly days = new Map<number, DayBatch>();
  /** Users and times of the events that may be recent enough to count as online, side by side. */
  readonly seenUsers: number[] = [];
  readonly seenTimes: number[] = [];
  readonly users: Roster;
  readonly items: Roster;
  #lastDay = Number.NaN;
  #lastDayBatch = new DayBatch();

  constructor(users: Roster, items: Roster) {
    this.users = users;
    this.items = items;
  }

  add(day: number, user: string, item: string, event: string, seenAt: number | undefined): void {
    const dayBatch = day === this.#lastDay ? this.#lastDayBatch : this.#turnTo(day);
    const userNumber = user === "" ? -1 : this.users.numberOf(user);
    this.size++;
    dayBatch.all.add(userNumber);
    if (item !== "") dayBatch.items.push(this.items.numberOf(item));
    if (event !== "") {
      let activity = dayBatch.byEvent.get(event);
      if (!activity) {
        activity = new Activity();
        dayBatch.byEvent.set(event, activity);
      }
      activity.add(userNumber);
    }
    if (seenAt !== undefined && userNumber >= 0) {
      this.seenUsers.push(userNumber);
      this.seenTimes.push(seenAt);
    }
  }

  #turnTo(day: number): DayBatch {
    let dayBatch = this.days.get(day);
    if (!dayBatch) {
      dayBatch = new DayBatch();
      this.days.set(day, dayBatch);
    }
    this.#lastDay = day;
    this.#lastDayBatch = dayBatch;
    return dayBatch;
  }
}

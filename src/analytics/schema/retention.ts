import type { Bucket, Grain } from "../time/buckets.js";
import { ALL_DAYS, DAY, PRESENCE_HORIZON } from "../time/days.js";
import type { TimeZone } from "../time/time-zone.js";
import type { Settings } from "./settings.js";

/** How long each kind of key is kept. */
export class Retention {
  /** Whether the store is not known to leave keys with a TTL alone when it is full. */
  mayEvict = false;

  constructor(
    private readonly zone: TimeZone,
    private readonly settings: Settings,
  ) {}

  private get keepDays(): number | null {
    return this.settings.features.keepDays;
  }

  /** Whether keys get TTLs. If not, every lifetime is undefined. */
  get hasLifetimes(): boolean {
    return !this.mayEvict && !this.settings.features.hasNoTtls;
  }

  get lifetimeOfPresence(): number | undefined {
    return this.keepDays === null || !this.hasLifetimes ? undefined : 2 * PRESENCE_HORIZON;
  }

  oldestKeptDay(now: number): number {
    return this.keepDays === null ? ALL_DAYS.first : this.zone.dayOf(now) - this.keepDays;
  }

  /** The earliest start that a kept hour or minute can have. */
  oldestKeptStart({ option, length }: Grain, now: number): number {
    const start = now - (Number(this.settings.features[option]) + 1) * length + 1;
    return this.keepDays === null
      ? start
      : Math.max(start, this.zone.instantOf(this.oldestKeptDay(now) * DAY));
  }

  /** The TTL of a day's keys. It is not a deadline, so that the store's clock need not agree with ours. */
  lifetimeOf(day: number, now: number): number | undefined {
    const { keepDays } = this;
    return keepDays === null || !this.hasLifetimes
      ? undefined
      : this.zone.instantOf((day + 1 + keepDays) * DAY) - now;
  }

  lifetimeOfBucket({ day, grain, start }: Bucket, now: number): number | undefined {
    const ofDay = this.lifetimeOf(day, now);
    if (!grain || !this.hasLifetimes) return ofDay;
    return Math.min(
      ofDay ?? Infinity,
      start + (Number(this.settings.features[grain.option]) + 1) * grain.length - now,
    );
  }

  /** The first day whose events are still kept, if any are. */
  oldestEventDay(now: number): number {
    const { keepEvents } = this.settings.features;
    const oldest = this.oldestKeptDay(now);
    return typeof keepEvents === "number" ? Math.max(oldest, this.zone.dayOf(now) - keepEvents) : oldest;
  }

  lifetimeOfEvents(day: number, now: number): number | undefined {
    const { keepEvents } = this.settings.features;
    const ofDay = this.lifetimeOf(day, now);
    if (typeof keepEvents !== "number" || !this.hasLifetimes) return ofDay;
    return Math.min(ofDay ?? Infinity, this.zone.instantOf((day + 1 + keepEvents) * DAY) - now);
  }
}

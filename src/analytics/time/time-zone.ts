import { shown } from "../checks.js";
import { DAY } from "./days.js";
import { currentNameOf } from "./zone-names.js";

/** A zone's offsets during one UTC day. No zone changes its offset twice in a day. */
interface Offsets {
  before: number;
  changesAt: number;
  after: number;
}

const MAX_CACHED_DAYS = 50_000;

const modulo = (value: number, length: number): number => value - Math.floor(value / length) * length;

/** Converts between instants and a zone's wall clock. `Intl` is slow, so it is asked once a day, not once an event. */
export class TimeZone {
  /** The zone's current name, the same for every alias of it. */
  readonly name: string = "UTC";
  readonly #format?: Intl.DateTimeFormat;
  readonly #days = new Map<number, Offsets>();

  constructor(name: string) {
    if (name === "UTC") return;
    try {
      this.#format = new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" });
    } catch (cause) {
      throw new RangeError(`Unknown time zone ${shown(name)}: use an IANA name such as Europe/Paris`, {
        cause,
      });
    }
    this.name = currentNameOf(this.#format.resolvedOptions().timeZone);
  }

  dayOf(time: number): number {
    return Math.floor((this.#format ? time + this.#offsetAt(time) : time) / DAY);
  }

  /** The wall clock's reading, as milliseconds since its own 1970-01-01 00:00. */
  wallClockAt(time: number): number {
    return time + this.#offsetAt(time);
  }

  /** A reading that occurs twice is the earlier instant; one that is skipped moves forward. */
  instantOf(wallClock: number): number {
    const before = this.#offsetAt(wallClock - DAY);
    if (this.#offsetAt(wallClock - before) === before) return wallClock - before;
    const after = this.#offsetAt(wallClock + DAY);
    return wallClock - (this.#offsetAt(wallClock - after) === after ? after : before);
  }

  /**
   * The start of the wall clock's hour, minute or day that holds `time`, or the change of offset since then. So an hour
   * that occurs twice is two stretches, and in each the wall clock runs evenly.
   */
  startOf(time: number, length: number): number {
    const start = time - modulo(this.wallClockAt(time), length);
    return this.#changeIn(start, time) ?? start;
  }

  /** Where the next such stretch starts. */
  endOf(time: number, length: number): number {
    const end = time - modulo(this.wallClockAt(time), length) + length;
    return this.#changeIn(time, end) ?? end;
  }

  /** When the offset changes, after `from` and up to `to`. Requires: they are at most a day apart. */
  #changeIn(from: number, to: number): number | undefined {
    if (this.#offsetAt(from) === this.#offsetAt(to)) return undefined;
    const { before, changesAt, after } = this.#offsetsOn(from);
    return before !== after && changesAt > from ? changesAt : this.#offsetsOn(to).changesAt;
  }

  #offsetsOn(time: number): Offsets {
    const day = Math.floor(time / DAY);
    return this.#days.get(day) ?? this.#learn(day);
  }

  #offsetAt(time: number): number {
    if (!this.#format) return 0;
    const offsets = this.#offsetsOn(time);
    return time < offsets.changesAt ? offsets.before : offsets.after;
  }

  #learn(day: number): Offsets {
    let early = day * DAY;
    let late = early + DAY;
    const before = this.#ask(early);
    const after = this.#ask(late);
    while (before !== after && late - early > 1) {
      const middle = Math.floor((early + late) / 2);
      if (this.#ask(middle) === before) early = middle;
      else late = middle;
    }
    if (this.#days.size >= MAX_CACHED_DAYS) this.#days.clear();
    const offsets = { before, changesAt: late, after };
    this.#days.set(day, offsets);
    return offsets;
  }

  #ask(time: number): number {
    const parts = /GMT(\D)(\d\d):(\d\d)(?::(\d\d))?/.exec(this.#format?.format(time) ?? "");
    if (!parts) return 0;
    const seconds = Number(parts[2]) * 3600 + Number(parts[3]) * 60 + Number(parts[4] ?? 0);
    return seconds * (parts[1] === "+" ? 1000 : -1000);
  }
}

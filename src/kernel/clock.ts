/** The least by which two stamps differ, in milliseconds. A stamp is the time of a key's last use, for eviction. */
const TICK = 2 ** -16;
const STAMPS_A_READING = 256;
/**
 * If the caller yields after fewer stamps than this, caching the time saved less than the Promise that ends the caching
 * cost.
 */
const FEWEST_STAMPS_A_TASK = 4;

/**
 * The engine's time. Reading the system's clock costs as much as a whole command, so this reads it as seldom as it can.
 */
export class Clock {
  private readonly source: () => number;
  /** How many stamps share one reading of the time. It is 1 for the user's own clock, which may jump at any moment. */
  private readonly stampsAReading: number;
  private time = Number.NaN;
  private origin = Number.NaN;
  private lastStamp = 0;
  private stampsLeft = 0;
  /** Whether stamps count on from the last reading of the time. That ends when the caller yields to the event loop. */
  private isCaching = false;
  private readingsWhileCaching = 0;
  private readingsUntilCaching = 0;
  /** True while the time is being read, which may run the user's code. */
  isAsking = false;

  constructor(source?: () => number) {
    this.source = source ?? (() => Date.now());
    this.stampsAReading = source ? 1 : STAMPS_A_READING;
  }

  /** Returns the time in whole milliseconds. It stands still until `release`, so that one command sees one time. */
  now(): number {
    return Number.isNaN(this.time) ? this.ask() : this.time;
  }

  /** Reads the time now if the clock is the user's, which may throw. Call it before changes that cannot be undone. */
  readIfFallible(): void {
    if (this.stampsAReading === 1) this.now();
  }

  release(): void {
    this.time = Number.NaN;
  }

  /** Returns roughly the time, and always more than the last stamp, so that no two uses of keys tie. */
  stamp(): number {
    if (--this.stampsLeft < 0) this.refreshStamp();
    this.lastStamp += TICK;
    return this.lastStamp;
  }

  /** Counts stamps from the other clock's origin, so that those which it gave mean the same here. */
  continueFrom(other: Clock): void {
    this.origin = other.origin;
  }

  /** Returns the milliseconds since a stamp. */
  since(stamp: number): number {
    return Math.max(0, Math.ceil(this.elapsed() - stamp));
  }

  /**
   * Returns the milliseconds since the first reading. Stamps count from there, because a double near today's time is
   * too coarse to add a TICK to.
   */
  private elapsed(): number {
    if (Number.isNaN(this.origin)) this.origin = this.now();
    return this.now() - this.origin;
  }

  private ask(): number {
    this.isAsking = true;
    try {
      const reading = this.source();
      if (!Number.isFinite(reading)) throw new TypeError("The now option must give a number of milliseconds");
      this.time = Math.floor(reading);
      return this.time;
    } finally {
      this.isAsking = false;
    }
  }

  private refreshStamp(): void {
    this.stampsLeft = 0;
    this.lastStamp = Math.max(this.lastStamp, this.elapsed());
    if (this.stampsAReading === 1) return;
    if (!this.isCaching) {
      if (--this.readingsUntilCaching >= 0) return;
      this.isCaching = true;
      this.readingsWhileCaching = 0;
      void Promise.resolve().then(this.stopCaching);
    }
    this.readingsWhileCaching++;
    this.stampsLeft = this.stampsAReading - 1;
  }

  /**
   * Runs when the caller yields, after which any amount of time may pass. If it had made few calls, the next stamps
   * each read the time.
   */
  private readonly stopCaching = (): void => {
    const stamps = this.readingsWhileCaching * this.stampsAReading - this.stampsLeft;
    this.readingsUntilCaching = stamps < FEWEST_STAMPS_A_TASK ? STAMPS_A_READING : 0;
    this.isCaching = false;
    this.stampsLeft = 0;
  };
}

import { type Bulk, fromBinaryString } from "../bytes.js";
import { type Args, type Command, FAST } from "../kernel/command.js";
import type { Result } from "../shape.js";
import type { Connection } from "./connection.js";
import { shownParts } from "./shown.js";

const MOST_PARTS = 32;
const MOST_BYTES = 128;
/**
 * No fast command with few arguments takes nearly this long, so under a threshold of at least this, those are not timed
 * for the log.
 */
const QUICK_MICROSECONDS = 1000;
const FEW_ARGUMENTS = 16;

export class SlowLog {
  /** The least time, in microseconds, for which a command is logged. Below 0, nothing is logged. */
  threshold = 10_000;
  mostEntries = 128;
  private entries: Result[][] = [];
  private nextId = 0;

  get length(): number {
    return Math.min(this.entries.length, this.mostEntries);
  }

  needsTiming({ flags }: Command, args: Args): boolean {
    const { threshold } = this;
    return (
      threshold >= 0 && (!(flags & FAST) || args.length > FEW_ARGUMENTS || threshold < QUICK_MICROSECONDS)
    );
  }

  note({ address, name }: Connection, given: Bulk, command: Command, args: Args, milliseconds: number): void {
    const microseconds = Math.round(1000 * milliseconds);
    if (this.threshold < 0 || microseconds < this.threshold) return;
    const parts = shownParts(given, command, args, MOST_PARTS, MOST_BYTES).map(fromBinaryString);
    this.entries.push([this.nextId++, Math.floor(Date.now() / 1000), microseconds, parts, address, name]);
    if (this.entries.length > 2 * this.mostEntries) this.entries = this.latest(Infinity).reverse();
  }

  /** Returns up to `count` entries, the newest first. */
  latest(count: number): Result[][] {
    return this.entries.slice(this.entries.length - Math.min(count, this.length)).reverse();
  }

  clear(): void {
    this.entries = [];
  }
}

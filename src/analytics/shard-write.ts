import { dayName } from "./days.js";
import type { ShardKeys } from "./keys.js";
import type { Namespace } from "./namespace.js";
import type { Command } from "./port.js";

/** One shard's part of a batch, gathered into a transaction. */
export class ShardWrite {
  readonly #commands: Command[] = [];
  readonly #days = new Set<number>();

  constructor(
    private readonly space: Namespace,
    readonly keys: ShardKeys,
    private readonly now: number,
  ) {}

  add(command: Command): void {
    this.#commands.push(command);
  }

  /** Follows the changes to one of a day's keys, so that the day is indexed and the key expires with it. */
  changed(key: string, day: number): void {
    this.#days.add(day);
    const expiry = this.space.expiry(key, day, this.now);
    if (expiry) this.add(expiry);
  }

  /** Gives whether the shard gained a day. */
  async send(): Promise<boolean> {
    const { space, keys } = this;
    const index = Array.from(this.#days, (day): Command => ["zadd", keys.days, day, dayName(day)]);
    if (index.length > 0 && space.keepDays !== null) {
      this.add(["zremrangebyscore", keys.days, "-inf", `(${space.oldestKeptDay(this.now)}`]);
    }
    const replies = await space.run(keys, index.concat(this.#commands));
    return index.some((_, i) => Number(replies[i]) > 0);
  }
}

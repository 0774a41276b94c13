// What a collector keeps for one day. It is in the store, so that a restart keeps it and several processes share it.
//
//   visitor-key    "20788 k3F…"                   the day's number, and the key of its visitors' hashes
//   sources        hash, by visitor               when the visitor was last seen, and the visit's source, medium and campaign
//   new-names      hash, by column                how many names were new today
//   names          sorted set of [column, name]   the day on which each name was last used
//
// The next day's first event replaces the key and deletes the two hashes, in one transaction.

import { namespaceKey } from "../../analytics/schema/keys.js";
import type { Namespace } from "../../analytics/schema/namespace.js";
import type { Command } from "../../analytics/store/port.js";
import { storeOf } from "../../analytics/store/stores.js";
import { newToken } from "../../analytics/store/tokens.js";
import { DAY, MINUTE } from "../../analytics/time/days.js";
import { encoder } from "../../bytes.js";

/** Of eight characters and 48 bits each. */
const TOKENS_A_KEY = 6;
const VISITOR_BYTES = 12;
/** As in `visits`. */
const IDLE_MS = 30 * MINUTE;
/** A name that has not been used for so many days is new again. */
const NAME_DAYS = 30;
const MOST_REMEMBERED_NAMES = 50_000;

export const OTHER_NAME = "(other)";

/** A visit's source, medium and campaign. */
export type Source = [source: string, medium: string, campaign: string];

/** Gives the day's key, or a later day's if another process has got there first. */
async function keyFor(space: Namespace, day: number): Promise<string> {
  const [home] = space.shards;
  const key = home.collector("visitor-key");
  for (;;) {
    const [[stored]] = (await space.commands.run(home, [["mget", key]])) as (string | null)[][];
    if (stored !== null && Number.parseInt(stored, 10) >= day) return stored;
    // The key goes at the day's end even if no event comes, unless a TTL would let the store evict it sooner.
    const lifetime = space.retention.hasLifetimes
      ? ["PX", Math.max(1, space.zone.instantOf((day + 1) * DAY) - space.now())]
      : [];
    const writes: Command[] = [
      ["set", key, `${day} ${Array.from({ length: TOKENS_A_KEY }, newToken).join("")}`, lifetime],
      ["del", home.collector("sources"), home.collector("new-names")],
      ["zremrangebyscore", home.collector("names"), "-inf", `(${day - NAME_DAYS}`],
    ];
    if (!(await space.commands.commit(home, { expected: [[["get", key], stored]], writes, isRemoval: true })))
      continue;
    // This key tells a dashboard that visitors are new each day, and here that there has been an earlier key.
    const marker = namespaceKey(space.name, "collector");
    const [hasCollected] = await space.port.run(marker, [["exists", marker]]);
    if (Number(hasCollected) === 1) storeOf(space).eraseHistory();
    else await space.port.run(marker, [["set", marker, 1]]);
  }
}

export class CollectorDay {
  /** By column and name, whether it may be used. */
  readonly #verdicts = new Map<string, Promise<boolean>>();

  private constructor(
    private readonly space: Namespace,
    readonly number: number,
    private readonly key: CryptoKey,
  ) {}

  static async open(space: Namespace, number: number): Promise<CollectorDay> {
    await space.checkSettings("write");
    const secret = encoder.encode(await keyFor(space, number)) as BufferSource;
    const key = await crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, [
      "sign",
    ]);
    return new CollectorDay(space, number, key);
  }

  async visitorFor(address: string, agent: string): Promise<string> {
    const hash = await crypto.subtle.sign(
      "HMAC",
      this.key,
      encoder.encode(JSON.stringify([address, agent])) as BufferSource,
    );
    return btoa(String.fromCharCode(...new Uint8Array(hash, 0, VISITOR_BYTES)));
  }

  /** An event's own source, or else that of its visitor's visit. */
  async sourceFor(visitor: string, own: Source | undefined, now: number): Promise<Source | undefined> {
    const key = this.#keyOf("sources");
    const [stored] = own ? [] : await this.#run(["hget", key, visitor]);
    const [seenAt, earlier]: [number, Source?] = stored ? JSON.parse(String(stored)) : [0];
    const source = own ?? (now - seenAt <= IDLE_MS ? earlier : undefined);
    if (source) await this.#run(["hset", key, visitor, JSON.stringify([now, source])]);
    return source;
  }

  /** Gives the name, or `OTHER_NAME` if it is new and the column has had `most` new ones today. */
  async admit(column: string, name: string, most: number): Promise<string> {
    if (name === "") return name;
    const entry = JSON.stringify([column, name]);
    if (this.#verdicts.size >= MOST_REMEMBERED_NAMES) this.#verdicts.clear();
    const verdict = this.#verdicts.get(entry) ?? this.#judge(column, entry, most);
    this.#verdicts.set(entry, verdict);
    try {
      return (await verdict) ? name : OTHER_NAME;
    } catch (error) {
      this.#verdicts.delete(entry);
      throw error;
    }
  }

  async #judge(column: string, entry: string, most: number): Promise<boolean> {
    const names = this.#keyOf("names");
    const [lastDay] = await this.#run(["zscore", names, entry]);
    if (
      lastDay === null &&
      Number((await this.#run(["hincrby", this.#keyOf("new-names"), column, 1]))[0]) > most
    )
      return false;
    if (lastDay === null || Number(lastDay) < this.number)
      await this.#run(["zadd", names, this.number, entry]);
    return true;
  }

  #keyOf(name: "sources" | "names" | "new-names"): string {
    return this.space.shards[0].collector(name);
  }

  #run(command: Command): Promise<unknown[]> {
    return this.space.commands.run(this.space.shards[0], [command]);
  }
}

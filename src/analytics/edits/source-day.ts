// One day of a merge's source: who it is, by its stamps, and what the target has of it.

import { Tally } from "../../client/lite-tally.js";
import { type Stamp, stampOf } from "../indexes/stamps.js";
import { allFinished, sortedEntries } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { ifWritable } from "../store/server/refusals.js";
import { dayName } from "../time/days.js";
import { Ledger } from "./ledger.js";
import type { UserMerge } from "./merge-users.js";

const WRITES = "writes";

/** A day from a release without stamps goes by a digest of its contents, so that its copies are known as one. */
async function digestOf(source: Namespace, users: UserMerge, day: number): Promise<string> {
  const db = new Tally();
  try {
    for (const shard of source.shards) {
      const keys = shard.of(day);
      const counts = [
        await source.commands.readHash(shard, keys.counters),
        await source.commands.readHash(shard, keys.items, "zscan"),
      ];
      db.append("day", JSON.stringify(counts.map(sortedEntries)));
      if (source.counting === "hll")
        db.append("day", (await source.port.readBytes([keys.users("")]))[0] ?? "");
      else db.append("day", JSON.stringify((await users.idsIn(shard, { users: keys.users("") })).sort()));
    }
    return String(db.digest("day"));
  } finally {
    db.close();
  }
}

export class SourceDay {
  private constructor(
    private readonly source: Namespace,
    readonly day: number,
    /** For the source's shards that have the day. */
    private readonly parts: Map<ShardKeys, Stamp & { ledger: Ledger }>,
  ) {}

  static async open(target: Namespace, source: Namespace, users: UserMerge, day: number): Promise<SourceDay> {
    const stamps = await allFinished(source.shards.map((shard) => stampOf(source, shard, day)));
    const digest = stamps.includes(undefined) ? await digestOf(source, users, day) : "";
    const parts = new Map<ShardKeys, Stamp & { ledger: Ledger }>();
    for (const shard of source.shards) {
      let stamp = stamps[shard.number];
      if (stamp === undefined) {
        // The source keeps the digest if it can, so that the day is still known once it has grown.
        const token = `${digest}-${shard.number}`;
        await ifWritable(source.commands.run(shard, [["hsetnx", shard.stamps, dayName(day), token]]));
        stamp = (await stampOf(source, shard, day)) ?? { token, writes: "0" };
      }
      if (stamp) parts.set(shard, { ...stamp, ledger: new Ledger(target, day, stamp.token) });
    }
    return new SourceDay(source, day, parts);
  }

  get ledgers(): Map<ShardKeys, Ledger> {
    return new Map(Array.from(this.parts, ([shard, { ledger }]) => [shard, ledger]));
  }

  /** Whether the target has all that the day held when it was opened. */
  async isMerged(): Promise<boolean> {
    const verdicts = Array.from(
      this.parts.values(),
      async ({ ledger, writes }) => (await ledger.read(WRITES)) === writes,
    );
    return (await allFinished(verdicts)).every(Boolean);
  }

  async noteAsMerged(): Promise<void> {
    for (const { ledger, writes } of this.parts.values()) await ledger.note(WRITES, writes);
  }

  /** Call this between reading from a shard and adding what was read, which must belong to the day that was opened. */
  async confirm(shard: ShardKeys): Promise<void> {
    const stamp = await stampOf(this.source, shard, this.day);
    if (stamp !== undefined && stamp?.token !== this.parts.get(shard)?.token)
      throw new Error(`The source's ${dayName(this.day)} was deleted during the merge: run it again`);
  }
}

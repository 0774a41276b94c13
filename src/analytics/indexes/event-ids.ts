// The `eventId`s of the last `dedupeHours`. An event writes to its user's shard and to its item's, and each of those notes
// the id in its sorted set `seen`, in the transaction that has its part of the event. So an event that comes again is
// ignored by the shards that have it, and finished by any that a crash kept it from.
//
// Two events with one id may also differ in their shards. So with several shards, the first claims the id in the sorted set
// `claims` of the id's own shard, for its own pair of shards. An event with another pair is ignored.
//
//   a score in `seen`      [the second at which it came][the event's day]
//   a score in `claims`    [the second at which it came][the user's shard and the item's]
//
// The second part has 21 bits. `deleteDays` finds a day's ids by it, since those events must count if they come again.

import type { Rows } from "../../wasm/values/column.js";
import type { Batch } from "../ingest/batch.js";
import { groupBy, pagesOf } from "../lists.js";
import { MAX_SHARDS, type ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import { MOST_ARGUMENTS } from "../store/commit.js";
import type { Span } from "../time/days.js";
import type { Index } from "./index-type.js";

const DETAILS = 2 ** 21;

const detailIn = (score: number): number => ((score % DETAILS) + DETAILS) % DETAILS;
const scoreOf = (now: number, detail: number): number => Math.floor(now / 1000) * DETAILS + detailIn(detail);

/** Ids that score less have been kept long enough. */
export const leastKeptScore = ({ features }: Namespace, now: number): number =>
  scoreOf(now - features.dedupeHours * 3_600_000, 0);

/** An event that has an id. */
export class Identified {
  /** The shards that it writes to. */
  readonly shards: ShardKeys[];
  readonly claimShard: ShardKeys;
  readonly #pair: number;

  constructor(
    space: Namespace,
    { users, items }: Batch,
    readonly row: number,
    readonly id: string,
  ) {
    const { shards } = space;
    const user = users.shardAt(row, shards.length);
    const item = items.codes[row] === 0 ? user : items.shardAt(row, shards.length);
    this.shards = user === item ? [shards[user]] : [shards[user], shards[item]];
    this.claimShard = space.shardOf(id);
    this.#pair = user * MAX_SHARDS + item;
  }

  claimScore(now: number): number {
    return scoreOf(now, this.#pair);
  }

  owns(claim: number): boolean {
    return detailIn(claim) === this.#pair;
  }
}

/** A batch's first event with each id. Requires: aliases have been replaced by their people. */
export function identifiedIn(space: Namespace, batch: Batch): Identified[] {
  const firsts = new Map<string, Identified>();
  for (const [row, id] of batch.eventIds)
    if (!firsts.has(id)) firsts.set(id, new Identified(space, batch, row, id));
  return [...firsts.values()];
}

/** Of these rows, those that have no id and those of the given events. */
export function rowsToKeep(batch: Batch, rows: Rows, events: readonly Identified[]): Rows {
  const kept = new Set(events.map(({ row }) => row));
  return rows.filter((row) => !batch.eventIds.has(row) || kept.has(row));
}

export const eventIdsIndex: Index = {
  write(writing, { number, rows }) {
    const { space, batch, now } = writing;
    if (batch.eventIds.size === 0) return;
    for (const row of rows) {
      const id = batch.eventIds.get(row);
      if (id === undefined) continue;
      for (const shard of new Identified(space, batch, row, id).shards)
        writing.of(shard.number).noteEventId(id, scoreOf(now, number));
    }
  },

  list: () => ({}),
};

/** Lets the events of some days count if they come again. */
export async function freeEventIds(space: Namespace, { first, last }: Span): Promise<void> {
  const { commands } = space;
  for (const shard of space.shards) {
    for await (const page of commands.scan(shard, "zscan", shard.seen)) {
      const isInSpan = (at: number): boolean =>
        detailIn(detailIn(Number(page[at + 1])) - first) <= last - first;
      for (const ids of pagesOf(
        page.filter((_, at) => at % 2 === 0 && isInSpan(at)),
        MOST_ARGUMENTS,
      )) {
        if (space.shards.length > 1)
          for (const [home, own] of groupBy(ids, (id) => space.shardOf(id)))
            await commands.remove(home, [["zrem", home.claims, own]]);
        await commands.remove(shard, [["zrem", shard.seen, ids]]);
      }
    }
  }
}

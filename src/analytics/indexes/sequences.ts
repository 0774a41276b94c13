// The summary behind ordered funnels: each event's user and time, by event name. records.ts draws it.

import type { Namespace } from "../schema/namespace.js";
import { listedByEvent } from "./counters.js";
import { blanking } from "./events/blanking.js";
import { EventReader } from "./events/reader.js";
import type { Index } from "./index-type.js";

const hasSequences = ({ features }: Namespace): boolean => features.sequences && features.hasSummaries;

export const sequencesIndex: Index = {
  write(writing, { number, groups }) {
    const { space, batch } = writing;
    if (!batch.features.sequences || !hasSequences(space)) return;
    for (const { event, rows } of groups) {
      if (event === "") continue;
      for (const own of batch.users.byShard(rows, space.shards.length)) {
        const key = writing.keysOf(own.shard).sequence(event);
        writing.of(own.shard).appendSequence(key, number, own.rows);
        writing.written(own.shard, key);
      }
    }
  },

  list: (_space, shard, day) => ({
    lists: listedByEvent(shard, day, (keys, event) => [keys.sequence(event)]),
  }),

  async merge(merging, shard) {
    const { source, target, bucket } = merging;
    if (!hasSequences(target)) return;
    const reader = new EventReader(source, { listsRows: true });
    for (const event of await merging.events()) {
      const sequences = new Map([[event, 1]]);
      // A record that comes twice changes no answer, so the note need not go in the same transaction.
      const [ledger, name] = [merging.ledgerOf(shard), `sequence:${event}`];
      const merged = Number(await ledger.read(name));
      let read = 0;
      for await (const _ of reader.read([bucket.day], { sequences, shards: [shard] })) {
        const rows = reader.scan.takeRows();
        await merging.users.addSequence(bucket, event, rows.slice(Math.max(0, merged - read)));
        read += rows.length;
      }
      if (read <= merged) continue;
      await merging.users.flush();
      await ledger.note(name, String(read));
    }
  },

  async tracesOn(search) {
    const { space, bucket, events } = search;
    if (!hasSequences(space) || !search.isErasing) return [];
    const sequences = new Map([...events].filter(Boolean).map((event) => [event, 1]));
    return blanking(search, space.retention.lifetimeOf(bucket.day, space.now()), sequences);
  },
};

// A day's items with their numbers of events: in all as a sorted set, and for each event name as a hash. An item is counted
// in its own shard.

import type { Count } from "../edits/ledger.js";
import { groupBy } from "../lists.js";
import { listedByEvent } from "./counters.js";
import type { Index } from "./index-type.js";

export const itemsIndex: Index = {
  write(writing, { rows, groups }) {
    const { space, batch } = writing;
    for (const { event, rows: ofEvent } of groups) {
      if (event === "" || space.omits.itemsByEvent) continue;
      for (const own of batch.items.byShard(ofEvent, space.shards.length))
        writing
          .of(own.shard)
          .tally(writing.keysOf(own.shard).itemsOf(event), batch.items, own.rows, writing.lifetime);
    }
    for (const own of batch.items.byShard(rows, space.shards.length)) {
      const { items } = writing.keysOf(own.shard);
      writing.of(own.shard).countItems(items, own.rows);
      writing.written(own.shard, items);
    }
  },

  list: (_space, shard, day) => ({
    keys: [shard.of(day).items],
    lists: listedByEvent(shard, day, (keys, event) => [keys.itemsOf(event)]),
  }),

  async merge(merging, shard) {
    const { source, target, day } = merging;
    const key = shard.of(day).items;
    const items = await source.commands.readHash(shard, key, "zscan");
    for (const [home, own] of groupBy(items, ([item]) => target.shardOf(item))) {
      const into = home.of(day).items;
      const counts = own.map(
        ([name, note]): Count => ({
          name,
          note,
          add: (writer, before) => writer.incrementScore(into, name, Number(note) - Number(before)),
        }),
      );
      await merging.addCounts({ shard, key, counts }, { shard: home, keys: [into] });
    }
    for (const event of await merging.events())
      await merging.addHash(shard, (own) => own.of(day).itemsOf(event));
  },
};

// A day's users: all of them, and those of each event name.

import { eventsOn, listedByEvent } from "./counters.js";
import type { Index } from "./index-type.js";

export const usersIndex: Index = {
  write(writing, { number, rows, groups }) {
    const { users } = writing.batch;
    const shards = writing.space.shards.length;
    for (const own of users.byShard(rows, shards)) {
      const writer = writing.of(own.shard);
      const key = writing.keysOf(own.shard).users("");
      writer.meetUsers(own.rows);
      writer.addUsers(key, own.rows);
      writing.written(own.shard, key);
    }
    for (const { event, rows: ofEvent } of groups) {
      if (event === "") continue;
      for (const own of users.byShard(ofEvent, shards))
        writing.of(own.shard).addToEvent(number, event, own.rows, groups.length, writing.lifetime);
    }
  },

  list: (_space, shard, day) => ({
    keys: [shard.of(day).users("")],
    lists: listedByEvent(shard, day, (keys, event) => [keys.users(event), keys.roll(event)]),
  }),

  async merge(merging, shard) {
    const { bucket } = merging;
    for (const event of ["", ...(await merging.events())])
      await merging.users.addPlace(shard, { bucket, event }, { bucket, event });
  },

  // The search itself has looked among all of the day's users.
  async tracesOn(search) {
    const { bucket } = search;
    const named = await search.among(
      (await eventsOn(search.space, bucket.day)).map((event) => ({ bucket, event })),
    );
    for (const { event } of named.places) search.events.add(event);
    return named.traces;
  },
};

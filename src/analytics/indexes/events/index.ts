// The kept events, and the moves that say whose they are now. Neither is merged key by key: a merge records such a day's
// events anew.

import { groupBy } from "../../lists.js";
import type { Trace } from "../../people/traces.js";
import type { Index } from "../index-type.js";
import { blanking, blanks, movesTo } from "./blanking.js";
import { MOVE_BYTES } from "./moves.js";
import { openEvents } from "./reader.js";

export const eventsIndex: Index = {
  write(writing, day) {
    const { space, batch, now } = writing;
    if (!writing.keepsEvents) return;
    const lifetime = space.retention.lifetimeOfEvents(day.number, now);
    for (const { shard, rows } of batch.users.allByShard(batch.inOrder(day), space.shards.length)) {
      writing.of(shard).appendEvents(day.number, rows, lifetime);
      writing.listDay(shard);
    }
  },

  async list(space, shard, day) {
    const { length } = await openEvents(space, shard, day);
    // A writer may start the next part meanwhile, and a crash may have left drafts.
    const keys = shard.of(day);
    return {
      keys: Array.from({ length: length + 1 }, (_, part) => [keys.events(part), keys.draft(part)]).flat(),
    };
  },

  async tracesOn(search) {
    const { space, bucket, isErasing } = search;
    if (!space.features.keepEvents || !isErasing) return [];
    return blanking(search, space.retention.lifetimeOfEvents(bucket.day, space.now()));
  },
};

export const movesIndex: Index = {
  list: (_space, shard, day) => ({ keys: [shard.of(day).moves] }),

  async tracesOn(search) {
    const { space, subject, bucket } = search;
    if (!space.features.keepEvents && !space.features.sequences) return [];
    if (!search.isErasing) {
      const give: Trace["give"] = (to, person, now) => {
        for (const number of subject.numbers) to.addMove(bucket.day, subject.shard, number, person, now);
      };
      return subject.numbers.length > 0 ? [{ give, erasers: [] }] : [];
    }
    const lifetime = space.retention.lifetimeOf(bucket.day, space.now());
    return Array.from(
      groupBy(await movesTo(search), ({ shard }) => shard),
      ([shard, moves]) =>
        blanks(
          shard,
          shard.of(bucket.day).moves,
          moves.map(({ position }) => position),
          MOVE_BYTES,
          lifetime,
          true,
        ),
    );
  },
};

// Details that are added up as they come. cells.ts says how.

import { allFinished } from "../../lists.js";
import { type Facet, WHOLE } from "../../schema/features.js";
import type { ShardKeys } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import type { Command } from "../../store/port.js";
import type { Bucket } from "../../time/buckets.js";
import { dayBucket } from "../../time/buckets.js";
import { hoursAndMinutesOf } from "../calendar.js";
import type { Index, Listing } from "../index-type.js";
import { type Cell, cellsIn, hasOwnUsers } from "./cells.js";
import { admitFrom, mergeCells } from "./merging.js";

const CELL_KINDS = ["users", "roll", "items", "histogram"] as const;
const FACET_KINDS = ["sums", "rests", "values", "vouched"] as const;

/** A day, and its hours and minutes. */
export async function bucketsOf(space: Namespace, shard: ShardKeys, day: number): Promise<Bucket[]> {
  return [dayBucket(space.zone, day), ...(await hoursAndMinutesOf(space, shard, day))];
}

export function listFacets(shard: ShardKeys, buckets: Bucket[], facets: Facet[]): Listing {
  const pairs = buckets.flatMap(({ name }) => facets.map((facet) => [name, facet.name]));
  return {
    keys: pairs.flatMap(([bucket, facet]) => FACET_KINDS.map((kind) => shard.key(kind, bucket, facet))),
    lists: pairs.map(([bucket, facet]) => ({
      key: shard.key("cells", bucket, facet),
      keysOf: (cells) => cells.flatMap((cell) => CELL_KINDS.map((kind) => shard.key(kind, bucket, cell))),
    })),
  };
}

export function listBuckets({ features, settings }: Namespace, shard: ShardKeys, buckets: Bucket[]): Listing {
  return {
    ...listFacets(shard, buckets, [WHOLE, ...features.facets, ...settings.droppedFacets]),
    erasers: buckets.flatMap(({ grain, name }): Command[] =>
      grain ? [["zrem", shard.indexOf(grain), name]] : [],
    ),
  };
}

export const summariesIndex: Index = {
  write(writing, day) {
    writing.cells?.write(day, writing);
  },

  list: async (space, shard, day) =>
    space.features.hasSummaries ? listBuckets(space, shard, await bucketsOf(space, shard, day)) : {},

  async merge(merging, shard) {
    const { source, target, day } = merging;
    const isKept = ({ grain, start }: Bucket): boolean =>
      !grain || start >= target.retention.oldestKeptStart(grain, target.now());
    const buckets = (await bucketsOf(source, shard, day)).filter(isKept);
    for (const facet of [WHOLE, ...target.features.facets]) {
      const admitted = await admitFrom(merging, facet);
      for (const bucket of buckets) await mergeCells(merging, shard, bucket, facet, admitted);
    }
  },

  /** It looks into an hour's cells only if the day's have the subject, and so on down. */
  async tracesOn(search) {
    const { space, bucket, events } = search;
    const [{ shard }, { facets, hasSummaries }] = [search.subject, space.features];
    if (!hasSummaries) return [];
    const isLikely = (cell: Cell): boolean => events.has(cell.event) && hasOwnUsers(cell.bucket, cell.facet);
    const ofDay = await search.among((await cellsIn(space, shard, bucket, facets)).filter(isLikely));
    const names = new Set(ofDay.places.map(({ name }) => name));
    const ofParts = await allFinished(
      (await hoursAndMinutesOf(space, shard, bucket.day)).map(async (part) => {
        const whole = await search.among((await cellsIn(space, shard, part, [WHOLE])).filter(isLikely));
        if (whole.places.length === 0) return [];
        const cells = (await cellsIn(space, shard, part, facets)).filter(({ name }) => names.has(name));
        return [...whole.traces, ...(await search.among(cells)).traces];
      }),
    );
    return [...ofDay.traces, ...ofParts.flat()];
  },
};

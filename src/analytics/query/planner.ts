// Chooses where an answer comes from: plain keys if it can, else kept events, else summaries.

import { ifCovered, type NotCoveredError } from "../errors.js";
import { allFinished, compareAsBytes, groupBy } from "../lists.js";
import type { Audience } from "../people/places.js";
import { Found } from "../people/places.js";
import type { Namespace } from "../schema/namespace.js";
import { BitReader } from "./bit-reader.js";
import { keptEvents } from "./origins/kept-events.js";
import { plainKeys } from "./origins/plain-keys.js";
import { sequences } from "./origins/sequences.js";
import { summaries } from "./origins/summaries.js";
import type { AudienceQuery, Group, Origin, Query } from "./query.js";
import { bestOf } from "./query.js";

const ORIGINS: readonly Origin[] = [plainKeys, keptEvents, summaries, sequences];

/** The refusal that asks the least of the user: the earliest first day, or else the last origin's missing option. */
function kindest(refusals: NotCoveredError[]): NotCoveredError {
  const dated = refusals.filter(({ firstDay }) => firstDay !== null);
  return (
    dated.sort((a, b) => compareAsBytes(String(a.firstDay), String(b.firstDay)))[0] ??
    refusals[refusals.length - 1]
  );
}

async function originFor(space: Namespace, query: Query & AudienceQuery): Promise<Origin> {
  const refusals: NotCoveredError[] = [];
  for (const origin of ORIGINS) {
    const verdict = await origin.judge(space, query);
    if (verdict === true) return origin;
    if (verdict) refusals.push(verdict);
  }
  throw kindest(refusals);
}

export const canAnswer = async (space: Namespace, query: Query): Promise<boolean> =>
  (await ifCovered(originFor(space, query))) !== undefined;

export async function groupsOf(space: Namespace, query: Query): Promise<Group[]> {
  return bestOf(await (await originFor(space, query)).groups(space, query), query);
}

/** Where the users of a query's events are. */
export async function audiencesOf(space: Namespace, query: AudienceQuery): Promise<Audience[]> {
  const { among, ...unnarrowed } = query.filter;
  // Who had an event does not depend on who else did, so bitmaps can be narrowed afterwards.
  if (among && space.counting === "bitmap") {
    const all = await audiencesOf(space, { ...query, filter: unnarrowed });
    const slices = groupBy(all, ({ bucket }) => query.sliceOf?.(bucket.day));
    const found: Found[] = [];
    for (const own of slices.values()) {
      const users = await allFinished(space.shards.map((shard) => new BitReader(space, shard).bitsOf(own)));
      users.forEach((bits, shard) => bits.narrow(among[shard], true));
      found.push(new Found(own[0].bucket, users));
    }
    return found;
  }
  const origin = await originFor(space, { ...query, users: true });
  return (await origin.audiences?.(space, query)) ?? [];
}

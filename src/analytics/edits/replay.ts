// Merges a day whose events the source has kept, by recording them anew. So the target gets whichever indexes it has.

import { anyName, EventReader } from "../indexes/events/reader.js";
import { originOf } from "../indexes/records.js";
import { Batch } from "../ingest/batch.js";
import { MOST_BATCH_BYTES, REMOTE_BATCH } from "../ingest/batch-limits.js";
import { addToBatch } from "../ingest/events.js";
import { uncoveredDays } from "../query/coverage.js";
import type { Choice } from "../schema/features.js";
import { Features } from "../schema/features.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Ledger } from "./ledger.js";
import type { UserMerge } from "./merge-users.js";
import type { SourceDay } from "./source-day.js";

/** The target's options, less those that some of the day's events were recorded without, which must stay uncovered. */
async function featuresOn(target: Namespace, source: Namespace, day: number): Promise<Features> {
  const choices: Choice[] = [];
  for (const name of target.features.recorded) {
    const value = target.features.choices.get(name) ?? false;
    const isDetail = name === "values" || Array.isArray(value);
    if (!isDetail || (await uncoveredDays(source, name, [day])).length === 0)
      choices.push([Array.isArray(value) ? "dimensions" : name, value]);
  }
  return new Features(choices);
}

export async function replayDay(
  target: Namespace,
  source: Namespace,
  users: UserMerge,
  from: SourceDay,
): Promise<void> {
  const { day, ledgers } = from;
  const features = await featuresOn(target, source, day);
  const { dimensions } = features;
  const columns = ["", "", ...dimensions].map((name) => anyName(name, true));
  const reader = new EventReader(source, { listsRows: true, columns });
  const batch = new Batch();
  batch.begin(features);
  /** The shard that is being read: how many of its rows have been, and how many the target had already. */
  let log: { shard: ShardKeys; read: number; merged: number } | undefined;
  async function flush(): Promise<void> {
    if (!log || batch.size === 0) return;
    await from.confirm(log.shard);
    batch.seal(target.zone);
    await ledgers.get(log.shard)?.addRows(users.roster, batch, batch.everyRow(), log.read - batch.size);
    batch.clear();
  }
  for await (const { shard } of reader.read([day], { needsEvents: true, shards: [...ledgers.keys()] })) {
    if (shard !== log?.shard) {
      await flush();
      log = { shard, read: 0, merged: Math.min(...(await (ledgers.get(shard) as Ledger).rowsByShard())) };
    }
    const all = reader.scan.takeRows();
    const rows = all.slice(Math.max(0, log.merged - log.read));
    log.read += all.length - rows.length;
    const ids = await users.namesOf(rows.map(({ id }) => id));
    for (const [at, { codes, time, value }] of rows.entries()) {
      const [event, item, ...props] = codes.map((code, column) => reader.scan.nameOf(column, code));
      addToBatch(target, batch, {
        user: ids[at],
        item,
        event,
        time: new Date(originOf(day) + time),
        value: Number.isNaN(value) ? undefined : value,
        props: Object.fromEntries(dimensions.map((name, index) => [name, props[index]])),
      });
      log.read++;
      if (batch.size === REMOTE_BATCH || batch.byteLength >= MOST_BATCH_BYTES) await flush();
    }
  }
  await flush();
}

// Merges a day whose events the source has kept, by recording them anew. So the target gets whichever indexes it has.

import { anyName, EventReader } from "../indexes/events/reader.js";
import { originOf } from "../indexes/records.js";
import { Batch } from "../ingest/batch.js";
import { MOST_BATCH_BYTES, REMOTE_BATCH } from "../ingest/batch-limits.js";
import { addToBatch } from "../ingest/events.js";
import { writeBatch } from "../ingest/write.js";
import { uncoveredDays } from "../query/coverage.js";
import type { Choice } from "../schema/features.js";
import { Features } from "../schema/features.js";
import type { Namespace } from "../schema/namespace.js";
import { dayName } from "../time/days.js";
import type { Ledger } from "./merge-ledger.js";
import type { UserMerge } from "./merge-users.js";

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
  ledger: Ledger,
  users: UserMerge,
  day: number,
): Promise<void> {
  const features = await featuresOn(target, source, day);
  const { dimensions } = features;
  const columns = ["", "", ...dimensions].map((name) => anyName(name, true));
  const reader = new EventReader(source, { listsRows: true, columns });
  const batch = new Batch();
  batch.begin(features);
  let steps = 0;
  async function flush(): Promise<void> {
    batch.seal(target.zone);
    await writeBatch(users.roster, batch, ledger.step(`${dayName(day)}:events:${steps++}`));
  }
  for await (const _ of reader.read([day], { needsEvents: true })) {
    const rows = reader.scan.takeRows();
    const ids = await users.namesOf(rows.map(({ id }) => id));
    for (const [at, { codes, time, value }] of rows.entries()) {
      const [event, item, ...props] = codes.map((code, column) => reader.scan.nameOf(column, code));
      addToBatch(target, batch, {
        user: ids[at],
        item,
        event,
        time: originOf(day) + time,
        value: Number.isNaN(value) ? undefined : value,
        props: Object.fromEntries(dimensions.map((name, index) => [name, props[index]])),
      });
      if (batch.size === REMOTE_BATCH || batch.byteLength >= MOST_BATCH_BYTES) await flush();
    }
  }
  if (batch.size > 0) await flush();
}

// A batch as one transaction for each shard. A shard refuses its transaction if another writer has just brought one of the
// events, or if the settings have changed. That shard's part is then worked out again.

import type { Rows } from "../../../wasm/values/column.js";
import { type Identified, identifiedIn, leastKeptScore, rowsToKeep } from "../../indexes/event-ids.js";
import { admit } from "../../indexes/summaries/admission.js";
import { CellLayout } from "../../indexes/summaries/cell-layout.js";
import type { Batch } from "../../ingest/batch.js";
import { addToBatch, withIndex } from "../../ingest/events.js";
import { BatchWriting } from "../../ingest/writing.js";
import { allFinished, groupBy } from "../../lists.js";
import { commit } from "../../people/moving.js";
import type { Roster } from "../../people/roster.js";
import { Transaction } from "../../people/transaction.js";
import type { ShardKeys } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import type { Command } from "../port.js";
import type { Step, Written } from "../store.js";
import { ServerWriter } from "./server-writer.js";

/** Reads a batch's events again, under the options that the store turned out to have. Gives the first refusal. */
function reread(space: Namespace, batch: Batch): unknown {
  const events = batch.copies.splice(0);
  const nudged = [...batch.nudged];
  batch.clear();
  batch.begin(space.features);
  try {
    for (const event of events) addToBatch(space, batch, event);
    return undefined;
  } catch (error) {
    return withIndex(error, batch.firstIndex + batch.size);
  } finally {
    for (const row of nudged) batch.nudged.add(row);
    batch.seal(space.zone);
  }
}

const usersOf = (batch: Batch): string[] =>
  Array.from({ length: batch.size }, (_, row) => batch.users.textAt(row));

/** By shard, for those that the batch writes to. */
async function transactionsFor(
  space: Namespace,
  batch: Batch,
  now: number,
): Promise<Map<number, ServerWriter>> {
  const users = usersOf(batch);
  const writers = new Map<number, ServerWriter>();
  function of(shard: number): ServerWriter {
    const writer =
      writers.get(shard) ?? new ServerWriter(space, space.shards[shard], batch, (row) => users[row]);
    writers.set(shard, writer);
    return writer;
  }
  for (;;) {
    const { features } = space;
    batch.narrowTo(features);
    const cells = CellLayout.of(space, batch, now);
    await allFinished(
      (cells?.applications ?? []).map(async (each) => each.settle(await admit(space, each, now))),
    );
    if (features !== space.features) continue;
    new BatchWriting(space, batch, { of }).write(now, cells);
    return writers;
  }
}

/** Drops the ids that have been kept long enough, runs some commands, and gives these ids' scores. */
async function scoresIn(
  space: Namespace,
  [shard, key]: [ShardKeys, string],
  events: Identified[],
  now: number,
  commands: Command[] = [],
): Promise<unknown[]> {
  const replies = await space.commands.run(shard, [
    ["zremrangebyscore", key, "-inf", `(${leastKeptScore(space, now)}`],
    ...commands,
    ["zmscore", key, events.map(({ id }) => id)],
  ]);
  return replies.at(-1) as unknown[];
}

/** Claims the events' ids, and gives the events whose claim holds. */
async function claim(space: Namespace, events: Identified[], now: number): Promise<Identified[]> {
  if (space.shards.length === 1) return events;
  const lists = Array.from(
    groupBy(events, ({ claimShard }) => claimShard),
    async ([shard, own]) => {
      const claiming: Command = [
        "zadd",
        shard.claims,
        "NX",
        own.flatMap((event) => [event.claimScore(now), event.id]),
      ];
      const scores = await scoresIn(space, [shard, shard.claims], own, now, [claiming]);
      return own.filter((event, at) => event.owns(Number(scores[at])));
    },
  );
  return (await allFinished(lists)).flat();
}

/** The rows that a shard still needs, or undefined if it has seen none of the batch's ids. */
async function unseenRows(
  space: Namespace,
  batch: Batch,
  shard: ShardKeys,
  events: Identified[],
  now: number,
): Promise<Rows | undefined> {
  if (events.length === 0) return undefined;
  const scores = await scoresIn(space, [shard, shard.seen], events, now);
  const unseen = events.filter((_, at) => scores[at] === null);
  return unseen.length === events.length ? undefined : rowsToKeep(batch, batch.everyRow(), unseen);
}

export async function writeToServer(
  roster: Roster,
  given: Batch,
  now: number,
  step?: Step,
): Promise<Written> {
  const { space } = roster;
  // Meeting the users also brings the settings up to date.
  const users = usersOf(given);
  const people = await roster.meet(users.filter((user) => user !== ""));
  const refusal =
    given.features !== space.features && given.copies.length > 0 ? reread(space, given) : undefined;
  if (space.features.hasAliases)
    given.users.rename(users.slice(0, given.size).map((user, row) => [row, people.get(user) ?? user]));
  const claimed = await claim(space, identifiedIn(space, given), now);
  const batch =
    claimed.length === given.eventIds.size
      ? given
      : given.select(rowsToKeep(given, given.everyRow(), claimed), space.zone);
  const identified = identifiedIn(space, batch);

  let whole: Promise<Map<number, ServerWriter>> | undefined;
  async function writeTo(shard: ShardKeys): Promise<boolean> {
    const own = identified.filter(({ shards }) => shards.includes(shard));
    for (let isFirst = true; ; isFirst = false) {
      const rows = await unseenRows(space, batch, shard, own, now);
      if (isFirst && !rows) whole ??= transactionsFor(space, batch, now);
      const planning =
        isFirst && !rows
          ? whole
          : transactionsFor(space, batch.select(rows ?? batch.everyRow(), space.zone), now);
      const transaction = (await planning)?.get(shard.number) ?? (step && new Transaction(space, shard));
      if (!transaction) return false;
      transaction.expected.push(...(step?.expected(shard) ?? []));
      step?.note(transaction, shard);
      const outcome = await commit(roster, transaction);
      // The caller of a step looks at the notes again.
      if (outcome || step) return outcome?.hasGainedDay ?? false;
    }
  }
  return {
    refusal,
    hasGainedDay: (await allFinished((step?.shards ?? space.shards).map(writeTo))).includes(true),
  };
}

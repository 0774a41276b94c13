// A batch as one transaction for each shard of a store that takes only commands.

import type { Int64 } from "../../../numbers/int64.js";
import type { Rows } from "../../../wasm/values/column.js";
import { admit } from "../../indexes/summaries/admission.js";
import type { DayChanges } from "../key-writer.js";
import type { ShardKeys } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import { commit } from "../../people/moving.js";
import type { Roster } from "../../people/roster.js";
import { Transaction } from "../../people/transaction.js";
import { allFinished } from "../port.js";
import type { Batch } from "../../ingest/batch.js";
import { CellLayout } from "../../indexes/summaries/cell-layout.js";
import { Layout } from "../../ingest/layout.js";
import type { NameColumn } from "../../ingest/name-column.js";
import type { ShardWriter } from "../shard-writer.js";

function countsOf(names: NameColumn, rows: Rows): Map<string, number> {
  const counts = new Map<string, number>();
  for (const row of rows) {
    const name = names.textAt(row);
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return counts;
}

class RemoteWriter extends Transaction implements ShardWriter {
  constructor(
    space: Namespace,
    shard: ShardKeys,
    private readonly batch: Batch,
    private readonly userAt: (row: number) => string,
  ) {
    super(space, shard);
  }

  /** A set needs no number unless a sequence does, but the dictionary has every user wherever the store is. */
  meetUsers(rows: Rows): void {
    this.name(Array.from(rows, this.userAt), this.space.isNumbered);
  }

  addUsers(key: string, rows: Rows): void {
    this.addIds(key, Array.from(rows, this.userAt));
  }

  addToCell(bucket: string, cell: string, rows: Rows, lifetime: number | undefined): void {
    const key = this.shard.key("users", bucket, cell);
    const roll = this.shard.key("roll", bucket, cell);
    this.addIds(key, Array.from(rows, this.userAt), roll);
    this.expire(key, lifetime);
    if (this.space.counting === "bitmap") this.expire(roll, lifetime);
  }

  appendSequence(key: string, day: number, rows: Rows): void {
    this.appendRecords(
      key,
      day,
      Array.from(rows, this.userAt),
      Array.from(rows, (row) => this.batch.times[row]),
    );
  }

  countItems(key: string, rows: Rows): void {
    for (const [item, count] of countsOf(this.batch.items, rows)) this.incrementScore(key, item, count);
  }

  incrementAll(key: string, fields: readonly string[], amounts: readonly Int64[]): void {
    for (const [at, field] of fields.entries())
      if (amounts[at] !== 0) this.increment(key, field, amounts[at]);
  }

  tally(key: string, names: NameColumn, rows: Rows, lifetime: number | undefined): void {
    for (const [name, count] of countsOf(names, rows)) this.increment(key, name, count);
    this.expire(key, lifetime);
  }

  seeUsers(rows: Rows): void {
    const latest = new Map<string, number>();
    for (const row of rows) {
      const user = this.userAt(row);
      latest.set(user, Math.max(latest.get(user) ?? -Infinity, this.batch.times[row]));
    }
    this.seeIds([...latest]);
  }
}

/** Each row's user, as the person that it stands for. Meeting them brings the settings up to date. */
export async function meetUsers(roster: Roster, batch: Batch): Promise<string[]> {
  const given = Array.from({ length: batch.size }, (_, row) => batch.users.textAt(row));
  const people = await roster.meet(given.filter((user) => user !== ""));
  return given.map((user) => people.get(user) ?? user);
}

/** Requires: the batch is sealed, and `users` are from `meetUsers`. */
export async function writeRemote(
  roster: Roster,
  batch: Batch,
  users: string[],
  now: number,
): Promise<DayChanges> {
  const { space } = roster;
  if (space.features.hasAliases) batch.users.rename(users.slice(0, batch.size).entries());
  const cells = CellLayout.of(space, batch, now);
  await allFinished(
    (cells?.applications ?? []).map(async (each) => each.settle(await admit(space, each, now))),
  );
  const writers = new Map<number, RemoteWriter>();
  function of(shard: number): RemoteWriter {
    const writer =
      writers.get(shard) ?? new RemoteWriter(space, space.shards[shard], batch, (row) => users[row]);
    writers.set(shard, writer);
    return writer;
  }
  new Layout(space, batch, { of }).write(now, cells);
  const all = [...writers.values()];
  const outcomes = await allFinished(all.map((writer) => commit(roster, writer)));
  return {
    hasGainedDay: outcomes.some(({ hasGainedDay }) => hasGainedDay),
    losers: all.filter((_, at) => outcomes[at].hasLostDay).map(({ shard }) => shard),
  };
}

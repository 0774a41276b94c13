// How much of each source a day has been given, so that a merge or an import adds only what is new. A source's day goes by
// a token. Each shard's hash merged:DAY notes its own part, in the transaction that adds it:
//
//   TOKEN:rows                         "25000"    how many of the source's events have been recorded, in its order
//   TOKEN:["items:2026-12-01","hat"]   "17"       for a day that is merged key by key, each count as it was last added
//
// A write expects the note that it was worked out from. So of two runs that overlap, only one adds each event.

import type { Rows } from "../../wasm/values/column.js";
import type { Batch } from "../ingest/batch.js";
import { writeBatch } from "../ingest/write.js";
import { allFinished } from "../lists.js";
import type { Roster } from "../people/roster.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Expectation } from "../store/commit.js";
import type { KeyWriter } from "../store/key-writer.js";
import { storeOf, transactAlways } from "../store/stores.js";
import { dayName } from "../time/days.js";

const ROWS = "rows";

/** One of a source's counts. */
export interface Count {
  name: string;
  /** The count, and after a space whatever grows with it. */
  note: string;
  /** Adds what has come since the note that is given. */
  add(writer: KeyWriter, before: string): void;
}

export class Ledger {
  constructor(
    private readonly space: Namespace,
    private readonly day: number,
    private readonly token: string,
  ) {}

  async read(name: string, shard = this.space.shards[0]): Promise<string | null> {
    return (await this.#readAll(shard, [name]))[0];
  }

  async note(name: string, note: string): Promise<void> {
    const [shard] = this.space.shards;
    await transactAlways(this.space, shard, (writer) => this.#put(writer, shard, [[name, note]]));
  }

  /** By shard, how many of the source's events it has had its part of. */
  async rowsByShard(): Promise<number[]> {
    return (await allFinished(this.space.shards.map((shard) => this.read(ROWS, shard)))).map(Number);
  }

  /** Adds what has grown of some counts, in one transaction. `finish` writes whatever must go with them. */
  async addCounts(
    shard: ShardKeys,
    counts: readonly Count[],
    finish: (writer: KeyWriter) => void,
  ): Promise<void> {
    for (;;) {
      const notes = await this.#readAll(
        shard,
        counts.map(({ name }) => name),
      );
      // A lower count comes from an older copy of the source.
      const grown = counts
        .map((count, at) => ({ ...count, before: notes[at] }))
        .filter(
          ({ note, before }) =>
            note !== before && Number.parseFloat(note) >= Number.parseFloat(before ?? "0"),
        );
      if (grown.length === 0) return;
      const expected = grown.map(({ name, before }) => this.#expect(shard, name, before));
      const isAdded = await storeOf(this.space).transact(shard, expected, (writer) => {
        for (const { add, before } of grown) add(writer, before ?? "0");
        this.#put(
          writer,
          shard,
          grown.map(({ name, note }) => [name, note]),
        );
        finish(writer);
      });
      if (isAdded) return;
    }
  }

  /** Records those of some rows that are new. They are the source's events of this day from number `first` on. */
  async addRows(roster: Roster, batch: Batch, rows: Rows, first: number): Promise<void> {
    const { space, day } = this;
    const end = first + rows.length;
    while (day >= space.retention.oldestKeptDay(space.now())) {
      const had = await this.rowsByShard();
      const from = Math.min(...had);
      if (from >= end) return;
      if (from < first) throw new Error(`${dayName(day)} was deleted while it was added to: run this again`);
      // After a crash some shards are ahead, and the others first catch up with them.
      const to = Math.min(end, from + storeOf(space).batchRows, ...had.filter((count) => count > from));
      await writeBatch(roster, batch.select(rows.subarray(from - first, to - first), space.zone), {
        shards: space.shards.filter(({ number }) => had[number] === from),
        expected: (shard) => [this.#expect(shard, ROWS, from === 0 ? null : String(from))],
        note: (writer, shard) => this.#put(writer, shard, [[ROWS, String(to)]]),
      });
    }
  }

  async #readAll(shard: ShardKeys, names: string[]): Promise<(string | null)[]> {
    const fields = names.map((name) => `${this.token}:${name}`);
    const [notes] = await this.space.commands.run(shard, [["hmget", shard.of(this.day).ledger, fields]]);
    return (notes as unknown[]).map((note) => (note === null ? null : String(note)));
  }

  #expect(shard: ShardKeys, name: string, note: string | null): Expectation {
    return [["hget", shard.of(this.day).ledger, `${this.token}:${name}`], note];
  }

  #put(writer: KeyWriter, shard: ShardKeys, notes: [name: string, note: string][]): void {
    const { space, day, token } = this;
    const { ledger } = shard.of(day);
    for (const [name, note] of notes) writer.put(ledger, `${token}:${name}`, note);
    writer.expire(ledger, space.retention.lifetimeOf(day, space.now()));
  }
}

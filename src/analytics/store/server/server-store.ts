import type { Tally } from "../../../client/lite-tally.js";
import { Batch } from "../../ingest/batch.js";
import { REMOTE_BATCH } from "../../ingest/batch-limits.js";
import { allFinished, pagesOf } from "../../lists.js";
import { Roster } from "../../people/roster.js";
import { Transaction } from "../../people/transaction.js";
import type { ShardKeys } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import type { Expectation } from "../commit.js";
import { onCopy, withCopiedDictionary } from "../copying.js";
import type { Embedded } from "../embedded/embedded.js";
import { measureIn, topOfSetsIn } from "../embedded/readings.js";
import type { KeyWriter } from "../key-writer.js";
import type { Build, KeysOf } from "../plan.js";
import { planFrom, resolved } from "../plan.js";
import type { Command } from "../port.js";
import { scoredMembers } from "../port.js";
import type { Ranking, Step, Store, Written } from "../store.js";
import { ifWritable } from "./refusals.js";
import { writeToServer } from "./server-batch.js";
import { TRANSACTIONS } from "./transactions.js";

const KEYS_A_READ = 1000;
const HASHES_AT_ONCE = 64;

/** Redis, Valkey, or anything else that takes only commands. */
export class ServerStore implements Store {
  readonly batchRows = REMOTE_BATCH;

  constructor(private readonly space: Namespace) {}

  get identity(): object {
    return this.space.client;
  }

  loadRows(): number {
    return REMOTE_BATCH;
  }

  newBatch(): Batch {
    return new Batch(true);
  }

  /** A write learns of options as it looks its users up. */
  refresh(): void {}

  watchGrowth(): () => void {
    return () => {};
  }

  write(batch: Batch, now: number, roster = new Roster(this.space), step?: Step): Promise<Written> {
    return writeToServer(roster, batch, now, step);
  }

  async transact(
    shard: ShardKeys,
    expected: Expectation[],
    write: (writer: KeyWriter) => void,
  ): Promise<boolean> {
    const transaction = new Transaction(this.space, shard);
    for (const each of expected) transaction.expected.push(each);
    write(transaction);
    return (await transaction.send(new Roster(this.space))) !== undefined;
  }

  async measure(shard: ShardKeys, keysOf: KeysOf, build: Build): Promise<number[][]> {
    const { counting, commands } = this.space;
    const transaction = new TRANSACTIONS[counting](shard);
    const plan = planFrom(transaction, keysOf);
    const table = build(plan);
    const keys = [...plan.userKeys];
    // No command turns a roll into a bitmap.
    const hasRolls = keys.some((key) => shard.isRoll(key));
    const replies = hasRolls ? undefined : await ifWritable(commands.run(shard, transaction.commands));
    if (replies) return resolved(table, replies);
    return onCopy(
      (db) => this.#copyUsers(shard, keys, db),
      (engine) => measureIn(engine, counting, shard, keysOf, build),
    );
  }

  async topOfSets(shard: ShardKeys, keys: string[], limit: number): Promise<Ranking> {
    const { commands } = this.space;
    const totals = keys.length === 1 ? keys[0] : shard.scratch("items");
    const best: Command = ["zrevrange", totals, 0, limit - 1, "WITHSCORES"];
    const replies = await ifWritable(
      commands.run(
        shard,
        keys.length === 1 ? [best] : [["zunionstore", totals, keys.length, keys], best, ["del", totals]],
      ),
    );
    if (replies) return scoredMembers(replies.find(Array.isArray));
    async function copy(db: Tally): Promise<void> {
      const sets = await commands.readEach(
        shard,
        keys.map((key) => ["zrange", key, 0, -1, "WITHSCORES"]),
      );
      keys.forEach((key, at) =>
        db.zadd(
          key,
          scoredMembers(sets[at]).flatMap(([item, count]) => [count, item]),
        ),
      );
    }
    return onCopy(copy, (engine) => topOfSetsIn(engine, keys, limit));
  }

  async topOfHashes(keys: [ShardKeys, string][]): Promise<Ranking> {
    const totals = new Map<string, number>();
    for (const page of pagesOf(keys, HASHES_AT_ONCE)) {
      for (const hash of await allFinished(
        page.map(([shard, key]) => this.space.commands.readHash(shard, key)),
      )) {
        for (const [name, count] of hash) totals.set(name, (totals.get(name) ?? 0) + Number(count));
      }
    }
    return [...totals];
  }

  withDictionary<T>(work: (engine: Embedded, key: string) => T): Promise<T> {
    return withCopiedDictionary(this.space, work);
  }

  async #copyUsers(shard: ShardKeys, keys: string[], db: Tally): Promise<void> {
    const { counting, commands, port } = this.space;
    if (counting === "set") {
      const sets = await commands.readEach(
        shard,
        keys.map((key) => ["smembers", key]),
      );
      keys.forEach((key, at) => db.sadd(key, sets[at] as string[]));
      return;
    }
    for (const page of pagesOf(keys, KEYS_A_READ))
      (await port.readBytes(page)).forEach((bytes, at) => bytes && db.set(page[at], bytes));
  }
}

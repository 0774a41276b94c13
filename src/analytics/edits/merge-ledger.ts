// The part of a merge that adds numbers up, which must not happen twice. Each step is one transaction that also notes
// its name in the hash merging:TOKEN of its shard, so a merge that is run again skips the steps that it finds there.
//
// The token is a digest of the source's counts. When all is done, the first shard's hash says so while the others are
// deleted, and is deleted last.

import { Tally } from "../../client/lite-tally.js";
import { allFinished, sortedEntries } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { KeyWriter } from "../store/key-writer.js";
import { scoredMembers } from "../store/port.js";
import type { Step } from "../store/store.js";
import { storeOf } from "../store/stores.js";

const DONE = "done";
/** How many of a sorted set's highest members help to tell two sources apart. */
const MEMBERS_SAMPLED = 16;

async function tokenOf(source: Namespace, days: number[]): Promise<string> {
  const describe = async (shard: ShardKeys, day: number): Promise<unknown[]> => [
    shard.of(day).counters,
    sortedEntries(await source.commands.readHash(shard, shard.of(day).counters)),
    scoredMembers(
      (
        await source.commands.run(shard, [
          ["zrevrange", shard.of(day).items, 0, MEMBERS_SAMPLED - 1, "WITHSCORES"],
        ])
      )[0],
    ),
  ];
  const db = new Tally();
  try {
    for (const day of days) {
      db.append(
        "source",
        JSON.stringify(await allFinished(source.shards.map((shard) => describe(shard, day)))),
      );
    }
    for (const [latest] of await source.commands.runOnShards((shard) => [
      ["zrevrange", shard.online, 0, MEMBERS_SAMPLED - 1],
    ])) {
      db.append("source", JSON.stringify(latest));
    }
    return String(db.digest("source"));
  } finally {
    db.close();
  }
}

export class Ledger {
  private constructor(
    private readonly space: Namespace,
    private readonly token: string,
    /** By shard. */
    private readonly taken: Map<string, string>[],
  ) {}

  static async open(target: Namespace, source: Namespace, days: number[]): Promise<Ledger> {
    const token = await tokenOf(source, days);
    return new Ledger(
      target,
      token,
      await allFinished(target.shards.map((shard) => target.commands.readHash(shard, shard.merging(token)))),
    );
  }

  get isDone(): boolean {
    return this.taken[0].has(DONE);
  }

  /** Requires: the same source gives a step of this name the same writes. */
  step(name: string): Step {
    return {
      isTaken: (shard) => this.taken[shard.number].has(name),
      note: (writer, shard) => writer.increment(shard.merging(this.token), name, 1),
    };
  }

  /** Takes a step that writes to one shard, unless it has been taken. */
  async once(shard: ShardKeys, name: string, write: (writer: KeyWriter) => void): Promise<void> {
    const step = this.step(name);
    if (step.isTaken(shard)) return;
    await storeOf(this.space).transact(shard, (writer) => {
      write(writer);
      step.note(writer, shard);
    });
    this.taken[shard.number].set(name, "1");
  }

  async close(): Promise<void> {
    const { space, token } = this;
    const [first, ...rest] = space.shards;
    if (rest.length > 0) await this.once(first, DONE, () => {});
    await allFinished(rest.map((shard) => space.commands.run(shard, [["del", shard.merging(token)]])));
    await space.commands.run(first, [["del", first.merging(token)]]);
  }
}

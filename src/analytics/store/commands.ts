import { allFinished } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Commit } from "./commit.js";
import type { Command, Port } from "./port.js";

const ELEMENTS_A_SCAN = 2000;

/** Runs commands on a namespace's shards. */
export class Commands {
  constructor(
    private readonly port: Port,
    private readonly shards: readonly ShardKeys[],
  ) {}

  run(shard: ShardKeys, commands: Command[]): Promise<unknown[]> {
    return commands.length === 0 ? Promise.resolve([]) : this.port.run(shard.days, commands);
  }

  commit(shard: ShardKeys, commit: Commit): Promise<unknown[] | undefined> {
    return this.port.commit(shard.receipts, commit);
  }

  /** Commits writes that take data away, even in a full store. Gives the replies to `reads`, which come first. */
  async remove(shard: ShardKeys, writes: Command[], reads?: Command[]): Promise<unknown[]> {
    return writes.length === 0 ? [] : ((await this.commit(shard, { reads, writes, isRemoval: true })) ?? []);
  }

  /** Runs one transaction a shard, and gives each shard's replies. */
  runOnShards(commandsFor: (shard: ShardKeys) => Command[]): Promise<unknown[][]> {
    return allFinished(this.shards.map((shard) => this.run(shard, commandsFor(shard))));
  }

  /** One transaction a command, since a full Redis 7.0 refuses any longer one, even of reads. */
  readEach(shard: ShardKeys, commands: Command[]): Promise<unknown[]> {
    return allFinished(commands.map(async (command) => (await this.run(shard, [command]))[0]));
  }

  /** A collection in pages, as the command gives them. An element may come twice if the collection changes. */
  async *scan(shard: ShardKeys, command: "hscan" | "sscan" | "zscan", key: string): AsyncGenerator<string[]> {
    let cursor = "0";
    do {
      const [reply] = await this.run(shard, [[command, key, cursor, "COUNT", ELEMENTS_A_SCAN]]);
      const [next, page] = reply as [unknown, unknown[]];
      cursor = String(next);
      yield page.flat().map(String);
    } while (cursor !== "0");
  }

  /** A hash's fields, or with "zscan" a sorted set's members. */
  async readHash(
    shard: ShardKeys,
    key: string,
    command: "hscan" | "zscan" = "hscan",
  ): Promise<Map<string, string>> {
    const fields = new Map<string, string>();
    for await (const page of this.scan(shard, command, key)) {
      for (let at = 0; at < page.length; at += 2) fields.set(page[at], page[at + 1]);
    }
    return fields;
  }
}

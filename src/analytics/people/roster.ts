// What a writer that works by commands knows of users: whose alias an id is, and its number in the dictionary.
//
// An edit that changes either also raises the shard's `edition`, in the same transaction. What was looked up is good
// for as long as the edition stays, so a writer reads it with its lookups, and again with its writes.

import { allFinished, groupBy } from "../lists.js";
import type { Features } from "../schema/features.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { Command } from "../store/port.js";
import { pathOf } from "./aliases.js";

/** Past this many remembered ids, a roster starts afresh. */
const MOST_REMEMBERED = 1_500_000;

class Known {
  edition = "0";
  /** Every id that was looked up. */
  readonly numbers = new Map<string, number | undefined>();
  readonly aliases = new Map<string, string>();
}

export const editionIn = (reply: unknown): string => String(reply ?? 0);

/** It must not outlive one call of the user's, or a store that was emptied in between would get old numbers. */
export class Roster {
  readonly #shards = new Map<ShardKeys, Known>();
  #features: Features | undefined;

  constructor(readonly space: Namespace) {}

  /** Looks the ids up, and brings the settings up to date. Gives the person behind each id that is an alias. */
  async meet(ids: readonly string[]): Promise<Map<string, string>> {
    const { space } = this;
    const remembered = [...this.#shards.values()].reduce((sum, { numbers }) => sum + numbers.size, 0);
    if (this.#features !== space.features || remembered > MOST_REMEMBERED) this.#shards.clear();
    const features = space.features;
    this.#features = features;
    const aliases = new Map<string, string>();
    const met = new Set(ids);
    const refreshed = new Set<ShardKeys>();
    let wanted = [...met];
    do {
      const byShard = groupBy(wanted, (id) => space.shardOf(id));
      if (met.size === 0) byShard.set(space.shards[0], []);
      await allFinished(
        Array.from(byShard, ([shard, own]) => this.#lookUp(shard, own, !refreshed.has(shard))),
      );
      wanted = [];
      for (const [shard, own] of byShard) {
        refreshed.add(shard);
        for (const id of own) {
          const alias = this.#of(shard).aliases.get(id);
          if (alias === undefined) continue;
          aliases.set(id, alias);
          if (!met.has(alias)) wanted.push(alias);
          met.add(alias);
        }
      }
    } while (wanted.length > 0);
    if (space.features !== features) return this.meet(ids);
    return new Map(Array.from(aliases.keys(), (id) => [id, pathOf(id, (each) => aliases.get(each)).person]));
  }

  editionOf(shard: ShardKeys): string {
    return this.#of(shard).edition;
  }

  /** Requires: the id has been met. */
  numberOf(shard: ShardKeys, id: string): number | undefined {
    return this.#of(shard).numbers.get(id);
  }

  /**
   * Gives those of these distinct ids that have no number the next free ones.
   *
   * INCRBY reserves numbers that no other writer gets, and HSETNX decides between writers that meet the same
   * id. The loser takes the winner's number; its own stays unused, which costs one bit and changes no count.
   */
  async enrol(shard: ShardKeys, ids: readonly string[]): Promise<void> {
    const { numbers } = this.#of(shard);
    const fresh = ids.filter((id) => numbers.get(id) === undefined);
    if (fresh.length === 0) return;
    const [end] = await this.space.commands.run(shard, [["incrby", shard.nextOffset, fresh.length]]);
    const start = Number(end) - fresh.length;
    const claims = fresh.map((id, at): Command => ["hsetnx", shard.ids, id, start + at]);
    const winners = (await this.space.commands.run(shard, [...claims, ["hmget", shard.ids, fresh]])).at(
      -1,
    ) as unknown[];
    fresh.forEach((id, at) => numbers.set(id, Number(winners[at])));
  }

  #of(shard: ShardKeys): Known {
    const known = this.#shards.get(shard) ?? new Known();
    this.#shards.set(shard, known);
    return known;
  }

  /** Unless `mayRefresh`, it keeps the edition of the earlier lookups, which the write must still be checked against. */
  async #lookUp(shard: ShardKeys, ids: string[], mayRefresh: boolean): Promise<void> {
    const { space } = this;
    const known = this.#of(shard);
    const hashes = [space.isNumbered && shard.ids, space.features.hasAliases && shard.aliases];
    const unknown = hashes.some(Boolean) ? ids.filter((id) => !known.numbers.has(id)) : [];
    const asked = unknown.length > 0 ? hashes.filter((key) => key !== false) : [];
    const [reply, ...found] = await space.commands.run(shard, [
      ["get", shard.edition],
      ...asked.map((key): Command => ["hmget", key, unknown]),
    ]);
    const edition = editionIn(reply);
    if (edition !== editionIn(space.editions.get(shard))) {
      await space.checkSettings("write");
      space.editions.set(shard, edition);
    }
    if (mayRefresh && edition !== known.edition && known.numbers.size > 0) {
      this.#shards.delete(shard);
      return this.#lookUp(shard, ids, true);
    }
    if (mayRefresh) known.edition = edition;
    const [numbers, aliases] = [shard.ids, shard.aliases].map(
      (key) => (found[asked.indexOf(key)] ?? []) as unknown[],
    );
    unknown.forEach((id, at) => {
      known.numbers.set(id, (numbers[at] ?? null) === null ? undefined : Number(numbers[at]));
      if ((aliases[at] ?? null) !== null) known.aliases.set(id, String(aliases[at]));
    });
  }
}

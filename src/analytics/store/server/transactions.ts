// A question as one transaction on a server. It deletes its scratch keys before it ends, so no other client sees
// them and a client that dies leaves none.

import type { ShardKeys } from "../../schema/keys.js";
import { type CohortKeys, type Count, type ExactSource, NOBODY, type Source, ZERO } from "../plan.js";
import type { Command } from "../port.js";

abstract class Transaction implements Source {
  readonly #shard: ShardKeys;
  readonly #commands: Command[] = [];
  readonly #scratchKeys: string[] = [];
  #spareKey?: string;

  constructor(shard: ShardKeys) {
    this.#shard = shard;
  }

  get commands(): Command[] {
    return this.#scratchKeys.length === 0 ? this.#commands : [...this.#commands, ["del", this.#scratchKeys]];
  }

  abstract countUnion(keys: string[]): Count;

  protected add(...command: Command): Count {
    return this.#commands.push(command) - 1;
  }

  protected scratch(): string {
    const key = this.#shard.scratch(this.#scratchKeys.length);
    this.#scratchKeys.push(key);
    return key;
  }

  /** A scratch key for a result that is only counted. */
  protected get spare(): string {
    this.#spareKey ??= this.scratch();
    return this.#spareKey;
  }
}

class OnSketches extends Transaction {
  countUnion(keys: string[]): Count {
    return this.add("pfcount", keys);
  }
}

class OnBitmaps extends Transaction implements ExactSource {
  union(keys: string[]): string {
    const result = this.scratch();
    if (keys.length > 0) this.add("bitop", "OR", result, keys);
    return result;
  }

  countUnion(keys: string[]): Count {
    return keys.length === 1 ? this.add("bitcount", keys[0]) : this.#countOperation("OR", keys);
  }

  countIntersection(keys: string[]): Count {
    return this.#countOperation("AND", keys);
  }

  countCohorts(earlier: string[], periods: CohortKeys[]): Count[][] {
    const [seen, cohort] = [this.union(earlier), this.scratch()];
    return periods.map(({ users, later }) => {
      // A and not B is A xor (A and B). Redis 7 has no DIFF, and its NOT stops at the last byte of B.
      this.add("bitop", "AND", cohort, users, seen);
      this.add("bitop", "XOR", cohort, cohort, users);
      this.add("bitop", "OR", seen, seen, users);
      const size = this.countUnion([cohort]);
      return [size, ...later.map((key) => (key === NOBODY ? ZERO : this.countIntersection([cohort, key])))];
    });
  }

  #countOperation(operation: string, keys: string[]): Count {
    this.add("bitop", operation, this.spare, keys);
    return this.add("bitcount", this.spare);
  }
}

class OnSets extends Transaction implements ExactSource {
  union(keys: string[]): string {
    const result = this.scratch();
    if (keys.length > 0) this.add("sunionstore", result, keys);
    return result;
  }

  countUnion(keys: string[]): Count {
    return keys.length === 1 ? this.add("scard", keys[0]) : this.add("sunionstore", this.spare, keys);
  }

  countIntersection(keys: string[]): Count {
    return this.add("sintercard", keys.length, keys);
  }

  // Growing a set of everyone seen would copy it once a period. One weighted union instead scores
  // each user with the first period that has them, and 0 for the time before.
  countCohorts(earlier: string[], periods: CohortKeys[]): Count[][] {
    const [firstSeen, cohort] = [this.scratch(), this.scratch()];
    const keys = [this.union(earlier), ...periods.map(({ users }) => users)];
    const weights = keys.map((_, place) => place);
    this.add("zunionstore", firstSeen, keys.length, keys, "WEIGHTS", weights, "AGGREGATE", "MIN");
    return periods.map(({ later }, i) => {
      if (later.length === 0) return [this.add("zcount", firstSeen, i + 1, i + 1)];
      const size = this.add("zrangestore", cohort, firstSeen, i + 1, i + 1, "BYSCORE");
      return [size, ...later.map((key) => (key === NOBODY ? ZERO : this.add("zintercard", 2, cohort, key)))];
    });
  }
}

export const TRANSACTIONS = { bitmap: OnBitmaps, set: OnSets, hll: OnSketches };

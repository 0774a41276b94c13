// A plan is the transaction that answers a question on one shard. It deletes its scratch keys before
// it ends, so no other client sees them and a client that dies leaves none.
import type { ShardKeys } from "./keys.js";
import type { Command } from "./port.js";

/** The place of a count among the transaction's replies. */
export type Count = number;

/** A count that is known to be zero without asking. */
export const ZERO: Count = -1;

/** One period of a cohort table: the key of its users, and those of the periods that it is followed into. */
export interface CohortKeys {
  users: string;
  later: string[];
}

export abstract class Plan {
  /** A key that is never written: the empty set. */
  readonly nobody: string;
  readonly shard: ShardKeys;
  protected readonly embedded: boolean;
  readonly #commands: Command[] = [];
  readonly #scratchKeys: string[] = [];

  constructor(shard: ShardKeys, embedded: boolean) {
    this.shard = shard;
    this.embedded = embedded;
    this.nobody = shard.scratch("nobody");
  }

  /** How many users are in at least one of the keys. */
  countAny(keys: string[]): Count {
    const filled = keys.filter((key) => key !== this.nobody);
    return filled.length === 0 ? ZERO : this.countUnion(filled);
  }

  dayKeys(days: number[], event: string): string[] {
    return days.map((day) => this.shard.users(day, event));
  }

  add(...command: Command): Count {
    return this.#commands.push(command) - 1;
  }

  commands(): Command[] {
    return this.#scratchKeys.length === 0 ? this.#commands : [...this.#commands, ["del", this.#scratchKeys]];
  }

  protected scratch(): string {
    const key = this.shard.scratch(this.#scratchKeys.length);
    this.#scratchKeys.push(key);
    return key;
  }

  protected abstract countUnion(keys: string[]): Count;
}

export class SketchPlan extends Plan {
  protected countUnion(keys: string[]): Count {
    return this.add("pfcount", keys);
  }
}

export abstract class ExactPlan extends Plan {
  #spareKey?: string;

  /** A key holding the users who are in at least one of the keys. */
  union(keys: string[]): string {
    if (keys.length <= 1) return keys[0] ?? this.nobody;
    const result = this.scratch();
    this.storeUnion(result, keys);
    return result;
  }

  /** How many users are in every one of the keys. */
  countAll(keys: string[]): Count {
    if (keys.includes(this.nobody)) return ZERO;
    return keys.length === 1 ? this.countUnion(keys) : this.countIntersection(keys);
  }

  /** For each period: how many of its users are in no earlier key, then how many of those are in each later one. */
  abstract countCohorts(earlier: string[], periods: CohortKeys[]): Count[][];

  /** A scratch key for a result that is only counted. */
  protected get spare(): string {
    this.#spareKey ??= this.scratch();
    return this.#spareKey;
  }

  protected abstract storeUnion(result: string, keys: string[]): void;
  protected abstract countIntersection(keys: string[]): Count;
}

export class BitmapPlan extends ExactPlan {
  countCohorts(earlier: string[], periods: CohortKeys[]): Count[][] {
    const [seen, cohort] = [this.scratch(), this.scratch()];
    this.storeUnion(seen, [this.nobody, ...earlier]);
    return periods.map(({ users, later }) => {
      if (users === this.nobody) return [ZERO, ...later.map(() => ZERO)];
      // A and not B is A xor (A and B). Redis 7 has no DIFF, and its NOT stops at the last byte of B.
      this.add("bitop", "AND", cohort, users, seen);
      this.add("bitop", "XOR", cohort, cohort, users);
      this.storeUnion(seen, [seen, users]);
      return [this.countAll([cohort]), ...later.map((key) => this.countAll([cohort, key]))];
    });
  }

  protected storeUnion(result: string, keys: string[]): void {
    this.add("bitop", "OR", result, ...keys);
  }

  protected countUnion(keys: string[]): Count {
    return keys.length === 1 ? this.add("bitcount", keys[0]) : this.#countOperation("OR", keys);
  }

  protected countIntersection(keys: string[]): Count {
    return this.#countOperation("AND", keys);
  }

  #countOperation(operation: string, keys: string[]): Count {
    if (this.embedded) return this.add("bitopcount", operation, ...keys);
    this.add("bitop", operation, this.spare, ...keys);
    return this.add("bitcount", this.spare);
  }
}

export class SetPlan extends ExactPlan {
  // Growing a set of everyone seen would copy it once a period. One weighted union instead scores
  // each user with the first period that has them, and 0 for the time before.
  countCohorts(earlier: string[], periods: CohortKeys[]): Count[][] {
    const [firstSeen, cohort] = [this.scratch(), this.scratch()];
    const filled = periods.flatMap(({ users }, i) =>
      users === this.nobody ? [] : [{ users, score: i + 1 }],
    );
    const keys = [this.union(earlier), ...filled.map(({ users }) => users)];
    const weights = [0, ...filled.map(({ score }) => score)];
    this.add("zunionstore", firstSeen, keys.length, ...keys, "WEIGHTS", ...weights, "AGGREGATE", "MIN");
    return periods.map(({ users, later }, i) => {
      if (users === this.nobody) return [ZERO, ...later.map(() => ZERO)];
      if (later.length === 0) return [this.add("zcount", firstSeen, i + 1, i + 1)];
      const size = this.add("zrangestore", cohort, firstSeen, i + 1, i + 1, "BYSCORE");
      return [
        size,
        ...later.map((key) => (key === this.nobody ? ZERO : this.add("zintercard", 2, cohort, key))),
      ];
    });
  }

  protected storeUnion(result: string, keys: string[]): void {
    this.add("sunionstore", result, ...keys);
  }

  protected countUnion(keys: string[]): Count {
    if (keys.length === 1) return this.add("scard", keys[0]);
    return this.embedded
      ? this.add("sunioncard", keys.length, ...keys)
      : this.add("sunionstore", this.spare, ...keys);
  }

  protected countIntersection(keys: string[]): Count {
    return this.add("sintercard", keys.length, ...keys);
  }
}

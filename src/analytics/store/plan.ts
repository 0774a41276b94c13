// A plan answers a question on one shard. The question names groups of users by keys, real or made up, and asks
// for counts. An embedded engine works each out at once, and a server gets them all as one transaction.

import type { Audience } from "../people/places.js";

/** The place of a count among a plan's results. */
export type Count = number;

/** A count that is known to be zero without asking. */
export const ZERO: Count = -1;

/** One period of a cohort table: the key of its users, and those of the periods that it is followed into. */
export interface CohortKeys {
  users: string;
  later: string[];
}

/** Where a plan's counts come from. */
export interface Source {
  /** How many users are in at least one of the keys. */
  countUnion(keys: string[]): Count;
}

/** A source that can also intersect, which a HyperLogLog cannot. */
export interface ExactSource extends Source {
  /** Gives a made-up key. */
  union(keys: string[]): string;
  countIntersection(keys: string[]): Count;
  /** For each period: how many of its users are in no earlier key, then how many of those are in each later one. */
  countCohorts(earlier: string[], periods: CohortKeys[]): Count[][];
}

/** Stands for the empty set. No real key is empty. */
export const NOBODY = "";

export type KeysOf = (audiences: readonly Audience[]) => string[];

export class Plan<From extends Source = Source> {
  /** The real keys that it reads. */
  readonly userKeys = new Set<string>();

  constructor(
    protected readonly source: From,
    private readonly find: KeysOf,
  ) {}

  keysOf(audiences: readonly Audience[]): string[] {
    const keys = this.find(audiences);
    for (const key of keys) this.userKeys.add(key);
    return keys;
  }

  /** How many users are in at least one of the keys. */
  countAny(keys: string[]): Count {
    return keys.length === 0 ? ZERO : this.source.countUnion(keys);
  }
}

export class ExactPlan extends Plan<ExactSource> {
  /** A key holding the users who are in at least one of the keys. */
  union(keys: string[]): string {
    return keys.length <= 1 ? (keys[0] ?? NOBODY) : this.source.union(keys);
  }

  /** How many users are in every one of the keys. */
  countAll(keys: string[]): Count {
    if (keys.includes(NOBODY)) return ZERO;
    return keys.length === 1 ? this.source.countUnion(keys) : this.source.countIntersection(keys);
  }

  countCohorts(earlier: string[], periods: CohortKeys[]): Count[][] {
    const filled = periods.filter(({ users }) => users !== NOBODY);
    const rows = this.source.countCohorts(earlier, filled).values();
    return periods.map(({ users, later }) =>
      users === NOBODY ? [ZERO, ...later.map(() => ZERO)] : (rows.next().value ?? []),
    );
  }
}

export const planFrom = (source: Source | ExactSource, keysOf: KeysOf): Plan =>
  "countCohorts" in source ? new ExactPlan(source, keysOf) : new Plan(source, keysOf);

/** Asks for a table of counts. */
export type Build = (plan: Plan) => Count[][];

export const resolved = (table: Count[][], results: unknown[]): number[][] =>
  table.map((row) => row.map((count) => Number(results[count] ?? 0)));

// A question worked out in an embedded engine. What a server would keep in scratch keys is held in drafts, so
// nothing is written.

import { toBytes, toText } from "../../../bytes.js";
import { findHash } from "../../../families/hashes/type.js";
import { sketchesAt } from "../../../families/hyperloglogs/commands.js";
import { findSet } from "../../../families/sets/type.js";
import { findSortedSet } from "../../../families/sorted-sets/type.js";
import { findString } from "../../../families/strings/type.js";
import type { Database } from "../../../kernel/database.js";
import { AND, DIFF, OR } from "../../../wasm/layout.js";
import { Bitmap, combineBitsets } from "../../../wasm/values/bitset.js";
import type { SetValue } from "../../../wasm/values/set.js";
import { absorb, combineSets, countSets, type SetOperator } from "../../../wasm/values/set-algebra.js";
import { countUnion } from "../../../wasm/values/sketch.js";
import type { SortedSetValue } from "../../../wasm/values/sorted-set.js";
import { topOfUnion } from "../../../wasm/values/summaries.js";
import type { Value } from "../../../wasm/values/value.js";
import { wordsOf } from "../../indexes/records.js";
import type { ShardKeys } from "../../schema/keys.js";
import type { Counting } from "../../types.js";
import type { Build, KeysOf } from "../plan.js";
import {
  type CohortKeys,
  type Count,
  type ExactSource,
  NOBODY,
  planFrom,
  resolved,
  type Source,
} from "../plan.js";
import type { Ranking } from "../store.js";
import type { Embedded } from "./embedded.js";

abstract class Reading implements Source {
  readonly results: number[] = [];

  constructor(
    protected readonly db: Database,
    protected readonly shard: ShardKeys,
  ) {}

  abstract countUnion(keys: string[]): Count;

  protected result(count: number): Count {
    return this.results.push(count) - 1;
  }
}

class OfSketches extends Reading {
  countUnion(keys: string[]): Count {
    return this.result(Number(countUnion(this.db.core, sketchesAt(this.db, keys))));
  }
}

type Operands<Users> = (Users | undefined)[];

abstract class ExactReading<Users extends Value> extends Reading implements ExactSource {
  /** By real or made-up key. Undefined stands for a missing key. */
  readonly #known = new Map<string, Users | undefined>([[NOBODY, undefined]]);

  union(keys: string[]): string {
    const union = this.combine(OR, this.#usersOf(keys));
    // No real key is a number.
    const key = String(this.#known.size);
    this.#known.set(key, union);
    return key;
  }

  countUnion(keys: string[]): Count {
    return this.result(this.count(OR, this.#usersOf(keys)));
  }

  countIntersection(keys: string[]): Count {
    return this.result(this.count(AND, this.#usersOf(keys)));
  }

  countCohorts(earlier: string[], periods: CohortKeys[]): Count[][] {
    let seen = this.combine(OR, this.#usersOf(earlier));
    return periods.map(({ users, later }) => {
      const [active, ...followed] = this.#usersOf([users, ...later]);
      const cohort = this.combine(DIFF, [active, seen]);
      const counts = [this.count(OR, [cohort]), ...followed.map((then) => this.count(AND, [cohort, then]))];
      seen = this.extend(seen, cohort);
      cohort.discard();
      return counts.map((count) => this.result(count));
    });
  }

  protected abstract find(key: string): Users | undefined;
  /** Gives a draft. */
  protected abstract combine(operator: SetOperator, operands: Operands<Users>): Users;
  protected abstract count(operator: SetOperator, operands: Operands<Users>): number;
  /** Gives a draft with the users of both. The first is used up. */
  protected abstract extend(draft: Users, more: Users): Users;

  #usersOf(keys: string[]): Operands<Users> {
    return keys.map((key) => {
      if (!this.#known.has(key)) this.#known.set(key, this.find(key));
      return this.#known.get(key);
    });
  }
}

class OfBitmaps extends ExactReading<Bitmap> {
  protected find(key: string): Bitmap | undefined {
    const string = findString(this.db, key);
    if (!string || !this.shard.isRoll(key)) return string?.bits();
    const numbers = wordsOf(toBytes(string.get())).filter((word) => word !== 0);
    const bitmap = Bitmap.draft(this.db.core);
    // In order, each goes at the end of its chunk's array.
    bitmap.setAll(numbers.map((word) => word - 1).sort());
    return bitmap;
  }

  protected combine(operator: SetOperator, operands: Operands<Bitmap>): Bitmap {
    const result = Bitmap.draft(this.db.core);
    combineBitsets(this.db.core, operator, operands, result.root);
    return result;
  }

  protected count(operator: SetOperator, operands: Operands<Bitmap>): number {
    return combineBitsets(this.db.core, operator, operands, 0);
  }

  protected extend(draft: Bitmap, more: Bitmap): Bitmap {
    const both = this.combine(OR, [draft, more]);
    draft.discard();
    return both;
  }
}

class OfSets extends ExactReading<SetValue> {
  protected find(key: string): SetValue | undefined {
    return findSet(this.db, key);
  }

  protected combine(operator: SetOperator, operands: Operands<SetValue>): SetValue {
    return combineSets(this.db.core, operator, operands);
  }

  protected count(operator: SetOperator, operands: Operands<SetValue>): number {
    return countSets(this.db.core, operator, operands, Infinity);
  }

  protected extend(draft: SetValue, more: SetValue): SetValue {
    absorb(draft, more);
    return draft;
  }
}

const READINGS = { bitmap: OfBitmaps, set: OfSets, hll: OfSketches };

export function measureIn(
  engine: Embedded,
  counting: Counting,
  shard: ShardKeys,
  keysOf: KeysOf,
  build: Build,
): number[][] {
  return engine.read(({ db }) => {
    const reading = new READINGS[counting](db, shard);
    return resolved(build(planFrom(reading, keysOf)), reading.results);
  });
}

function lastOf(set: SortedSetValue, limit: number): Ranking {
  const count = Math.min(limit, set.size);
  return set
    .range(set.size - count, count)
    .map((handle) => [toText(set.nameAt(handle)), set.scoreAt(handle)]);
}

export function topOfSetsIn(engine: Embedded, keys: string[], limit: number): Ranking {
  return engine.read(({ db }) => {
    const sets = keys.flatMap((key) => findSortedSet(db, key) ?? []);
    return lastOf(sets.length === 1 ? sets[0] : topOfUnion(db.core, sets, limit), limit);
  });
}

export function topOfHashesIn(engine: Embedded, keys: string[], limit: number): Ranking {
  return engine.read(({ db }) =>
    lastOf(
      topOfUnion(
        db.core,
        keys.flatMap((key) => findHash(db, key) ?? []),
        limit,
      ),
      limit,
    ),
  );
}

// Which events a question is about, apart from their time.

import { tagOf } from "../../bytes.js";
import { asStored, checkFields, nameOf, propOf, shown } from "../checks.js";
import { NotCoveredError } from "../errors.js";
import type { UserBits } from "../people/user-bits.js";
import type { Namespace } from "../schema/namespace.js";
import type { Conditions } from "../types.js";

const MOST_NAMES = 10_000;

/** Some names, or all but some. The empty name stands for events that have none. */
export class Match {
  constructor(
    readonly names: ReadonlySet<string>,
    readonly isNegated: boolean,
  ) {}

  get isAny(): boolean {
    return this.isNegated && this.names.size === 0;
  }

  has(name: string): boolean {
    return this.names.has(name) !== this.isNegated;
  }

  and(other: Match): Match {
    const names = [...this.names, ...other.names];
    if (this.isNegated && other.isNegated) return new Match(new Set(names), true);
    return new Match(new Set(names.filter((name) => this.has(name) && other.has(name))), false);
  }
}

export const ANY = new Match(new Set(), true);

export const only = (name: string): Match => new Match(new Set([name]), false);

export interface Filter {
  readonly event: Match;
  readonly item: Match;
  /** By dimension. None of these matches everything. */
  readonly where: ReadonlyMap<string, Match>;
  /** By shard, the only users whose events count. */
  readonly among?: readonly UserBits[];
}

export const EVERYTHING: Filter = { event: ANY, item: ANY, where: new Map() };

/** Whether it goes by the event's name alone. */
export const isByName = ({ item, where }: Filter): boolean => item.isAny && where.size === 0;

/** The events that match both. The users are those of the first. */
export function both(first: Filter, second: Filter): Filter {
  const where = new Map(first.where);
  for (const [name, match] of second.where) where.set(name, match.and(where.get(name) ?? ANY));
  return { ...first, event: first.event.and(second.event), item: first.item.and(second.item), where };
}

function matchOf(given: unknown, what: string, textOf: (value: unknown, what: string) => string): Match {
  if (given === undefined) return ANY;
  const isNegated = tagOf(given) === "Object";
  if (isNegated) checkFields(given, what, ["not"]);
  const listed = isNegated ? (given as { not: unknown }).not : given;
  const names: unknown[] = Array.isArray(listed) ? listed : [listed];
  if (names.length > MOST_NAMES) throw new RangeError(`${what} may list ${MOST_NAMES} names at most`);
  // A variable that was never set must not pass for "lacks it".
  if (names.includes(undefined))
    throw new TypeError(`${what} has undefined for a name: use null for events that have none`);
  return new Match(new Set(names.map((name) => asStored(textOf(name, what)))), isNegated);
}

/** Requires: the namespace is open. */
export function checkDimension({ features }: Namespace, name: unknown, what: string): string {
  if (typeof name !== "string")
    throw new TypeError(`${what} must be the name of a dimension, not ${shown(name)}`);
  if (features.dimensions.includes(name)) return name;
  throw new NotCoveredError(
    `${shown(name)} is not a dimension: add ${JSON.stringify(name)} to dimensions`,
    "dimensions",
  );
}

/** Requires: the namespace is open. */
export function conditionsOf(space: Namespace, { event, item, where = {} }: Conditions): Filter {
  if (tagOf(where) !== "Object")
    throw new TypeError(`where must be an object such as { country: "FR" }, not ${shown(where)}`);
  const matches = Object.entries(where)
    .filter(([, value]) => value !== undefined)
    .map(
      ([name, value]) =>
        [checkDimension(space, name, "where"), matchOf(value, `where.${name}`, propOf)] as const,
    );
  return {
    // An empty name has always stood for any event.
    event: event === "" ? ANY : matchOf(event, "event", nameOf),
    item: matchOf(item, "item", nameOf),
    where: new Map(matches.filter(([, match]) => !match.isAny)),
  };
}

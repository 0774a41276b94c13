// A cell is the events of one bucket and shard that share a name, and a value for each dimension of one facet:
//
//   facet              cell                              its keys are KIND:BUCKET:CELL
//   (none)             buy
//   country            buy:country:FR
//   country            buy:country:                      events that lack it
//   country            buy:country:%                     values past the day's cap, or too long
//   channel:country    buy:channel:country:ads:FR
//   channel:country    buy:channel:country:%:FR          a channel that is too long
//
// Each event is in one cell of each facet, in its user's shard. The hash cells:BUCKET:FACET counts each cell's events,
// and is the only list of cells. Any question about a facet is a union or sum of some of them.

import { allFinished } from "../../lists.js";
import { type Facet, WHOLE } from "../../schema/features.js";
import type { Kind } from "../../schema/keys.js";
import { escaped, type ShardKeys, unescaped } from "../../schema/keys.js";
import type { Namespace } from "../../schema/namespace.js";
import { Sum } from "../../sums.js";
import type { Bucket } from "../../time/buckets.js";

/** No escaped value is spelt so. */
export const OTHER = "%";
/** A longer value counts among the others. */
export const LONGEST_VALUE = 256;

export const spellValues = (values: readonly string[]): string => values.map(escaped).join(":");

export const spellOthers = (facet: Facet): string => facet.dimensions.map(() => OTHER).join(":");

/** Events that lack every dimension are always counted as such. */
export const isLacking = (spelt: string): boolean => /^:*$/.test(spelt);

/** Requires: the event's name is escaped, and the values are spelt. */
export const cellName = (event: string, facet: Facet, values: string): string =>
  facet === WHOLE ? event : `${event}:${facet.name}:${values}`;

export class Cell {
  readonly event: string;
  /** As `spellValues` gives them. */
  readonly spelt: string;
  readonly isOther: boolean;
  sum = new Sum();

  constructor(
    readonly shard: ShardKeys,
    readonly bucket: Bucket,
    readonly facet: Facet,
    readonly name: string,
    readonly events: number,
  ) {
    const parts = name.split(":");
    this.event = unescaped(parts[0]);
    this.spelt = parts.slice(1 + facet.dimensions.length).join(":");
    this.isOther = facet !== WHOLE && this.spelt === spellOthers(facet);
  }

  /** Empty if the events lack it, and undefined if it is among the others. Requires: the facet has the dimension. */
  valueFor(dimension: string): string | undefined {
    const part = this.spelt.split(":")[this.facet.dimensions.indexOf(dimension)];
    return part === OTHER ? undefined : unescaped(part);
  }

  key(kind: "users" | "roll" | "items" | "histogram"): string {
    return this.shard.key(kind, this.bucket.name, this.name);
  }
}

/** A day's users by event name alone are in the plain keys. */
export const hasOwnUsers = (bucket: Bucket, facet: Facet): boolean =>
  facet !== WHOLE || bucket.grain !== undefined;

export const eventsIn = (cells: readonly Cell[]): number =>
  cells.reduce((sum, { events }) => sum + events, 0);

/** Reads the facet's cells, or only those with these names. */
export async function readCells(
  { commands }: Namespace,
  shard: ShardKeys,
  bucket: Bucket,
  facet: Facet,
  { withSums = false, names }: { withSums?: boolean; names?: string[] } = {},
): Promise<Cell[]> {
  async function read(kind: Kind): Promise<Map<string, string>> {
    const key = shard.key(kind, bucket.name, facet.name);
    if (!names) return commands.readHash(shard, key);
    const [found] = (await commands.run(
      shard,
      names.length > 0 ? [["hmget", key, names]] : [],
    )) as unknown[][];
    return new Map(names.flatMap((name, at) => (found[at] === null ? [] : [[name, String(found[at])]])));
  }
  const kinds: Kind[] = withSums ? ["cells", "sums", "rests"] : ["cells"];
  const [counts, sums, rests] = await allFinished(kinds.map(read));
  return Array.from(counts, ([name, count]) => {
    const cell = new Cell(shard, bucket, facet, name, Number(count));
    if (withSums) cell.sum = new Sum(BigInt(sums.get(name) ?? 0), Number(rests.get(name) ?? 0));
    return cell;
  });
}

export async function cellsIn(
  space: Namespace,
  shard: ShardKeys,
  bucket: Bucket,
  facets: Facet[],
): Promise<Cell[]> {
  return (await allFinished(facets.map((facet) => readCells(space, shard, bucket, facet)))).flat();
}

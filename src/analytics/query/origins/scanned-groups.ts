// Works a query's groups out by scanning.

import {
  ADDS_TOTALS,
  ADDS_VALUES,
  GATHERS_TRAILS,
  LISTS_ROWS,
  PARTITIONS,
  VISIT_FIGURES,
} from "../../../wasm/event-layout.js";
import type { EventScan, GroupTotals } from "../../../wasm/event-scan.js";
import { binOf, Histogram } from "../../histogram.js";
import type { Namespace } from "../../schema/namespace.js";
import { Sum } from "../../sums.js";
import { MOST_TRAIL_BYTES } from "../limits.js";
import type { Group, Query } from "../query.js";
import { QueryScan } from "./scanning.js";

const GROUPS_A_BREATH = 2 ** 14;

function walkPartition(scan: EventScan, { walk }: Query, partition: number): void {
  if (!walk) scan.walkUsers(partition);
  else if (walk.kind === "visits") scan.walkVisits(partition, walk.idle, walk.byExit);
  else scan.walkFunnel(partition, walk.steps.length, walk.within, walk.hasTimes);
}

/** Runs every pass that the query needs. Gives the histogram, if it asks for percentiles. */
async function run(scanning: QueryScan, query: Query): Promise<Histogram | undefined> {
  const { reader } = scanning;
  const { scan } = reader;
  const hasTrails = Boolean(query.users || query.walk);
  const bins = new Map<number, number>();
  function addValues(): void {
    for (const value of scan.takeValues()) {
      const bin = binOf(value);
      if (!Number.isNaN(bin)) bins.set(bin, (bins.get(bin) ?? 0) + 1);
    }
  }
  // Only the first pass adds up what does not go by user.
  let measures = query.walk
    ? 0
    : ADDS_TOTALS | (query.sums ? ADDS_VALUES : 0) | (query.percentiles ? LISTS_ROWS : 0);
  for (let partition = 0; partition < PARTITIONS; measures = 0) {
    scan.measure(measures | (hasTrails ? GATHERS_TRAILS : 0));
    if (hasTrails) scan.startTrails(partition, Boolean(query.walk), MOST_TRAIL_BYTES);
    await scanning.pass({ onWindow: measures & LISTS_ROWS ? addValues : undefined });
    if (!hasTrails) break;
    for (const end = scan.trailsEnd; partition < end; partition++) {
      walkPartition(scan, query, partition);
      await reader.turn.breathe();
    }
  }
  return query.percentiles ? new Histogram(bins) : undefined;
}

/** For each of some groups, the median of its finishers' quickest passes. */
function medianTimes(finishers: Float64Array, codes: number[]): (number | null)[] {
  const times = new Map(codes.map((code): [number, number[]] => [code, []]));
  for (let at = 0; at < finishers.length; at += 2) times.get(finishers[at])?.push(finishers[at + 1]);
  return Array.from(
    times.values(),
    (own) => Float64Array.from(own).sort()[Math.ceil(own.length / 2) - 1] ?? null,
  );
}

export async function scannedGroups(space: Namespace, query: Query, fromSequences = false): Promise<Group[]> {
  const { by, walk, best, days, clock } = query;
  const scanning = new QueryScan(space, query, fromSequences);
  const { column, reader } = scanning;
  const { scan } = reader;
  const histogram = await run(scanning, query);
  const [figures, count, totalsAt] = [scan.figures, scan.groupCount, scan.totals()];
  const width = walk?.kind === "funnel" ? walk.steps.length + 2 : VISIT_FIGURES;
  const sumIn = ({ units, rest }: GroupTotals): Sum => new Sum(units, rest);

  // Names are read only for the groups that score high enough, since there may be millions.
  const codes: number[] = [];
  const scores: number[] = [];
  for (let code = !walk && (by === "item" || by === "event") ? 1 : 0; code < count; code++) {
    const totals = totalsAt(code);
    if ((walk ? totals.users : totals.events) === 0) continue;
    const sort = best?.sort ?? "events";
    codes.push(code);
    scores.push(
      sort === "visits" ? figures[code * width] : sort === "sum" ? sumIn(totals).total : totals[sort],
    );
    if (code % GROUPS_A_BREATH === 0) await reader.turn.breathe();
  }
  const least =
    best && codes.length > best.limit
      ? Float64Array.from(scores).sort()[codes.length - best.limit]
      : -Infinity;
  const kept = codes.filter((_, at) => scores[at] >= least);

  const medians = walk?.kind === "funnel" && walk.hasTimes ? medianTimes(scan.finishers, kept) : [];
  const nameOf = (code: number): string =>
    column !== undefined
      ? scan.nameOf(column, code)
      : by
        ? String((by === "day" ? days : clock?.starts)?.[code])
        : "";
  return kept.map((code, at) => {
    const totals = totalsAt(code);
    return {
      name: nameOf(code),
      events: totals.events,
      users: totals.users,
      sum: sumIn(totals),
      histogram,
      figures: walk && [...figures.subarray(code * width, (code + 1) * width)],
      medianTime: medians[at],
    };
  });
}

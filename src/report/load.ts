// Streams sources into a store.

import { Analytics } from "../analytics/analytics.js";
import { writeBatch } from "../analytics/ingest/write.js";
import { Roster } from "../analytics/people/roster.js";
import { Namespace } from "../analytics/schema/namespace.js";
import { storeOf } from "../analytics/store/stores.js";
import { dayName } from "../analytics/time/days.js";
import type { AnalyticsOptions } from "../analytics/types.js";
import { Tally } from "../client/lite-tally.js";
import type { Precedents } from "./columns/chooser.js";
import { EmptyFile, NoEvents, naming, ReportError } from "./errors.js";
import { Hours } from "./hours.js";
import { Repeats } from "./input/repeats.js";
import { Intake } from "./intake.js";
import { readSource } from "./read.js";
import type { HourRow, ReadOptions, Source, SourceSummary, Strays, UnreadFile } from "./types.js";

export const DEFAULT_NAMESPACE = "tallykv-report";

export interface LoadOptions extends ReadOptions {
  timeZone?: string;
  /** An empty engine to work in, for a caller who wants to look at the keys afterwards. */
  db?: AnalyticsOptions["store"];
  /** An empty namespace to record the events in, instead of `db`. */
  remote?: Pick<AnalyticsOptions, "store" | "namespace" | "shards">;
  /** What else to record, such as `keepEvents`. If it is left out, only what the report asks for is recorded. */
  analytics?: Pick<AnalyticsOptions<"bitmap">, "keepEvents">;
  /** Whether `Loaded.hours` is wanted. */
  countsHours?: boolean;
  /** Called after each block. It may throw, which ends the load. */
  onProgress?(events: number, source: string): void;
}

export interface Loaded {
  /** Its clock stands at `lastEvent`. Its dimensions have the names given in `by`. */
  site: Analytics;
  space: Namespace;
  sources: SourceSummary[];
  unreadFiles: UnreadFile[];
  /** The first and last days, strays apart. */
  range: { from: string; to: string };
  lastEvent: number;
  /** Users in the `ONLINE_MINUTES` up to `lastEvent`. */
  online: number;
  eventCounts: Map<string, number>;
  eventsWithoutUser: number;
  strays: Strays;
  hours?: HourRow[];
}

async function readAll(
  sources: Source[],
  options: LoadOptions,
  intake: Intake,
): Promise<Pick<Loaded, "sources" | "unreadFiles">> {
  const [summaries, unreadFiles]: [SourceSummary[], UnreadFile[]] = [[], []];
  const [precedents, repeats]: [Precedents, Repeats] = [new Map(), new Repeats()];
  let events = 0;
  async function read(source: Source): Promise<void> {
    const { name } = source;
    const original = sources.length > 1 ? await repeats.originalOf(source) : undefined;
    if (original) return void unreadFiles.push({ name, sameAs: original.name });
    try {
      const summary = await readSource(source, options, intake, precedents, (own) =>
        options.onProgress?.(events + own, name),
      );
      events += summary.events;
      summaries.push(summary);
    } catch (error) {
      if (!(error instanceof NoEvents) || source.folder === undefined) throw error;
      if (!(error instanceof EmptyFile)) unreadFiles.push({ name, reason: error.message });
    }
  }
  for (const source of sources) await naming(source.name, () => read(source));
  options.threads?.stop();
  await intake.flush();
  if (events > 0) return { sources: summaries, unreadFiles };
  const input = sources[0]?.folder ?? (sources.length === 1 ? sources[0].name : "the input");
  if (summaries.length > 0)
    throw new ReportError(
      `${input}: every request is a crawler's, or for a style, script, image or font: pass --all-requests to count them`,
    );
  const unread = unreadFiles.find(({ reason }) => reason);
  throw new ReportError(
    `${input}: no file has a readable row${unread ? `. ${unread.name}: ${unread.reason}` : ""}`,
  );
}

export async function loadSources(sources: Source[], options: LoadOptions = {}): Promise<Loaded> {
  const { timeZone = "UTC", analytics, by = [], value } = options;
  // The store's clock stands still, or a file's last minutes would expire while they are looked at.
  const { db = new Tally({ now: () => 0 }) } = options;
  let now = 0;
  const settings = {
    // Summaries take memory for each name and day, and kept events for each row.
    keepEvents: false,
    ...analytics,
    dimensions: by,
    ...(value ? { values: true } : {}),
    store: db,
    namespace: DEFAULT_NAMESPACE,
    ...options.remote,
    timeZone,
    now: () => now,
  };
  const space = new Namespace(settings);
  // Who is online at the data's end is counted as it is read. On a server, the keys stay for others to ask.
  space.omits = { presence: true, itemsByEvent: !analytics, cellDetails: !analytics && !options.remote };
  const hours = options.countsHours ? new Hours(space.zone, Boolean(value)) : undefined;
  // The batches remember users' numbers, which holds because nobody else writes to the namespace or edits it.
  const roster = new Roster(space);
  const intake = new Intake(space, {
    rowsFor: (nameCount) => storeOf(space).loadRows(nameCount),
    take(batch) {
      hours?.see(batch);
      return writeBatch(roster, batch);
    },
  });
  const [{ eras, eventCounts }, { zone }] = [intake, space];
  const read = await readAll(sources, options, intake);
  const { firstEvent, lastEvent, online, strays } = eras.split();
  now = lastEvent;
  return {
    site: new Analytics(settings),
    space,
    ...read,
    range: { from: dayName(zone.dayOf(firstEvent)), to: dayName(zone.dayOf(now)) },
    lastEvent: now,
    online,
    eventCounts,
    eventsWithoutUser: intake.eventsWithoutUser,
    strays,
    hours: hours?.between(firstEvent, now),
  };
}

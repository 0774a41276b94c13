// Reads one source into the report, and keeps its account.

import { ColumnChooser, type Precedents } from "./columns/chooser.js";
import { withProperties } from "./columns/properties.js";
import { exclusionOf, FORWARDED, PLACEHOLDER, PRIVATE, ROUNDED } from "./columns/terms.js";
import { EmptyFile, NoEvents, placeIn, ReportError } from "./errors.js";
import { blocksOf } from "./input/blocks.js";
import { SKIPS_LISTED } from "./input/part-reader.js";
import type { Block } from "./input/plan.js";
import { withTable } from "./input/tables.js";
import type { Intake } from "./intake.js";
import type { DateOrder, ReadOptions, RowCounts, Source, SourceSummary, Table } from "./types.js";

/** Adds a block's counts to its source's. `firstLine` is the number of the block's line 0. */
function account(summary: SourceSummary, block: Block, firstLine: number): void {
  if (block.failure) {
    const { line, message } = block.failure;
    throw new ReportError(
      line === undefined ? message : `${placeIn(summary.format, firstLine + line)}: ${message}`,
    );
  }
  summary.events += block.size;
  summary.skipped += block.skipped;
  for (const { line, reason } of block.firstSkipped.slice(0, SKIPS_LISTED - summary.firstSkipped.length))
    summary.firstSkipped.push({ line: firstLine + line, reason });
  if (block.unreadValues) {
    summary.unreadValues ??= { ...block.unreadValues, count: 0, line: firstLine + block.unreadValues.line };
    summary.unreadValues.count += block.unreadValues.count;
  }
  for (const [marks, rows] of block.marked) {
    const add = (kind: keyof RowCounts): void => {
      summary[kind] = (summary[kind] ?? 0) + rows;
    };
    const exclusion = exclusionOf(marks);
    if (exclusion) {
      add(exclusion);
      continue;
    }
    if (marks & (FORWARDED | PRIVATE)) add(marks & FORWARDED ? "forwarded" : "unforwarded");
    if (marks & PLACEHOLDER) add("placeholders");
    if (marks & ROUNDED) add("roundedIds");
  }
}

function requireEvents(summary: SourceSummary, isLog: boolean): void {
  const { events, format, firstSkipped, crawlers, assets, otherLines } = summary;
  if (events > 0 || crawlers || assets) return;
  if (otherLines) throw new NoEvents("it has the server's own messages, and no requests");
  const [first] = firstSkipped;
  if (!first)
    throw new EmptyFile(/^[CT]SV$/.test(format) ? "there is no row below the header" : "it has no rows");
  const place = placeIn(format, first.line);
  // A table with the right columns holds events, even if none of them can be read.
  const Fault = isLog ? NoEvents : ReportError;
  throw new Fault(`no row is readable. ${place[0].toUpperCase()}${place.slice(1)}: ${first.reason}`);
}

/** Calls `onProgress` after each block, with the source's events so far. */
export function readSource(
  source: Source,
  options: ReadOptions,
  intake: Intake,
  precedents: Precedents,
  onProgress: (events: number) => void,
): Promise<SourceSummary> {
  const { name, folder } = source;
  const { scanner, space } = intake;
  async function read(table: Table): Promise<SourceSummary> {
    if (table.names.length === 0) throw new EmptyFile("it has no rows with fields");
    const chooser = new ColumnChooser(await withProperties(table), name, precedents);
    const { plan, names, passedOver, peer } = await chooser.choose(
      options,
      intake.dimensions,
      space.zone.name,
    );
    const summary: SourceSummary = {
      name,
      ...(folder !== undefined && { folder }),
      format: table.format,
      columns: names,
      ...(Object.keys(passedOver).length > 0 && { passedOver }),
      events: 0,
      skipped: 0,
      firstSkipped: [],
    };
    const dateOrders = new Set<DateOrder>();
    let firstLine = (table.linesAbove ?? 0) + 1;
    const { threads } = options;
    const nameCount = (): number => intake.nameCount;
    for await (const { block, received } of blocksOf({
      scanner,
      table,
      plan,
      threads,
      nameCount,
      receive: intake.receiver(plan),
    })) {
      account(summary, block, firstLine);
      for (const order of block.dateOrders) dateOrders.add(order);
      await intake.add(block, received, name, firstLine);
      firstLine += block.lineCount;
      onProgress(summary.events);
    }
    requireEvents(summary, plan.syntax.kind === "log format" || plan.syntax.kind === "web log");
    if (dateOrders.size === 1) [summary.dateOrder] = dateOrders;
    if (dateOrders.size > 1) summary.mixedDateOrders = [...dateOrders].sort();
    if (peer !== undefined && !summary.forwarded) names.user = peer;
    // A few are only health checks, or people in the office.
    if (2 * (summary.unforwarded ?? 0) <= summary.events) delete summary.unforwarded;
    return summary;
  }
  return withTable(scanner, source, options, read);
}

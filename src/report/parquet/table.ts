// A Parquet file as a table: only the columns in use are read, a row group at a time.
import type { RowGroup, SchemaTree } from "hyparquet";
import { parquetMetadataAsync, parquetSchema } from "hyparquet/src/metadata.js";
import { TimeZone } from "../../analytics/time-zone.js";
import { portable } from "../digest.js";
import { ReportError } from "../errors.js";
import type { SecondThread, Source, Table } from "../types.js";
import { type Page, PageReader } from "./pages.js";
import type { Piece, Plan } from "./plan.js";
import { constantRun, LONGEST_RUN, type Run, type RunSink, RunWriter } from "./runs.js";

type File = NonNullable<Source["file"]>;

const ROWS_SAMPLED = 10_000;
/** A shorter file is done before another thread would have opened it. */
const ROWS_READ_HERE = 50_000;

function damaged(cause: unknown): ReportError {
  if (cause instanceof ReportError) return cause;
  const reason = (cause as Error).message.replace(/^parquet /, "");
  return new ReportError(
    `it cannot be read as Parquet: it is damaged, cut short or unsupported (${reason})`,
    { cause },
  );
}

/** The way down to each column that has one value a row. Lists and maps have none. */
function leavesOf(path: SchemaTree[]): SchemaTree[][] {
  const { children } = path[path.length - 1];
  return children
    .filter(({ element }) => element.repetition_type !== "REPEATED")
    .flatMap((child) => (child.children.length > 0 ? leavesOf([...path, child]) : [[...path, child]]));
}

/** One column of one row group. */
class Cursor {
  readonly #pages: PageReader;
  #page: Page = constantRun("");
  #row = this.#page.picks.length;

  static async open(file: File, group: RowGroup, leaf: SchemaTree[]): Promise<Cursor> {
    const path = JSON.stringify(leaf[leaf.length - 1].path);
    const chunk = group.columns.find(
      ({ meta_data }) => JSON.stringify(meta_data?.path_in_schema) === path,
    )?.meta_data;
    const start = Number(chunk?.dictionary_page_offset || chunk?.data_page_offset);
    const end = start + Number(chunk?.total_compressed_size);
    if (!chunk || !(start > 0 && start <= end && end <= file.byteLength))
      throw damaged(new Error("a column is missing"));
    return new Cursor(new PageReader(await file.slice(start, end), chunk, leaf));
  }

  constructor(pages: PageReader) {
    this.#pages = pages;
  }

  /** How many rows the next run may have. */
  get rowsReady(): number {
    if (this.#row === this.#page.picks.length) {
      try {
        this.#page = this.#pages.next();
      } catch (cause) {
        throw damaged(cause);
      }
      this.#row = 0;
    }
    return this.#page.picks.length - this.#row;
  }

  take(count: number): Run {
    this.#row += count;
    return { entries: this.#page.entries, picks: this.#page.picks.subarray(this.#row - count, this.#row) };
  }
}

interface Footer {
  groups: RowGroup[];
  leaves: SchemaTree[][];
}

async function footerOf(file: File): Promise<Footer> {
  try {
    const metadata = await parquetMetadataAsync(file, { geoparquet: false });
    const groups = metadata.row_groups.filter(({ num_rows }) => num_rows > 0n);
    return { groups, leaves: leavesOf([parquetSchema(metadata)]) };
  } catch (cause) {
    throw damaged(cause);
  }
}

/** It yields after each run of rows. */
async function* readRuns(
  file: File,
  { groups, leaves }: Footer,
  plan: Plan,
  sink: RunSink,
): AsyncGenerator<void> {
  const writer = new RunWriter(plan, sink);
  const runs: Run[] = [];
  for (const { at, text } of plan.constants) runs[at] = constantRun(text);
  let done = 0;
  for (const group of groups) {
    const cursors = await Promise.all(plan.read.map((column) => Cursor.open(file, group, leaves[column])));
    for (const end = done + Number(group.num_rows); done < end; ) {
      const count = Math.min(LONGEST_RUN, end - done, ...cursors.map((cursor) => cursor.rowsReady));
      for (const [at, column] of plan.read.entries()) runs[column] = cursors[at].take(count);
      writer.write(runs, count, done + 1);
      done += count;
      yield;
    }
  }
}

/** For the second thread: each run's rows, as copies. */
export async function* piecesOf(file: File, plan: Plan, spares: ArrayBuffer[]): AsyncGenerator<Piece[]> {
  const pieces: Piece[] = [];
  const sink: RunSink = {
    zone: new TimeZone(plan.zone),
    clockZone: new TimeZone(plan.clockZone),
    add: (row, cells) => void pieces.push({ row, cells: cells.slice() }),
    addDigest: (row, digest) => void pieces.push({ row, digest: portable(digest, spares) }),
  };
  for await (const _ of readRuns(file, await footerOf(file), plan, sink)) yield pieces.splice(0);
}

export async function parquetTable(file: File, name: string, thread?: SecondThread): Promise<Table> {
  const footer = await footerOf(file);
  const { groups, leaves } = footer;
  const isLong = groups.reduce((rows, { num_rows }) => rows + num_rows, 0n) > ROWS_READ_HERE;
  return {
    format: "Parquet",
    names: leaves.map((leaf) => leaf[leaf.length - 1].path.join(".")),

    async sample(column) {
      const values: string[] = [];
      for (const group of groups) {
        const wanted = Math.min(ROWS_SAMPLED, values.length + Number(group.num_rows));
        if (values.length === wanted) break;
        for (const cursor = await Cursor.open(file, group, leaves[column]); values.length < wanted; ) {
          const { picks, entries } = cursor.take(Math.min(cursor.rowsReady, wanted - values.length));
          for (const pick of picks) values.push(entries.textAt(pick));
        }
      }
      return values;
    },

    async read({ at, read, derived, hasDetails }, sink, pause) {
      const constants = derived.flatMap(({ at, from, of }) =>
        from.length === 0 ? [{ at, text: of([]) }] : [],
      );
      const canDigest = !hasDetails && constants.length === derived.length;
      const plan = { at, read, constants, canDigest, zone: sink.zone.name, clockZone: sink.clockZone.name };
      // Sending a row's cells costs more than decoding them.
      if (!thread || !isLong || !canDigest) {
        for await (const _ of readRuns(file, footer, plan, sink)) await pause();
        return;
      }
      for await (const pieces of thread.decode(name, plan)) {
        for (const { row, digest, cells } of pieces) {
          if (digest) {
            sink.addDigest(row, digest);
            thread.recycle(digest);
          } else {
            sink.add(row, cells);
          }
        }
        await pause();
      }
    },
  };
}

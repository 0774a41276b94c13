// A Parquet file as a table: only the columns in use are read, a row group at a time.
import type { RowGroup, SchemaTree } from "hyparquet";
import { parquetMetadataAsync, parquetSchema } from "hyparquet/src/metadata.js";
import { toText } from "../../../bytes.js";
import { ReportError } from "../../errors.js";
import { workOf } from "../../input/parts.js";
import type { SourceFile, Table } from "../../types.js";
import { type Page, PageReader } from "./pages.js";
import { textOfStored } from "./types.js";

const ROWS_SAMPLED = 10_000;
const ROWS_A_PART = 2 ** 17;

async function sliceOf(file: SourceFile, start: number, end = file.byteLength): Promise<ArrayBuffer> {
  if (!(start >= 0 && start <= end && end <= file.byteLength))
    throw damaged(new Error("a part lies outside the file"));
  const bytes = new Uint8Array(end - start);
  await file.read(bytes, start);
  return bytes.buffer;
}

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
export class Cursor {
  readonly #pages: PageReader;
  #page: Page | undefined;
  /** The next row, counted from the start of that page. It may lie past the page's end. */
  #row = 0;

  static async open(file: SourceFile, group: RowGroup, leaf: SchemaTree[]): Promise<Cursor> {
    const path = JSON.stringify(leaf[leaf.length - 1].path);
    const chunk = group.columns.find(
      ({ meta_data }) => JSON.stringify(meta_data?.path_in_schema) === path,
    )?.meta_data;
    const start = Number(chunk?.dictionary_page_offset || chunk?.data_page_offset);
    const end = start + Number(chunk?.total_compressed_size);
    if (!chunk || !(start > 0 && start <= end && end <= file.byteLength))
      throw damaged(new Error("a column is missing"));
    return new Cursor(new PageReader(await sliceOf(file, start, end), chunk, leaf));
  }

  constructor(pages: PageReader) {
    this.#pages = pages;
  }

  /** How many rows the next `take` may have. */
  get rowsReady(): number {
    const length = this.#page?.picks.length ?? 0;
    if (this.#row < length) return length - this.#row;
    try {
      this.#page = this.#pages.next(this.#row - length);
    } catch (cause) {
      throw damaged(cause);
    }
    this.#row = 0;
    if (this.#page.picks.length === 0) throw damaged(new Error("a page has fewer rows than it claims"));
    return this.#page.picks.length;
  }

  /** Requires: so many rows are ready. */
  take(count: number): Page {
    const { entries, picks } = this.#page as Page;
    this.#row += count;
    return { entries, picks: picks.subarray(this.#row - count, this.#row) };
  }

  skip(count: number): void {
    this.#row += count;
  }
}

export interface Footer {
  groups: RowGroup[];
  leaves: SchemaTree[][];
}

export async function footerOf(file: SourceFile): Promise<Footer> {
  try {
    const slice = (start: number, end?: number): Promise<ArrayBuffer> => sliceOf(file, start, end);
    const metadata = await parquetMetadataAsync(
      { byteLength: file.byteLength, slice },
      { geoparquet: false },
    );
    const groups = metadata.row_groups.filter(({ num_rows }) => num_rows > 0n);
    return { groups, leaves: leavesOf([parquetSchema(metadata)]) };
  } catch (cause) {
    throw damaged(cause);
  }
}

export async function parquetTable(file: SourceFile): Promise<Table> {
  const { groups, leaves } = await footerOf(file);
  return {
    format: "Parquet",
    syntax: { kind: "Parquet" },
    names: leaves.map((leaf) => leaf[leaf.length - 1].path.join(".")),
    file,
    work: workOf({ rows: groups.reduce((rows, { num_rows }) => rows + Number(num_rows), 0) }),

    async sample(field) {
      const [values, leaf] = [[] as string[], leaves[field]];
      for (const group of groups) {
        const wanted = Math.min(ROWS_SAMPLED, values.length + Number(group.num_rows));
        if (values.length === wanted) break;
        for (const cursor = await Cursor.open(file, group, leaf); values.length < wanted; ) {
          const { picks, entries } = cursor.take(Math.min(cursor.rowsReady, wanted - values.length));
          for (const pick of picks) {
            const bytes = entries.bytesAt(pick);
            values.push(textOfStored(leaf[leaf.length - 1].element, toText(bytes), () => bytes));
          }
        }
      }
      return values;
    },

    async *parts() {
      for (const [group, { num_rows }] of groups.entries()) {
        const rows = Number(num_rows);
        for (let from = 0; from < rows; from += ROWS_A_PART)
          yield { group, from, to: Math.min(rows, from + ROWS_A_PART) };
      }
    },
  };
}

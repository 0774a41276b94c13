// Gives a Parquet file's values as spans, as the scanner's cutters give a text's. Each column's pages end where they
// will, so a round ends where any page does:
//
//   time     [page         ][page         ]
//   user     [page  ][page  ][page        ]
//   rounds   [      ][     ][][           ]
import type { Clock } from "../../columns/times.js";
import type { Job } from "../../input/plan.js";
import { ROUND } from "../../scanner/layout.js";
import { type Address, Arena, type Scanner } from "../../scanner/scanner.js";
import type { SourceFile } from "../../types.js";
import type { Cutter, Verdict } from "../cutter.js";
import type { Entries } from "./entries.js";
import type { Page } from "./pages.js";
import { Cursor, type Footer, footerOf } from "./table.js";
import { textOfStored } from "./types.js";

/** One column in use. */
class Column {
  cursor!: Cursor;
  /** Its rows in the round at hand. */
  page!: Page;
  readonly #spans: Address;
  readonly #textArena: Arena;
  /** The entries whose texts are in the scanner's memory, and their place there. */
  #placed: Entries | undefined;
  #text: Address = 0;

  constructor(arena: Arena) {
    this.#spans = arena.allocate(8 * ROUND);
    this.#textArena = new Arena(arena.scanner);
  }

  spans(): Address {
    const { picks, entries } = this.page;
    const { bytes, starts, ends } = entries.strings;
    if (entries !== this.#placed) {
      this.free();
      [this.#placed, this.#text] = [entries, this.#textArena.putBytes(bytes)];
    }
    const [spans, text] = [this.#textArena.scanner.wordsAt(this.#spans, 2 * picks.length), this.#text];
    for (let row = 0; row < picks.length; row++) {
      const pick = picks[row];
      spans[2 * row] = pick < 0 ? 0 : text + starts[pick];
      spans[2 * row + 1] = pick < 0 ? 0 : text + ends[pick];
    }
    return this.#spans;
  }

  free(): void {
    this.#textArena.free();
  }
}

export class ParquetCutter implements Cutter {
  readonly hasQuotes = false;
  readonly #arena: Arena;
  readonly #columns: Map<number, Column>;
  readonly #lines = new Uint32Array(ROUND);
  readonly #times = new Float64Array(ROUND);
  #footer!: Footer;
  /** The row group at hand, and in it the part's first row, the next row and the part's end. */
  #group = -1;
  #first = 0;
  #row = 0;
  #end = 0;

  constructor(
    scanner: Scanner,
    private readonly file: SourceFile,
    fields: readonly number[],
  ) {
    this.#arena = new Arena(scanner);
    this.#columns = new Map(fields.map((field) => [field, new Column(this.#arena)]));
  }

  async open({ part }: Job): Promise<void> {
    if (!("group" in part)) return;
    this.#arena.scanner.faults.fill(0);
    this.#footer ??= await footerOf(this.file);
    const { groups, leaves } = this.#footer;
    // A thread keeps its place in a row group from one part to the next.
    if (part.group !== this.#group || part.from < this.#row) {
      for (const [field, column] of this.#columns)
        column.cursor = await Cursor.open(this.file, groups[part.group], leaves[field]);
      [this.#group, this.#row] = [part.group, 0];
    }
    for (const { cursor } of this.#columns.values()) cursor.skip(part.from - this.#row);
    [this.#first, this.#row, this.#end] = [part.from, part.from, part.to];
  }

  cut(): number {
    if (this.#row === this.#end) return 0;
    const columns = [...this.#columns.values()];
    const count = Math.min(ROUND, this.#end - this.#row, ...columns.map(({ cursor }) => cursor.rowsReady));
    for (const column of columns) column.page = column.cursor.take(count);
    for (let row = 0, first = this.#row - this.#first; row < count; row++) this.#lines[row] = first + row;
    this.#row += count;
    return count;
  }

  lines(): Uint32Array {
    return this.#lines;
  }

  spansOf(field: number): Address {
    return (this.#columns.get(field) as Column).spans();
  }

  textOf(field: number, span: string, bytes: () => Uint8Array): string {
    const leaf = this.#footer.leaves[field];
    return textOfStored(leaf[leaf.length - 1].element, span, bytes);
  }

  timesOf(field: number, clock: Clock): Float64Array | undefined {
    const { picks, entries } = (this.#columns.get(field) as Column).page;
    const [all, times] = [entries.timesIn(clock), this.#times];
    if (!all) return undefined;
    for (let row = 0; row < picks.length; row++) times[row] = picks[row] < 0 ? Number.NaN : all[picks[row]];
    return times;
  }

  review(): Verdict {
    return "keep";
  }

  close(): ReturnType<Cutter["close"]> {
    return { lineCount: this.#end - this.#first, carry: {} };
  }

  free(): void {
    for (const column of this.#columns.values()) column.free();
    this.#arena.free();
  }
}

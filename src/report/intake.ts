// Gathers the blocks of every source into batches, under one dictionary for each column, and hands them on.

import { Batch } from "../analytics/ingest/batch.js";
import { Labels } from "../analytics/ingest/event-columns.js";
import { grown } from "../analytics/ingest/name-column.js";
import type { Namespace } from "../analytics/schema/namespace.js";
import { toText } from "../bytes.js";
import { Eras } from "./eras.js";
import { ReportError } from "./errors.js";
import type { Receiver } from "./input/blocks.js";
import { lookUp } from "./input/part-reader.js";
import type { Block, Plan } from "./input/plan.js";
import { Dictionary, type Strings } from "./scanner/dictionary.js";
import { Scanner } from "./scanner/scanner.js";

/** Each name costs a bitmap a day. */
const MAX_EVENT_NAMES = 1000;

/** The report's code for each of one reader's, for one term of one column. */
class Translation {
  #codes = new Uint32Array(1);
  #count = 1;
  #hasNames = false;

  constructor(readonly column: number) {}

  append(codes: Uint32Array): void {
    const count = this.#count + codes.length;
    if (count > this.#codes.length) this.#codes = grown(this.#codes, 2 * count);
    this.#codes.set(codes, this.#count);
    this.#count = count;
    this.#hasNames ||= codes.some((code) => code !== 0);
  }

  /** A column's last term gives every row its name, and an earlier one those for which it has one. */
  apply(into: Uint32Array, codes: Uint32Array, count: number, isLast: boolean): void {
    const table = this.#codes;
    if (isLast) lookUp(into, table, codes, count);
    else if (this.#hasNames) for (let row = 0; row < count; row++) into[row] = table[codes[row]] || into[row];
  }
}

const labelCodes = (labels: Labels, { bytes, starts, ends }: Strings): Uint32Array =>
  starts.map((start, at) => labels.codeOf(toText(bytes.subarray(start, ends[at]))));

export interface Destination {
  /** How many rows a batch should have, once the dictionaries have so many names. */
  rowsFor(nameCount: number): number;
  /** The batch is sealed, and good until this resolves. */
  take(batch: Batch): Promise<void>;
}

export class Intake {
  readonly scanner = new Scanner();
  readonly eras = new Eras();
  readonly eventCounts = new Map<string, number>();
  readonly users = new Dictionary(this.scanner);
  eventsWithoutUser = 0;
  readonly #items = new Dictionary(this.scanner);
  /** Those of the events, and then of each dimension. */
  readonly #labels: Labels[];
  readonly #batch = new Batch();

  constructor(
    readonly space: Namespace,
    private readonly destination: Destination,
  ) {
    this.#labels = Array.from({ length: 1 + space.features.dimensions.length }, () => new Labels());
    this.#batch.begin(space.features);
    this.users.offsets = new Uint32Array(0);
  }

  get dimensions(): readonly string[] {
    return this.#batch.features.dimensions;
  }

  get nameCount(): number {
    return this.#labels.reduce(
      (count, { texts }) => count + texts.length,
      this.users.count + this.#items.count,
    );
  }

  /** Gives a function that takes the new names of one source's blocks into the dictionaries. */
  receiver({ names }: Plan): Receiver<Translation[]> {
    const columns = names.flatMap(({ terms }, column) => terms.map(() => column));
    const adopters = [
      ...[this.users, this.#items].map((dictionary) => (list: Strings) => dictionary.adopt(list)),
      ...this.#labels.map((labels) => (list: Strings) => labelCodes(labels, list)),
    ];
    const byReader: Translation[][] = [];
    return ({ vocabulary: { isFresh, lists } }, reader) => {
      if (isFresh) byReader[reader] = columns.map((column) => new Translation(column));
      for (const [at, list] of lists.entries())
        if (list.starts.length > 0) byReader[reader][at].append(adopters[columns[at]](list));
      return byReader[reader];
    };
  }

  async add(block: Block, translations: Translation[], source: string, firstLine: number): Promise<void> {
    const batch = this.#batch;
    this.eras.noteRows(block, source, firstLine);
    for (let from = 0, count = 0; from < block.size; from += count) {
      const rows = this.destination.rowsFor(this.nameCount);
      const { size } = batch;
      count = Math.min(block.size - from, rows - size);
      batch.reserve(rows - size);
      batch.times.set(block.times.subarray(from, from + count), size);
      if (block.values) batch.values?.set(block.values.subarray(from, from + count), size);
      else batch.values?.fill(Number.NaN, size, size + count);
      const columns = [batch.users, batch.items, batch.events, ...batch.dimensions].map(({ codes }) =>
        codes.subarray(size),
      );
      for (const [column, codes] of columns.entries())
        if (!translations.some((each) => each.column === column)) codes.fill(0, 0, count);
      for (let at = translations.length - 1; at >= 0; at--) {
        const { column } = translations[at];
        translations[at].apply(
          columns[column],
          block.codes[at].subarray(from),
          count,
          translations[at + 1]?.column !== column,
        );
      }
      batch.size += count;
      if (batch.size === rows) await this.flush();
    }
  }

  async flush(): Promise<void> {
    const batch = this.#batch;
    if (batch.size === 0) return;
    batch.users.names = this.users;
    batch.items.names = this.#items;
    for (const [at, column] of [batch.events, ...batch.dimensions].entries())
      column.labels = this.#labels[at];
    batch.seal(this.space.zone);
    this.#countEvents(batch);
    this.eventsWithoutUser += batch.rowsWithoutUser;
    this.eras.see(batch);
    await this.destination.take(batch);
    batch.clear();
  }

  #countEvents({ days }: Batch): void {
    const counts = this.eventCounts;
    for (const { event, rows } of days.flatMap(({ groups }) => groups)) {
      if (event !== "") counts.set(event, (counts.get(event) ?? 0) + rows.length);
    }
    if (counts.size <= MAX_EVENT_NAMES) return;
    throw new ReportError(
      `the event column has more than ${MAX_EVENT_NAMES} different values: choose another with --event, or none with --event=`,
    );
  }
}

// Gathers the blocks of every source into batches, under one dictionary for each column, and writes them to the store.

import { Batch } from "../analytics/ingest/batch.js";
import { REMOTE_BATCH } from "../analytics/ingest/batch-limits.js";
import { Labels } from "../analytics/ingest/event-columns.js";
import { grown, textOf } from "../analytics/ingest/name-column.js";
import { writeBatch } from "../analytics/ingest/write.js";
import type { Namespace } from "../analytics/namespace.js";
import { Roster } from "../analytics/people/roster.js";
import type { Names } from "../wasm/values/column.js";
import { lookUp } from "./columns/name-reader.js";
import { Eras } from "./eras.js";
import { ReportError } from "./errors.js";
import type { Hours } from "./hours.js";
import type { Receiver } from "./input/blocks.js";
import type { Block } from "./input/plan.js";
import { Dictionary } from "./scanner/dictionary.js";
import { Scanner } from "./scanner/scanner.js";

/** Each name costs a bitmap a day. */
const MAX_EVENT_NAMES = 1000;
/** Rows in no order touch every day's keys in each batch, so the fewer batches the better. */
const EMBEDDED_ROWS = 2 ** 19;

/** The report's code for each of one reader's, in one column. */
class Translation {
  codes = new Uint32Array(1);
  #count = 1;

  append(codes: Uint32Array): void {
    if (this.#count + codes.length > this.codes.length)
      this.codes = grown(this.codes, 2 * (this.#count + codes.length));
    this.codes.set(codes, this.#count);
    this.#count += codes.length;
  }
}

const labelCodes = (labels: Labels, list: Names): Uint32Array =>
  new Uint32Array(list.count - 1).map((_, at) => labels.codeOf(textOf(list, at + 1)));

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
  readonly #roster: Roster;

  /** Requires: no one else writes to the namespace, or edits it. */
  constructor(
    readonly space: Namespace,
    private readonly hours?: Hours,
  ) {
    this.#roster = new Roster(space);
    this.#labels = Array.from({ length: 1 + space.features.dimensions.length }, () => new Labels());
    this.#batch.begin(space.features);
    this.users.offsets = new Uint32Array(0);
  }

  get nameCount(): number {
    return this.#labels.reduce(
      (count, { texts }) => count + texts.length,
      this.users.count + this.#items.count,
    );
  }

  /** Gives a function that takes the new names of one source's blocks into the dictionaries. */
  receiver(): Receiver<Translation[]> {
    const byReader: Translation[][] = [];
    return ({ vocabulary: { isFresh, lists } }, reader) => {
      if (isFresh) byReader[reader] = lists.map(() => new Translation());
      const [users, items, ...others] = lists;
      const codes = [
        this.users.adopt(users),
        this.#items.adopt(items),
        ...others.map((list, at) => labelCodes(this.#labels[at], list)),
      ];
      for (const [at, translation] of byReader[reader].entries()) translation.append(codes[at]);
      return byReader[reader];
    };
  }

  async add(block: Block, translations: Translation[], source: string, firstLine: number): Promise<void> {
    const batch = this.#batch;
    this.eras.noteRows(block, source, firstLine);
    for (let from = 0, count = 0; from < block.size; from += count) {
      // The core is lent the whole dictionary with each batch, so a batch has at least as many rows as that has names.
      const rows = this.space.embedded ? Math.max(EMBEDDED_ROWS, this.nameCount) : REMOTE_BATCH;
      const { size } = batch;
      count = Math.min(block.size - from, rows - size);
      batch.reserve(rows - size);
      batch.times.set(block.times.subarray(from, from + count), size);
      if (block.values) batch.values?.set(block.values.subarray(from, from + count), size);
      else batch.values?.fill(Number.NaN, size, size + count);
      for (const [at, { codes }] of [batch.users, batch.items, batch.events, ...batch.dimensions].entries())
        lookUp(codes.subarray(size), translations[at].codes, block.codes[at].subarray(from), count);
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
    this.eventsWithoutUser += batch.size - batch.users.named(batch.rows).length;
    this.eras.see(batch);
    this.hours?.see(batch);
    await writeBatch(this.#roster, batch);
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

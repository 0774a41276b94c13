// The runs of blocks that an embedded writer can go on with. It may if nobody else has written since: the log is still of
// the same generation, and as long as the writer left it.

import type { StringValue } from "../../../wasm/values/string.js";
import { Run } from "../../indexes/events/blocks.js";
import { generationOf } from "./embedded.js";

/** With heavier names than this, every log starts a new run. */
const MOST_WEIGHT = 2 ** 23;
/** More rows than this repeat enough of their own names, and are quicker to write with no memory of others. */
const MOST_CONTINUING_ROWS = 2048;
const MOST_RUNS = 1024;

interface OpenRun {
  run: Run;
  generation: string;
  length: number;
}

export class OpenRuns {
  readonly #runs = new Map<string, OpenRun>();
  /** The runs that a command which may yet be undone has added to, each with its weight before. */
  #inDoubt: [Run, number][] = [];
  /** Of the names that were added since the runs were last dropped. */
  #weight = 0;

  /** The run for the log's next block. The caller sets its `length` after appending. */
  continuing(key: string, log: StringValue, dimensions: readonly string[], rows: number): OpenRun {
    if (rows > MOST_CONTINUING_ROWS) return { run: new Run(dimensions), generation: "", length: 0 };
    const generation = generationOf(log);
    const known = this.#runs.get(key);
    const isLast = known?.length === log.length && known.generation === generation;
    const open =
      isLast && known.run.dimensions === dimensions
        ? known
        : { run: new Run(dimensions, true), generation, length: 0 };
    if (open !== known) this.#runs.set(key, open);
    this.#inDoubt.push([open.run, open.run.weight]);
    return open;
  }

  /** Call this when a command has succeeded. */
  confirm(): void {
    if (this.#inDoubt.length === 0) return;
    for (const [run, before] of this.#inDoubt) this.#weight += run.weight - before;
    this.#inDoubt = [];
    if (this.#weight > MOST_WEIGHT || this.#runs.size > MOST_RUNS) this.#dropAll();
  }

  /** Call this before each attempt at a command. */
  dropUnconfirmed(): void {
    if (this.#inDoubt.length > 0) this.#dropAll();
  }

  #dropAll(): void {
    this.#runs.clear();
    this.#inDoubt = [];
    this.#weight = 0;
  }
}

// What a thread is asked to read, and what it gives back. All of it is plain data, which can pass between threads.

import type { Term } from "../columns/terms.js";
import type { Syntax } from "../formats/cutter.js";
import type { Strings } from "../scanner/dictionary.js";
import type { DateOrder, DecimalMark, SourceSummary } from "../types.js";

/** A column in use. `label` is what a message calls it. */
export interface Output {
  readonly label: string;
  readonly terms: readonly Term[];
}

/** How to read one source. */
export interface Plan {
  readonly syntax: Syntax;
  /** The texts that the path gives every row. Field -1 is the first, field -2 the second, and so on. */
  readonly constants: readonly string[];
  readonly time: Output;
  /** A column of dates, for times that are only a time of day. */
  readonly date?: Term;
  readonly value?: Output;
  /** The user, the item, the event and then each dimension. One with no terms is empty. */
  readonly names: readonly Output[];
  /** These only mark rows, such as those of crawlers. */
  readonly checks: readonly Term[];
  /** For times with no offset: a zone's name, or milliseconds east of UTC. */
  readonly clockZone: string | number;
  readonly dateOrder?: DateOrder;
  readonly decimal?: DecimalMark;
}

/** Whole lines of text, at hand or in the source's file, or rows of a Parquet file's row group. */
export type Part =
  | { readonly bytes: Uint8Array }
  | { readonly start: number; readonly end: number }
  | { readonly group: number; readonly from: number; readonly to: number };

/** What the text before a part means for it. A thread that reads ahead has to guess it. */
export interface Carry {
  /** A row that was left unfinished, because a quote in it is still open. */
  readonly rest?: Uint8Array;
  /** If a later header has changed the order: for each of its columns, that of the first header, or -1. */
  readonly order?: readonly number[];
}

export interface Job {
  readonly part: Part;
  readonly carry: Carry;
  /** Set if nothing follows, so that an open quote will never close. */
  readonly isLast?: boolean;
  /** How many names the report has so far. A reader that remembers far more texts than that starts afresh. */
  readonly nameCount: number;
  /** The buffer of a block that is done with, which the collector would leave to pile up. */
  readonly spare?: ArrayBuffer;
}

/** The names that a reader has learnt since its last block. Their codes follow those of the names that it gave before. */
export interface Vocabulary {
  /** Set if the reader has forgotten those before, so that codes start at 1 again. */
  readonly isFresh: boolean;
  /** In the order of `Block.codes`. */
  readonly lists: readonly Strings[];
}

/** A part's rows, with the reader's own codes, all in one buffer. Lines count from 0 at the part's start. */
export interface Block extends Pick<SourceSummary, "skipped" | "firstSkipped" | "unreadValues"> {
  readonly size: number;
  readonly times: Float64Array;
  readonly earliest: number;
  readonly latest: number;
  readonly values?: Float64Array;
  readonly lines: Uint32Array;
  /** For each term of each of `Plan.names` in turn. */
  readonly codes: readonly Uint32Array[];
  readonly vocabulary: Vocabulary;
  /** How many rows had each combination of marks, those that were left out included. */
  readonly marked: ReadonlyMap<number, number>;
  readonly dateOrders: readonly DateOrder[];
  readonly lineCount: number;
  readonly carry: Carry;
  /** A fault that ends the run, unless the part turns out to have been read from the wrong place. */
  readonly failure?: { line?: number; message: string };
}

import type { Int64 } from "../../numbers/int64.js";
import type { Rows } from "../../wasm/values/column.js";
import type { NameColumn } from "../ingest/name-column.js";
import type { KeyWriter } from "./key-writer.js";

/** One shard's part of a batch. It gets only rows that have the name in question, and never an empty list. */
export interface ShardWriter extends KeyWriter {
  /** Adds to each field its amount, unless that is 0. */
  incrementAll(key: string, fields: readonly string[], amounts: readonly Int64[]): void;
  /** Comes before these rows are added anywhere. */
  meetUsers(rows: Rows): void;
  addUsers(key: string, rows: Rows): void;
  /** Adds to the users of one of `nameCount` event names that the batch has on a day, and gives the key its TTL. */
  addToEvent(day: number, event: string, rows: Rows, nameCount: number, lifetime: number | undefined): void;
  /** Adds to the cell's users or to its roll, and gives that key its TTL. */
  addToCell(bucket: string, cell: string, rows: Rows, lifetime: number | undefined): void;
  appendSequence(key: string, day: number, rows: Rows): void;
  /** Keeps the rows in the day's log of events, and gives that its TTL. They may have no user. */
  appendEvents(day: number, rows: Rows, lifetime: number | undefined): void;
  /** Adds to each item's score the number of its rows. */
  countItems(key: string, rows: Rows): void;
  /** Adds to each name's field the number of its rows, and gives the key its TTL. */
  tally(key: string, names: NameColumn, rows: Rows, lifetime: number | undefined): void;
  /** Raises each user's latest time to that of the row. */
  seeUsers(rows: Rows): void;
  /** Raises one user's latest time. */
  seeUser(user: string, time: number): void;
  /** Adds to the shard's `seen`. The id must not be there yet. */
  noteEventId(id: string, score: number): void;
  /** Notes a time that has yet to come. */
  seeAhead(user: string, time: number): void;
}

export interface Writers {
  of(shard: number): ShardWriter;
}

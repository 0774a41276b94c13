// What a format gives the reader: the fields of a round of rows, as spans in the scanner's memory.

import type { Clock } from "../columns/times.js";
import type { Carry, Job } from "../input/plan.js";
import type { Address } from "../scanner/scanner.js";

export interface DelimitedSyntax {
  readonly kind: "table" | "W3C";
  readonly separator: string;
  /** Those of the fields. */
  readonly names: readonly string[];
  /** For each column of the first header, its field. */
  readonly order: readonly number[];
  readonly skipsSpaces: boolean;
}

export interface JsonSyntax {
  readonly kind: "JSON";
  /** For each field, the path of each spelling of its name. */
  readonly paths: readonly (readonly string[])[][];
  /** The fields that are HTTP headers, which Caddy logs as lists. */
  readonly headers: readonly number[];
}

export interface LogFormatSyntax {
  readonly kind: "log format";
  readonly opening: string;
  /** A field for each variable. The method and the path of a request line follow them. */
  readonly variables: readonly { shape: number; closing: string }[];
  /** Why a line that does not match is skipped. */
  readonly fault: string;
}

export type TextSyntax = (DelimitedSyntax | JsonSyntax | LogFormatSyntax | { readonly kind: "web log" }) & {
  /** The names of the wrappers around each line, the outermost first. */
  readonly wrappers?: readonly string[];
};

export type Syntax = TextSyntax | { readonly kind: "Parquet" };

/** What becomes of a doubtful row. After "header" the round's later rows are void, and are cut again. */
export type Verdict = "keep" | "ignore" | "header" | { readonly reason: string };

export interface Cutter {
  /** Whether quotes around a span are no part of its text. */
  readonly hasQuotes: boolean;
  open(job: Job): Promise<void>;
  /** Cuts the next round, and gives the number of its rows. It gives 0 when the part is done. */
  cut(): number;
  /** For each row of the round, its line in the part. The scanner has each row's fault. */
  lines(): Uint32Array;
  spansOf(field: number): Address;
  /** The text that a span of this field stands for. Undefined for an object or a list. */
  textOf(field: number, span: string, bytes: () => Uint8Array): string | undefined;
  /** The round's times, if the field holds them as numbers. NaN stands for one that must be read from its text. */
  timesOf?(field: number, clock: Clock): Float64Array | undefined;
  /** Takes a second look at a row that has a fault, or no readable time. */
  review(row: number, timeText: string): Verdict;
  /** Call this when the part is done. */
  close(): { lineCount: number; carry: Carry };
  free(): void;
}

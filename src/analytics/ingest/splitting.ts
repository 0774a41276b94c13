// Groups rows by a column of codes, such as their hours or a dimension's values.

import type { Rows } from "../../wasm/values/column.js";
import { grown, NO_ROWS } from "./name-column.js";

export interface Part {
  readonly code: number;
  readonly rows: Rows;
}

/** By code. It is all zeros between calls. */
let places = new Uint32Array(256);

/** Lists are cut from one array, since allocating each costs more than filling an hour's. None is used twice. */
const SLAB_ROWS = 2 ** 14;
let slab = NO_ROWS;

function newRows(count: number): Rows {
  if (count > SLAB_ROWS / 4) return new Uint32Array(count);
  if (count > slab.length) slab = new Uint32Array(SLAB_ROWS);
  const rows = slab.subarray(0, count);
  slab = slab.subarray(count);
  return rows;
}

/** Leaves each code's count in `places`, and gives the codes that occur. */
function countCodes(rows: Rows, codes: Uint32Array, codeCount: number): number[] {
  if (codeCount > places.length) places = grown(places, 2 * codeCount);
  const counts = places;
  const seen: number[] = [];
  const count = (code: number): unknown => counts[code]++ === 0 && seen.push(code);
  let at = 0;
  // V8 checks each array anew in each turn of a loop, which costs more than the counting.
  for (const last = rows.length - 3; at < last; at += 4) {
    const first = codes[rows[at]];
    const second = codes[rows[at + 1]];
    const third = codes[rows[at + 2]];
    const fourth = codes[rows[at + 3]];
    count(first);
    count(second);
    count(third);
    count(fourth);
  }
  for (; at < rows.length; at++) count(codes[rows[at]]);
  return seen;
}

/** Puts each row at its code's place in `places`, which moves on. */
function scatter(rows: Rows, codes: Uint32Array, order: Rows): void {
  const next = places;
  let at = 0;
  for (const last = rows.length - 3; at < last; at += 4) {
    const first = rows[at];
    const second = rows[at + 1];
    const third = rows[at + 2];
    const fourth = rows[at + 3];
    order[next[codes[first]]++] = first;
    order[next[codes[second]]++] = second;
    order[next[codes[third]]++] = third;
    order[next[codes[fourth]]++] = fourth;
  }
  for (; at < rows.length; at++) order[next[codes[rows[at]]]++] = rows[at];
}

/** The codes that the rows have, the most frequent first. */
export function commonestCodes(rows: Rows, codes: Uint32Array, codeCount: number): number[] {
  const seen = countCodes(rows, codes, codeCount).sort((a, b) => places[b] - places[a]);
  for (const code of seen) places[code] = 0;
  return seen;
}

/** Groups rows by their codes, which are below `codeCount`. It takes time for the rows alone. */
export function splitRows(rows: Rows, codes: Uint32Array, codeCount: number): Part[] {
  if (rows.length === 1) return [{ code: codes[rows[0]], rows }];
  const seen = countCodes(rows, codes, codeCount);
  const counts = places;
  let parts = [{ code: seen[0], rows }];
  if (seen.length !== 1) {
    const order = newRows(rows.length);
    let end = 0;
    parts = seen.map((code) => {
      const start = end;
      end += counts[code];
      counts[code] = start;
      return { code, rows: order.subarray(start, end) };
    });
    scatter(rows, codes, order);
  }
  for (const code of seen) counts[code] = 0;
  return parts;
}

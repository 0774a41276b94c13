// Cuts CSV, TSV and W3C logs. A quote matters only at the start of a cell, and a quoted cell may hold line breaks.
//
// Nearly every row is one line with the header's width under the usual rule, by which a quote in a cell is doubled.
// Any other row is tried in two more ways: with Spark's backslashes, and with quotes as plain text. Which reading wins
// never depends on where the text ends: if more text could change it, the cursor stays before the row.

import {
  BAD_QUOTE,
  FAULT_BITS,
  IS_STRICT,
  LONGEST_ROW,
  MAYBE_TOTALS,
  SKIPS_SPACES,
  WRONG_WIDTH,
} from "../../src/report/scanner/layout";
import {
  afterSpaces,
  BACKSLASH,
  byteAt,
  digitAt,
  findEither,
  isSpaceAt,
  LINE_FEED,
  lineEnd,
  QUOTE,
  SPACE,
  TAB,
} from "./bytes";
import {
  beginRow,
  clearRow,
  cursor,
  endOf,
  faults,
  isLast,
  line,
  moveTo,
  note,
  refuseRow,
  setWord,
  spansOf,
  startOf,
  textEnd,
  wordAt,
} from "./round";

enum Quoting {
  Doubled,
  Backslashed,
  None,
}

enum Outcome {
  Cut,
  BadQuote,
  /** A quote is open where the text ends, and more text will come. */
  Unfinished,
}

/** "otal" in lower case. */
const TOTAL: u32 = 0x6c61746f;
const LONGEST_TOTAL: usize = 13;
const FEWEST_DIGITS_IN_A_TIME = 4;

// The table at hand.
let slots: usize = 0;
let width: u32 = 0;
let separator: u8 = 0;
let switches: u32 = 0;
let timeSlot: i32 = -1;

/** Rows that start before this were swallowed by a stray quote once. Each is one line, which keeps the work linear. */
let singleLinesUntil: usize = 0;

// What the last `cutRow` found.
let stop: usize = 0;
let lastLineStart: usize = 0;
let breaks: u32 = 0;
let fieldCount: u32 = 0;
let firstCellEnd: usize = 0;
let hasExtra = false;
let hasBackslash = false;

/** Leaves `stop` after the quote that closes the cell whose text starts at `at`. */
function closeQuote(rowStart: usize, at: usize, quoting: Quoting): Outcome {
  const escaper = quoting === Quoting.Backslashed ? BACKSLASH : QUOTE;
  while (true) {
    at = findEither(at, QUOTE, escaper);
    const byte = byteAt(at++);
    if (byte === LINE_FEED) {
      const isSingle = rowStart < singleLinesUntil || (switches & IS_STRICT) !== 0;
      if (isSingle || at - rowStart > usize(LONGEST_ROW)) return Outcome.BadQuote;
      if (at === textEnd) return isLast ? Outcome.BadQuote : Outcome.Unfinished;
      lastLineStart = at;
      breaks++;
    } else if (byte === escaper && (byteAt(at) === QUOTE || byteAt(at) === escaper)) {
      if (byte === BACKSLASH) hasBackslash = true;
      at++;
    } else if (byte === QUOTE) {
      stop = at;
      return Outcome.Cut;
    }
  }
}

function isBlank(start: usize, end: usize): bool {
  return afterSpaces(start) >= end || (end - start === 2 && load<u16>(start) === 0x2222);
}

/** Notes the row's cells, and leaves `stop` after its last line feed. */
function cutRow(row: u32, start: usize, quoting: Quoting): Outcome {
  const between = separator;
  let at = start;
  let column: u32 = 0;
  lastLineStart = start;
  breaks = 0;
  hasExtra = hasBackslash = false;
  do {
    if (switches & SKIPS_SPACES) while (byteAt(at) === SPACE) at++;
    const cellStart = at;
    let cellEnd: usize;
    if (byteAt(at) === QUOTE && quoting !== Quoting.None) {
      const outcome = closeQuote(start, at + 1, quoting);
      if (outcome !== Outcome.Cut) return outcome;
      // Only white space may stand between the closing quote and the cell's end.
      for (at = cellEnd = stop; byteAt(at) !== between && byteAt(at) !== LINE_FEED; at++) {
        if (!isSpaceAt(at)) return Outcome.BadQuote;
      }
    } else {
      at = cellEnd = inline.always(findEither(at, between, between));
    }
    if (column === 0) firstCellEnd = cellEnd;
    if (column < width) note(wordAt(slots, column), row, cellStart, cellEnd);
    else if (!isBlank(cellStart, cellEnd)) hasExtra = true;
    column++;
  } while (byteAt(at++) !== LINE_FEED);
  fieldCount = column;
  stop = at;
  return Outcome.Cut;
}

function recut(row: u32, start: usize, quoting: Quoting): Outcome {
  clearRow(row);
  return cutRow(row, start, quoting);
}

function fits(outcome: Outcome): bool {
  return outcome === Outcome.Cut && fieldCount >= width && !hasExtra;
}

/** Whether a line, with its quotes as plain text, has the header's width and something like a time in its place. */
function isRowAlone(row: u32, start: usize): bool {
  if (!fits(recut(row, start, Quoting.None))) return false;
  if (timeSlot < 0) return true;
  let digits = 0;
  for (let at = startOf(spansOf(timeSlot), row); at < endOf(spansOf(timeSlot), row); at++) {
    if (digitAt(at) < 10) digits++;
  }
  return digits >= FEWEST_DIGITS_IN_A_TIME;
}

/** Chooses between the three readings of a row, and leaves the chosen one in place. `usual` is the last `cutRow`'s. */
function reconsider(row: u32, start: usize, usual: Outcome): Outcome {
  const usualFits = fits(usual);
  const usualBreaks = breaks;
  const closingLine = lastLineStart;

  // Backslashes win if they give a whole row where the usual rule gives none, or one that runs on into other lines.
  const backslashed = recut(row, start, Quoting.Backslashed);
  if (fits(backslashed) && hasBackslash && (!usualFits || breaks < usualBreaks)) return Outcome.Cut;
  if (usual === Outcome.Unfinished || (backslashed === Outcome.Unfinished && !usualFits))
    return Outcome.Unfinished;
  const furthestLine = max(closingLine, lastLineStart);

  // A cell whose first and last lines are both rows in their own right lies between two stray quotes.
  const swallows =
    usual === Outcome.Cut && usualBreaks > 0 && isRowAlone(row, closingLine) && isRowAlone(row, start);
  if (swallows || usual === Outcome.BadQuote) singleLinesUntil = max(singleLinesUntil, furthestLine);
  // Most programs that write TSV give quotes no meaning.
  if (separator === TAB && (swallows || !usualFits) && isRowAlone(row, start)) return Outcome.Cut;
  return swallows || usual === Outcome.BadQuote ? Outcome.BadQuote : recut(row, start, Quoting.Doubled);
}

function mayBeTotals(start: usize): bool {
  if (firstCellEnd - start > LONGEST_TOTAL) return false;
  // An "s" and a quote may follow the word.
  const last = firstCellEnd - 4;
  return (
    (load<u32>(last) | 0x20202020) === TOTAL ||
    (load<u32>(last - 1) | 0x20202020) === TOTAL ||
    (load<u32>(last - 2) | 0x20202020) === TOTAL
  );
}

/** Cuts a round, and gives the number of its rows. `columnSlots` has a slot for each of the header's columns. */
export function cutDelimited(
  columnSlots: usize,
  columnCount: u32,
  between: u8,
  options: u32,
  slotOfTime: i32,
): u32 {
  slots = columnSlots;
  width = columnCount;
  separator = between;
  switches = options;
  timeSlot = slotOfTime;
  if (line === 0) singleLinesUntil = 0;
  let row: u32 = 0;
  for (; beginRow(row); row++) {
    const start = cursor;
    let outcome = cutRow(row, start, Quoting.Doubled);
    if (!fits(outcome) || breaks > 0) outcome = reconsider(row, start, outcome);
    if (outcome === Outcome.Unfinished) break;
    if (outcome === Outcome.BadQuote) {
      // Only the first line is lost. Those that the quote swallowed are read as rows.
      refuseRow(row, BAD_QUOTE);
      moveTo(lineEnd(start) + 1, line + 1);
      continue;
    }
    if (hasExtra || (fieldCount < width && (switches & IS_STRICT) !== 0))
      refuseRow(row, WRONG_WIDTH | (fieldCount << FAULT_BITS));
    else if (mayBeTotals(start)) setWord(faults, row, MAYBE_TOTALS);
    moveTo(stop, line + 1 + breaks);
  }
  return row;
}

// Cuts Common and Combined logs:
//
//   hosts ident login [time] "method path?query protocol" status bytes "referrer" "agent" ending
//
// The hosts are all that stands before the ident, and the ending all that follows the agent. Either may hold a
// forwarded address, which the host looks for once for each distinct text.

import {
  AGENT,
  ENDING,
  HOSTS,
  LOGIN,
  METHOD,
  NO_MATCH,
  PATH,
  REFERRER,
  STATUS,
  TIME,
} from "../../src/report/scanner/layout";
import {
  afterDigits,
  afterSpaces,
  BACKSLASH,
  beforeSpaces,
  byteAt,
  CLOSE_BRACKET,
  find,
  findEither,
  isSpaceAt,
  LINE_FEED,
  letterAt,
  lineEnd,
  MINUS,
  OPEN_BRACKET,
  QUOTE,
  SPACE,
} from "./bytes";
import { beginRow, cursor, line, moveTo, note, refuseRow, wordAt } from "./round";

const QUESTION_MARK: u8 = 0x3f;
const LONGEST_TIME: usize = 100;

/** Notes the method and the path of a request line. Both stay empty if it is none. */
export function cutRequest(row: u32, start: usize, end: usize, methodSlot: i32, pathSlot: i32): void {
  let space = start;
  while (space < end && (letterAt(space) - 0x61 < 26 || byteAt(space) === MINUS)) space++;
  if (space === start || space === end || byteAt(space) !== SPACE) return;
  const pathEnd = min(end, findEither(space + 1, SPACE, QUESTION_MARK));
  if (pathEnd === space + 1) return;
  note(methodSlot, row, start, space);
  note(pathSlot, row, space + 1, pathEnd);
}

/** The quote that ends a field whose text starts at `at`, or else the line's end. */
function closingQuote(at: usize): usize {
  at = findEither(at, QUOTE, BACKSLASH);
  while (byteAt(at) === BACKSLASH)
    at = findEither(byteAt(at + 1) === LINE_FEED ? at + 1 : at + 2, QUOTE, BACKSLASH);
  return at;
}

/** The next quote that opens a field of its own, unlike that of `host="a"`, or else the line's end. */
function openingQuote(at: usize): usize {
  for (at = find(at, QUOTE); byteAt(at) === QUOTE && !isSpaceAt(at - 1); at = find(at + 1, QUOTE)) {
    at = closingQuote(at + 1);
    if (byteAt(at) === LINE_FEED) break;
  }
  return at;
}

function wordStart(lineStart: usize, end: usize): usize {
  while (end > lineStart && !isSpaceAt(end - 1)) end--;
  return end;
}

/** The bracket that closes a time which opens at `open` and has a quote after it, or 0. */
function closingBracket(open: usize): usize {
  const close = findEither(open + 1, CLOSE_BRACKET, OPEN_BRACKET);
  const isTime = byteAt(close) === CLOSE_BRACKET && close > open + 1 && close - open <= LONGEST_TIME + 1;
  return isTime && isSpaceAt(close + 1) && byteAt(afterSpaces(close + 1)) === QUOTE ? close : 0;
}

/** Notes what follows the request, and gives the line's end. */
function cutAfterRequest(slots: usize, row: u32, at: usize): usize {
  const status = afterSpaces(at);
  if (status > at && afterDigits(status) >= status + 3) {
    note(wordAt(slots, STATUS), row, status, status + 3);
    at = status + 3;
  }
  // The size differs from line to line, so it must not be part of the ending.
  const size = afterSpaces(at);
  at = byteAt(size) === MINUS ? size + 1 : afterDigits(size);

  const referrer = openingQuote(at);
  const referrerEnd = byteAt(referrer) === QUOTE ? closingQuote(referrer + 1) : referrer;
  const agent = byteAt(referrerEnd) === QUOTE ? openingQuote(referrerEnd + 1) : referrerEnd;
  if (byteAt(agent) === QUOTE) {
    at = closingQuote(agent + 1);
    note(wordAt(slots, REFERRER), row, referrer + 1, referrerEnd);
    note(wordAt(slots, AGENT), row, agent + 1, at);
    if (byteAt(at) === QUOTE) at++;
  }
  const end = lineEnd(at);
  note(wordAt(slots, ENDING), row, at, beforeSpaces(at, end));
  return end;
}

/** Gives the line's end, or 0 if it is no such line. */
function cutLine(slots: usize, row: u32, start: usize): usize {
  // The time is the first thing in brackets that the request follows.
  let open = find(start + 1, OPEN_BRACKET);
  let close: usize = 0;
  for (; byteAt(open) === OPEN_BRACKET; open = find(open + 1, OPEN_BRACKET)) {
    close = isSpaceAt(open - 1) ? closingBracket(open) : 0;
    if (close) break;
  }
  if (!close) return 0;

  // The login and the ident are the two words before it.
  const loginEnd = beforeSpaces(start, open);
  const login = wordStart(start, loginEnd);
  const hostsEnd = beforeSpaces(start, wordStart(start, beforeSpaces(start, login)));
  const request = afterSpaces(close + 1) + 1;
  const requestEnd = closingQuote(request);
  if (hostsEnd === start || byteAt(requestEnd) !== QUOTE) return 0;

  note(wordAt(slots, HOSTS), row, start, hostsEnd);
  note(wordAt(slots, LOGIN), row, login, loginEnd);
  note(wordAt(slots, TIME), row, open + 1, close);
  cutRequest(row, request, requestEnd, wordAt(slots, METHOD), wordAt(slots, PATH));
  return cutAfterRequest(slots, row, requestEnd + 1);
}

/** Cuts a round, and gives the number of its rows. `slots` has a slot for each field of the drawing. */
export function cutWebLog(slots: usize): u32 {
  let row: u32 = 0;
  for (; beginRow(row); row++) {
    const end = cutLine(slots, row, afterSpaces(cursor));
    if (!end) refuseRow(row, NO_MATCH);
    moveTo((end ? end : lineEnd(cursor)) + 1, line + 1);
  }
  return row;
}

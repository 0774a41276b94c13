// Cuts a log that an nginx `log_format` string describes. Each variable runs up to the text that follows it in the
// format, so a line is read in one pass. The host gives the format as a list of steps:
//
//   [$time_local] "$request"      →      (nothing, `[`)   (time_local, `] "`)   (request, `"`)

import {
  ADDRESS_SHAPE,
  ISO_TIME_SHAPE,
  LOCAL_TIME_SHAPE,
  NO_MATCH,
  REQUEST_SHAPE,
} from "../../src/report/scanner/layout";
import {
  afterDigits,
  afterSpaces,
  BACKSLASH,
  beforeSpaces,
  byteAt,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  find,
  isHexAt,
  isSignAt,
  isSpaceAt,
  lineEnd,
  OPEN_BRACKET,
  POINT,
  QUOTE,
  SLASH,
  SPACE,
  sameBytes,
} from "./bytes";
import { beginRow, cursor, line, moveTo, note, refuseRow } from "./round";
import { cutRequest } from "./web-log";

/** "HTTP" as a little-endian number. */
const HTTP: u32 = 0x50545448;

@unmanaged
class Step {
  shape: i32;
  slot: i32;
  /** The text that follows the variable. */
  closing: usize;
  length: u32;
  next: Step | null;
}

/** Where a value of this shape ends, or `start` if the text is not of that shape. */
function passShape(shape: i32, start: usize): usize {
  if (shape === ISO_TIME_SHAPE)
    return byteAt(start + 10) === 0x54 && isSignAt(start + 19) ? start + 25 : start;
  if (shape === ADDRESS_SHAPE) {
    // The last colon is the port's.
    let colon = start;
    for (let at = start; ; at++) {
      const byte = byteAt(at);
      if (byte === COLON) colon = at;
      else if (!isHexAt(at) && byte !== POINT && byte !== OPEN_BRACKET && byte !== CLOSE_BRACKET)
        return colon;
    }
  }
  if (shape !== LOCAL_TIME_SHAPE && shape !== REQUEST_SHAPE) return start;
  const space = find(start, SPACE);
  if (byteAt(space) !== SPACE) return start;
  if (shape === LOCAL_TIME_SHAPE) return isSignAt(space + 1) ? afterDigits(space + 2) : start;
  const protocol = find(space + 1, SPACE);
  if (byteAt(protocol) !== SPACE || load<u32>(protocol + 1) !== HTTP || byteAt(protocol + 5) !== SLASH)
    return start;
  const major = afterDigits(protocol + 6);
  return byteAt(major) === POINT ? afterDigits(major + 1) : major;
}

/** Between two variables with nothing between, as in `$host$request_uri` or `$uri$is_args$args`. */
function passUnseparated(at: usize, end: usize): usize {
  const next: u8 = byteAt(at) === SLASH ? 0x3f : SLASH;
  while (at < end && byteAt(at) !== next && byteAt(at) !== QUOTE && !isSpaceAt(at)) at++;
  return at;
}

/** Where the step's closing text is, or 0. An escaped quote does not end a value, nor does the space in "a, b". */
function findClosing(step: Step, from: usize, end: usize): usize {
  const first = byteAt(step.closing);
  for (let at = find(from, first); at + step.length <= end; at = find(at + 1, first)) {
    if (!sameBytes(at, step.closing, step.length)) continue;
    let slashes = at;
    if (first === QUOTE) while (slashes > from && byteAt(slashes - 1) === BACKSLASH) slashes--;
    const isInList = first === SPACE && at > from && byteAt(at - 1) === COMMA;
    if (((at - slashes) & 1) === 0 && !isInList) return at;
  }
  return 0;
}

function cutLine(opening: Step, row: u32, at: usize, end: usize, methodSlot: i32, pathSlot: i32): bool {
  if (at + opening.length > end || !sameBytes(at, opening.closing, opening.length)) return false;
  at += opening.length;
  let step = opening.next;
  while (step) {
    const passed = passShape(step.shape, at);
    const least = passed <= end ? passed : at;
    const valueEnd = step.length
      ? findClosing(step, least, end)
      : step.next
        ? passUnseparated(least, end)
        : end;
    if (!valueEnd) return false;
    note(step.slot, row, at, valueEnd);
    if (step.shape === REQUEST_SHAPE) cutRequest(row, at, valueEnd, methodSlot, pathSlot);
    at = valueEnd + step.length;
    step = step.next;
  }
  return true;
}

/** Cuts a round, and gives the number of its rows. A request line also gives a method and a path. */
export function cutFormattedLog(opening: Step, methodSlot: i32, pathSlot: i32): u32 {
  let row: u32 = 0;
  for (; beginRow(row); row++) {
    const start = afterSpaces(cursor);
    const end = lineEnd(start);
    if (!cutLine(opening, row, start, beforeSpaces(start, end), methodSlot, pathSlot))
      refuseRow(row, NO_MATCH);
    moveTo(end + 1, line + 1);
  }
  return row;
}

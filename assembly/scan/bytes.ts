// Searches in text, 16 bytes at a time. Every text ends in a line feed, at which each search stops.

export const TAB: u8 = 0x09;
export const LINE_FEED: u8 = 0x0a;
export const RETURN: u8 = 0x0d;
export const SPACE: u8 = 0x20;
export const QUOTE: u8 = 0x22;
export const PLUS: u8 = 0x2b;
export const COMMA: u8 = 0x2c;
export const MINUS: u8 = 0x2d;
export const POINT: u8 = 0x2e;
export const SLASH: u8 = 0x2f;
export const ZERO: u8 = 0x30;
export const COLON: u8 = 0x3a;
export const OPEN_BRACKET: u8 = 0x5b;
export const BACKSLASH: u8 = 0x5c;
export const CLOSE_BRACKET: u8 = 0x5d;

export function byteAt(at: usize): u8 {
  return load<u8>(at);
}

/** Gives 10 or more for a byte that is no digit. */
export function digitAt(at: usize): u32 {
  return u32(load<u8>(at)) - ZERO;
}

/** The letter in lower case. No other byte becomes a letter. */
export function letterAt(at: usize): u32 {
  return u32(load<u8>(at)) | 0x20;
}

export function isHexAt(at: usize): bool {
  return digitAt(at) < 10 || letterAt(at) - 0x61 < 6;
}

/** Whether it is white space within a line. */
export function isSpaceAt(at: usize): bool {
  const byte = load<u8>(at);
  return byte <= SPACE && (byte === SPACE || byte === TAB || byte === RETURN);
}

export function afterSpaces(at: usize): usize {
  while (isSpaceAt(at)) at++;
  return at;
}

/** Moves `end` back over white space, but not past `start`. */
export function beforeSpaces(start: usize, end: usize): usize {
  while (end > start && isSpaceAt(end - 1)) end--;
  return end;
}

export function afterDigits(at: usize): usize {
  while (digitAt(at) < 10) at++;
  return at;
}

/** A bit for each of the 16 bytes that is one of the two, or a line feed. */
function matches(at: usize, first: u8, second: u8): u32 {
  const bytes = v128.load(at);
  const wanted = v128.or(i8x16.eq(bytes, i8x16.splat(first)), i8x16.eq(bytes, i8x16.splat(second)));
  return i8x16.bitmask(v128.or(wanted, i8x16.eq(bytes, i8x16.splat(LINE_FEED))));
}

/** The first of either byte from `at` on, or else the line's end. */
export function findEither(at: usize, first: u8, second: u8): usize {
  let found = matches(at, first, second);
  while (!found) {
    at += 16;
    found = matches(at, first, second);
  }
  return at + ctz(found);
}

export function find(at: usize, byte: u8): usize {
  return findEither(at, byte, byte);
}

export function lineEnd(at: usize): usize {
  return findEither(at, LINE_FEED, LINE_FEED);
}

export function sameBytes(a: usize, b: usize, length: u32): bool {
  for (; length > 16; length -= 16, a += 16, b += 16) {
    if (v128.any_true(v128.xor(v128.load(a), v128.load(b)))) return false;
  }
  return (i8x16.bitmask(i8x16.ne(v128.load(a), v128.load(b))) & ((1 << length) - 1)) === 0;
}

/** Turns each carriage return that has no line feed after it into one, so that every line ends in a line feed. */
export function mendLineEnds(start: usize, end: usize): void {
  for (let at = start; at < end; at += 16) {
    const isReturn = i8x16.eq(v128.load(at), i8x16.splat(RETURN));
    if (!v128.any_true(isReturn)) continue;
    const isLone = v128.andnot(isReturn, i8x16.eq(v128.load(at, 1), i8x16.splat(LINE_FEED)));
    v128.store(at, v128.bitselect(i8x16.splat(LINE_FEED), v128.load(at), isLone));
  }
}

export function isSignAt(at: usize): bool {
  return byteAt(at) === PLUS || byteAt(at) === MINUS;
}

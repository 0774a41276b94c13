// Searches in text, 16 bytes at a time.

export const LINE_FEED: u8 = 0x0a;
export const RETURN: u8 = 0x0d;

/** Turns each carriage return that has no line feed after it into one, so that every line ends in a line feed. */
export function findLoneReturns(start: usize, end: usize): void {
  for (let at = start; at < end; at += 16) {
    const isReturn = i8x16.eq(v128.load(at), i8x16.splat(RETURN));
    if (!v128.any_true(isReturn)) continue;
    const isLone = v128.andnot(isReturn, i8x16.eq(v128.load(at, 1), i8x16.splat(LINE_FEED)));
    v128.store(at, v128.bitselect(i8x16.splat(LINE_FEED), v128.load(at), isLone));
  }
}

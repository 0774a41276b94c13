// Tells the texts that are names as they stand, as most ids are, from those that the host must look at.
//
// A plain text has only ASCII letters, digits and the marks / : _ - @ =, and among them a digit from 1 to 9. So it needs no
// unescaping, trimming or composing, and it is neither a word for "none" nor a number with a fraction or an exponent.

import { byteAt, COLON, digitAt, letterAt, MINUS, QUOTE, SLASH } from "./bytes";
import { Dictionary } from "./dictionary";
import { setWord, wordAt } from "./round";

const AT_SIGN: u8 = 0x40;
const EQUALS: u8 = 0x3d;
const UNDERSCORE: u8 = 0x5f;

function isPlain(start: usize, end: usize): bool {
  let hasDigit = false;
  let isNumber = true;
  let hasLetter = false;
  for (let at = start; at < end; at++) {
    const byte = byteAt(at);
    if (digitAt(at) < 10) {
      if (digitAt(at) > 0) hasDigit = true;
    } else if (letterAt(at) - 0x61 < 26) {
      hasLetter = true;
      if (letterAt(at) !== 0x65) isNumber = false;
    } else if (
      byte === SLASH ||
      byte === COLON ||
      byte === UNDERSCORE ||
      byte === AT_SIGN ||
      byte === EQUALS
    ) {
      isNumber = false;
    } else if (byte !== MINUS) {
      return false;
    }
  }
  // In JSON, 1e3 is 1000.
  return hasDigit && !(isNumber && hasLetter);
}

/** Lists the codes from `first` on whose texts are not plain, and gives their number. Quotes may surround a plain one. */
export function listUnplain(dictionary: Dictionary, first: u32, hasQuotes: bool, codes: usize): u32 {
  let found: u32 = 0;
  for (let code = first; code < dictionary.count; code++) {
    const start = dictionary.bytes + wordAt(dictionary.ends, code);
    const end = dictionary.bytes + wordAt(dictionary.ends, code + 1);
    const quotes = usize(hasQuotes && byteAt(start) === QUOTE && byteAt(end - 1) === QUOTE);
    if (!isPlain(start + quotes, end - quotes)) setWord(codes, found++, code);
  }
  return found;
}

// Short ASCII text to and from bytes, where a call of TextEncoder or TextDecoder would cost more than the work.
// Each access to a buffer comes with several checks, so these take four characters at a time.

/** The longest text that `readAscii` takes. */
const SHORT_TEXT = 64;

const charCodes = Array.from({ length: SHORT_TEXT + 1 }, (_, length) => Array.from({ length }, () => 0));

/** Writes a byte a character, and tells whether that is right: whether the text is ASCII. */
export function writeAscii(view: DataView, at: number, text: string): boolean {
  const { length } = text;
  let seen = 0;
  if (length < 4) {
    for (let index = 0; index < length; index++) {
      const code = text.charCodeAt(index);
      view.setUint8(at + index, code);
      seen |= code;
    }
    return seen < 0x80;
  }
  // The last four overlap those before.
  const last = length - 4;
  for (let next = 0; next < length; next += 4) {
    const index = Math.min(next, last);
    const a = text.charCodeAt(index);
    const b = text.charCodeAt(index + 1);
    const c = text.charCodeAt(index + 2);
    const d = text.charCodeAt(index + 3);
    view.setInt32(at + index, a | (b << 8) | (c << 16) | (d << 24), true);
    seen |= a | b | c | d;
  }
  return seen < 0x80;
}

/** Undefined unless the bytes are short and ASCII. */
export function readAscii(view: DataView, at: number, length: number): string | undefined {
  if (length > SHORT_TEXT) return undefined;
  const codes = charCodes[length];
  let seen = 0;
  let index = 0;
  for (; index < length - 3; index += 4) {
    const word = view.getInt32(at + index, true);
    codes[index] = word & 255;
    codes[index + 1] = (word >> 8) & 255;
    codes[index + 2] = (word >> 16) & 255;
    codes[index + 3] = word >>> 24;
    seen |= word;
  }
  for (; index < length; index++) {
    const code = view.getUint8(at + index);
    codes[index] = code;
    seen |= code;
  }
  return seen & 0x80808080 ? undefined : String.fromCharCode.apply(null, codes);
}

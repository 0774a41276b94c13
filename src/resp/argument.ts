/** Up to this length, a string is cheaper to make and to use than a view. */
const SHORT_TEXT = 64;

const charCodes = Array.from({ length: SHORT_TEXT + 1 }, (_, length) => Array.from({ length }, () => 0));

/** A string if the bytes are short and ASCII, and otherwise a view of them. */
export function argumentAt(bytes: Uint8Array, start: number, length: number): string | Uint8Array {
  if (length <= SHORT_TEXT) {
    const codes = charCodes[length];
    let seen = 0;
    for (let index = 0; index < length; index++) {
      const code = bytes[start + index];
      codes[index] = code;
      seen |= code;
    }
    if (seen < 0x80) return String.fromCharCode.apply(null, codes);
  }
  // Not `subarray`, which on a Node Buffer gives a Buffer, whose `slice` does not copy.
  return new Uint8Array(bytes.buffer, bytes.byteOffset + start, length);
}

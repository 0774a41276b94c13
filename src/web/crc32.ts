// The CRC-32 of zlib, four bytes a step. Browsers and workerd have none built in.

import type { Crc32 } from "../log/checksum.js";

const POLYNOMIAL = 0xedb88320;

/** Entry 256 * n + b is the remainder of the byte b followed by n zero bytes. */
const table = /* @__PURE__ */ new Int32Array(4 * 256).map((_, entry) => {
  let remainder = entry & 255;
  for (let bits = 8 * (1 + (entry >> 8)); bits > 0; bits--)
    remainder = (remainder >>> 1) ^ (-(remainder & 1) & POLYNOMIAL);
  return remainder;
});

export const crc32: Crc32 = (bytes, before) => {
  let sum = ~before;
  let at = 0;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (const last = bytes.length - 4; at <= last; at += 4) {
    sum ^= view.getInt32(at, true);
    sum =
      table[0x300 | (sum & 255)] ^
      table[0x200 | ((sum >>> 8) & 255)] ^
      table[0x100 | ((sum >>> 16) & 255)] ^
      table[sum >>> 24];
  }
  for (; at < bytes.length; at++) sum = table[(sum ^ bytes[at]) & 255] ^ (sum >>> 8);
  return ~sum >>> 0;
};

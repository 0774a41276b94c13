// CRC-64/Jones, reflected, eight bytes a step (Kounavis and Berry's "slicing by 8"). Each 64-bit word is
// two 32-bit halves, because bigint arithmetic allocates.

const POLYNOMIAL_LOW = 0xac4bc9b5;
const POLYNOMIAL_HIGH = 0x95ac9329;
const SLICES = 8;

export const CHECKSUM_BYTES = 8;

/** Entry 256 * n + b is the remainder of the byte b followed by n zero bytes. */
const lows = new Int32Array(256 * SLICES);
const highs = new Int32Array(256 * SLICES);

for (let byte = 0; byte < 256; byte++) {
  let low = byte;
  let high = 0;
  for (let slice = 0; slice < SLICES; slice++) {
    for (let bit = 0; bit < 8; bit++) {
      const mask = -(low & 1);
      low = ((low >>> 1) | (high << 31)) ^ (mask & POLYNOMIAL_LOW);
      high = (high >>> 1) ^ (mask & POLYNOMIAL_HIGH);
    }
    lows[256 * slice + byte] = low;
    highs[256 * slice + byte] = high;
  }
}

export class Crc64 {
  private low = 0;
  private high = 0;

  update(bytes: Uint8Array): this {
    let { low, high } = this;
    let at = 0;
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (const last = bytes.length - SLICES; at <= last; at += SLICES) {
      low ^= view.getInt32(at, true);
      high ^= view.getInt32(at + 4, true);
      const a = 0x700 | (low & 255);
      const b = 0x600 | ((low >>> 8) & 255);
      const c = 0x500 | ((low >>> 16) & 255);
      const d = 0x400 | (low >>> 24);
      const e = 0x300 | (high & 255);
      const f = 0x200 | ((high >>> 8) & 255);
      const g = 0x100 | ((high >>> 16) & 255);
      const h = high >>> 24;
      low = lows[a] ^ lows[b] ^ lows[c] ^ lows[d] ^ lows[e] ^ lows[f] ^ lows[g] ^ lows[h];
      high = highs[a] ^ highs[b] ^ highs[c] ^ highs[d] ^ highs[e] ^ highs[f] ^ highs[g] ^ highs[h];
    }
    for (; at < bytes.length; at++) {
      const index = (low ^ bytes[at]) & 255;
      low = ((low >>> 8) | (high << 24)) ^ lows[index];
      high = (high >>> 8) ^ highs[index];
    }
    this.low = low;
    this.high = high;
    return this;
  }

  /** Lowest byte first. */
  digest(): Uint8Array {
    const bytes = new Uint8Array(CHECKSUM_BYTES);
    for (let index = 0; index < 4; index++) {
      bytes[index] = this.low >>> (8 * index);
      bytes[index + 4] = this.high >>> (8 * index);
    }
    return bytes;
  }
}

/** Whether `bytes` end in the checksum of the rest. A server with checksums turned off writes zeros. */
export function endsInChecksum(bytes: Uint8Array): boolean {
  const stored = bytes.subarray(-CHECKSUM_BYTES);
  if (stored.every((byte) => byte === 0)) return true;
  const computed = new Crc64().update(bytes.subarray(0, -CHECKSUM_BYTES)).digest();
  return computed.every((byte, index) => byte === stored[index]);
}

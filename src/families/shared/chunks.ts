// SCANDUMP and LOADCHUNK, which move a filter in pieces. The first piece is a header, and the rest are its layers' bytes. A
// piece's cursor is 1 more than the number of those bytes up to its end.

import type { Bulk } from "../../bytes.js";
import type { Database } from "../../kernel/database.js";
import { Malformed } from "../../rdb/format.js";
import { ReplyError } from "../../reply-error.js";
import { binary, integer, type Result, tuple } from "../../shape.js";
import type { Layer, Layered } from "../../wasm/values/layers.js";

const LARGEST_CHUNK = 2 ** 24;

export const chunkShape = tuple(integer, binary);

/** The part of a layer from an offset in all layers on, if there is one. */
function restFrom(layers: Layer[], offset: number): Uint8Array | undefined {
  let left = offset;
  for (const layer of offset < 0 ? [] : layers) {
    if (left < layer.length) return layer.bytes.subarray(left);
    left -= layer.length;
  }
  return undefined;
}

/** Requires: the cursor is not 0. */
export function chunkAfter(filter: Layered, cursor: number): Result[] | undefined {
  const chunk = restFrom(filter.layers, cursor - 1)?.subarray(0, LARGEST_CHUNK);
  if (!chunk) return undefined;
  filter.core.chargeRead(chunk.length);
  return [cursor + chunk.length, chunk.slice()];
}

/** Tells whether the chunk lies within one layer, and so was loaded. */
export function loadChunk(filter: Layered, cursor: number, chunk: Uint8Array): boolean {
  const target = restFrom(filter.layers, cursor - 1 - chunk.length);
  if (!target || target.length < chunk.length) return false;
  filter.core.passPointOfNoReturn(filter.root);
  target.set(chunk);
  return true;
}

/** A field of a header: an unsigned integer of so many bytes, or a double. All are little-endian, with no padding. */
export type Width = 1 | 2 | 4 | 8 | "double";

const bytesOf = (width: Width): number => (width === "double" ? 8 : width);
export const lengthOf = (widths: readonly Width[]): number =>
  widths.reduce<number>((sum, width) => sum + bytesOf(width), 0);

export function packed(widths: readonly Width[], values: readonly number[]): Uint8Array {
  const view = new DataView(new ArrayBuffer(lengthOf(widths)));
  let at = 0;
  for (const [index, width] of widths.entries()) {
    if (width === "double") view.setFloat64(at, values[index], true);
    else
      for (let byte = 0; byte < width; byte++)
        view.setUint8(at + byte, Math.floor(values[index] / 256 ** byte) % 256);
    at += bytesOf(width);
  }
  return new Uint8Array(view.buffer);
}

/** Requires: there are enough bytes. */
export function unpacked(widths: readonly Width[], bytes: Uint8Array, start = 0): number[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let end = start;
  return widths.map((width) => {
    const at = end;
    end += bytesOf(width);
    return width === "double"
      ? view.getFloat64(at, true)
      : bytes.subarray(at, end).reduceRight((sum, byte) => 256 * sum + byte, 0);
  });
}

/** Puts the draft that `read` makes of a header under a key. `message` is the error for a header that makes no sense. */
export function loadHeader(db: Database, key: Bulk, read: () => Layered, message: string): void {
  try {
    db.store("module", key, read(), 1);
  } catch (thrown) {
    throw thrown instanceof Malformed ? new ReplyError(message) : thrown;
  }
}

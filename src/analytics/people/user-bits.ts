// A group of one shard's users as a bitmap on the JS heap, for work that goes on between commands.

import { wordsOf } from "../indexes/records.js";
import { pagesOf } from "../lists.js";
import type { ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";

const KEYS_A_READ = 8;

export class UserBits {
  #bytes: Uint8Array;

  constructor(bytes: Uint8Array = new Uint8Array(0)) {
    this.#bytes = bytes;
  }

  /** As Redis has a bitmap. */
  get bytes(): Uint8Array {
    return this.#bytes;
  }

  /** The union of bitmaps and rolls, read a few at a time. */
  static async read(space: Namespace, shard: ShardKeys, keys: readonly string[]): Promise<UserBits> {
    const union = new UserBits();
    for (const page of pagesOf(keys, KEYS_A_READ)) {
      (await space.port.readBytes(page)).forEach((bytes, at) => {
        if (bytes && shard.isRoll(page[at])) union.#addRoll(bytes);
        else if (bytes) union.#addBitmap(bytes);
      });
    }
    return union;
  }

  has(number: number): boolean {
    return (this.#bytes[number >>> 3] & (0x80 >> (number & 7))) !== 0;
  }

  add(number: number): void {
    if (number >>> 3 >= this.#bytes.length) this.#grownTo((number >>> 2) + 1);
    this.#bytes[number >>> 3] |= 0x80 >> (number & 7);
  }

  addAll(other: UserBits): void {
    this.#addBitmap(other.#bytes);
  }

  /** Tells whether it was there. */
  delete(number: number): boolean {
    const had = this.has(number);
    if (had) this.#bytes[number >>> 3] ^= 0x80 >> (number & 7);
    return had;
  }

  /** Keeps those that are in the other, or those that are not. */
  narrow(other: UserBits, keepsShared: boolean): void {
    const [own, theirs, flip] = [this.#bytes, other.#bytes, keepsShared ? 0 : 0xff];
    for (let at = 0; at < own.length; at++) own[at] &= (at < theirs.length ? theirs[at] : 0) ^ flip;
  }

  *numbers(): Generator<number> {
    const bytes = this.#bytes;
    for (let at = 0; at < bytes.length; at++) {
      for (let left = bytes[at]; left !== 0; left &= left - 1) yield 8 * at + Math.clz32(left & -left) - 24;
    }
  }

  #addBitmap(bitmap: Uint8Array): void {
    const bytes = this.#grownTo(bitmap.length);
    for (let at = 0; at < bitmap.length; at++) bytes[at] |= bitmap[at];
  }

  #addRoll(roll: Uint8Array): void {
    const words = wordsOf(roll);
    const bytes = this.#grownTo((words.reduce((a, b) => Math.max(a, b), 0) >>> 3) + 1);
    for (const word of words) if (word !== 0) bytes[(word - 1) >>> 3] |= 0x80 >> ((word - 1) & 7);
  }

  #grownTo(length: number): Uint8Array {
    if (length <= this.#bytes.length) return this.#bytes;
    const bytes = new Uint8Array(length);
    bytes.set(this.#bytes);
    this.#bytes = bytes;
    return bytes;
  }
}

/** Those of the ids that are in none of the sets. */
export async function notInSets(
  space: Namespace,
  shard: ShardKeys,
  keys: readonly string[],
  ids: string[],
): Promise<string[]> {
  let left = ids;
  for (const key of keys) {
    if (left.length === 0) break;
    const [held] = (await space.commands.run(shard, [["smismember", key, left]])) as unknown[][];
    left = left.filter((_, at) => Number(held[at]) === 0);
  }
  return left;
}

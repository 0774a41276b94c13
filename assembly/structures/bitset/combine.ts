// Boolean operations over any number of bitsets, a chunk at a time, so that the work stays in cache.
// With no target to write to, they only count the result.

import { AND, ANDOR, CHUNK_BYTES, DIFF, DIFF1, ONE, OR, XOR } from "../../../src/wasm/layout";
import { Bits, CHUNK_BITS } from "./bits";
import { Bitset } from "./bitset";
import { Chunk, DENSE_BYTES, LONGEST_ARRAY } from "./chunk";

/** One input of an operation. The host writes an array of these, with a null bitset for a missing key. */
@unmanaged
class Operand {
  bitset: Bitset | null;
  /** The index of the first chunk that the merge has yet to take. */
  cursor: u32;
}

const NO_KEY: u32 = 0x10000;
/** To filter more values than this by an array, it is quicker to expand that array into bits than to search it. */
const FEW_ENTRIES: u32 = 16;
/** With up to this many operands, DIFF looks each chunk up in every one. With more, it merges them. */
const FEW_OPERANDS: u32 = 32;

const result = changetype<Bits>(memory.data(CHUNK_BYTES, 16));
const repeated = changetype<Bits>(memory.data(CHUNK_BYTES, 16));
export const spare = changetype<Bits>(memory.data(CHUNK_BYTES, 16));
const overlap = changetype<Bits>(memory.data(CHUNK_BYTES, 16));
const survivors = memory.data(LONGEST_ARRAY * 2, 2);

let operands: usize = 0;
let operandCount: u32 = 0;
let target: Bitset | null = null;

function operand(index: u32): Operand {
  return changetype<Operand>(operands + index * offsetof<Operand>());
}

function chunkOf(index: u32, key: u32): Chunk | null {
  const bitset = operand(index).bitset;
  return bitset ? bitset.find(key) : null;
}

/** Adds a last chunk in the form that suits `count` values, which the caller then writes. */
function append(bitset: Bitset, key: u32, count: u32): Chunk {
  const isDense = count > LONGEST_ARRAY;
  const chunk = bitset.insertChunk(
    bitset.chunkCount,
    key,
    isDense ? 0 : count,
    isDense ? DENSE_BYTES : count << 1,
  );
  bitset.setCount(chunk, count);
  return chunk;
}

/** Adds a finished chunk to the target, if there is one, and returns its count. So do the other `keep` functions. */
function keepBits(key: u32, bits: Bits, count: u32): u32 {
  const bitset = target;
  if (!bitset || !count) return count;
  const chunk = append(bitset, key, count);
  if (chunk.isDense) chunk.bits.copy(bits);
  else bits.extract(chunk.data);
  return count;
}

function keepArray(key: u32, array: usize, count: u32): u32 {
  const bitset = target;
  if (bitset && count) memory.copy(append(bitset, key, count).data, array, count << 1);
  return count;
}

function keepChunk(chunk: Chunk): u32 {
  return chunk.isDense
    ? keepBits(chunk.key, chunk.bits, chunk.count)
    : keepArray(chunk.key, chunk.data, chunk.count);
}

/**
 * Keeps `left` AND `right`. It writes straight into a dense chunk of the target, which saves a pass, and shrinks that
 * if few bits are set.
 */
function keepShared(key: u32, left: Bits, right: Bits): u32 {
  const bitset = target;
  if (!bitset) return left.countShared(right);
  const chunk = bitset.insertChunk(bitset.chunkCount, key, 0, DENSE_BYTES);
  const count = chunk.bits.intersect(left, right);
  bitset.setCount(chunk, count);
  if (count <= LONGEST_ARRAY) bitset.recount(key);
  return count;
}

/** Works out one chunk of an AND (`wantsShared`) or a DIFF, where the first operand's chunk is an array. */
function filterArray(first: Chunk, wantsShared: bool): u32 {
  let source = first.data;
  let count = first.count;
  for (let index: u32 = 1; index < operandCount && count; index++) {
    const other = chunkOf(index, first.key);
    if (!other && wantsShared) return 0;
    if (!other) continue;
    const bits = other.isDense || count > FEW_ENTRIES ? other.view(spare) : null;
    // Write every value to `survivors`, but advance only past those that stay, so that the loop has no branch.
    let kept: u32 = 0;
    for (let at: u32 = 0; at < count; at++) {
      const bit = u32(load<u16>(source + (at << 1)));
      store<u16>(survivors + (kept << 1), bit);
      kept += u32((bits ? bits.has(bit) : other.has(bit)) === wantsShared);
    }
    source = survivors;
    count = kept;
  }
  return keepArray(first.key, source, count);
}

/** Works out one chunk of an AND or a DIFF, where the first operand's chunk is dense. */
function filterBits(first: Chunk, operator: i32): u32 {
  let bits = first.bits;
  for (let index: u32 = 1; index < operandCount; index++) {
    const other = chunkOf(index, first.key);
    if (!other && operator === AND) return 0;
    if (!other) continue;
    if (operator === AND && index + 1 === operandCount) return keepShared(first.key, bits, other.view(spare));
    result.assign(operator, bits, other.view(spare));
    bits = result;
  }
  return bits === result ? keepBits(first.key, result, result.count()) : keepChunk(first);
}

// How many operands at the front, 0 or 1, are left out of the merge. The rest form a binary heap by the key of their
// next chunk. Looking at each operand for each key would take quadratic time over many bitsets with far-apart values.
let heapOffset: u32 = 0;

/** Returns the key of the next chunk of the operand at this place in the heap, or NO_KEY. */
function nextKeyAt(place: u32): u32 {
  if (heapOffset + place >= operandCount) return NO_KEY;
  const source = operand(heapOffset + place);
  const bitset = source.bitset;
  return bitset && source.cursor < bitset.chunkCount ? u32(bitset.chunk(source.cursor).key) : NO_KEY;
}

function siftDown(place: u32): void {
  for (const key = nextKeyAt(place); ; ) {
    const left = 2 * place + 1;
    const child = left + u32(nextKeyAt(left + 1) < nextKeyAt(left));
    if (nextKeyAt(child) >= key) return;
    const upper = changetype<usize>(operand(heapOffset + place));
    const lower = changetype<usize>(operand(heapOffset + child));
    const swapped = load<u64>(upper);
    store<u64>(upper, load<u64>(lower));
    store<u64>(lower, swapped);
    place = child;
  }
}

function startMerging(leftOut: u32): void {
  heapOffset = leftOut;
  for (let place = (operandCount - heapOffset) >> 1; place > 0; ) siftDown(--place);
}

/** Takes the chunk with the lowest key from the operands in the heap. Requires: there is one. */
function takeChunk(): Chunk {
  const source = operand(heapOffset);
  const chunk = changetype<Bitset>(source.bitset).chunk(source.cursor++);
  siftDown(0);
  return chunk;
}

/** Combines a chunk, and all the remaining chunks with the same key, into `result`. The operator is OR, XOR or ONE. */
function fold(first: Chunk, operator: i32): void {
  result.clear();
  if (operator === ONE) repeated.clear();
  for (let chunk = first; ; chunk = takeChunk()) {
    if (operator === OR && !chunk.isDense) {
      for (let at: u32 = 0; at < chunk.count; at++) result.set(chunk.at(at));
    } else {
      const bits = chunk.view(spare);
      // ONE is the union less the bits that were seen twice, which gather in `repeated`.
      if (operator === ONE) {
        overlap.assign(AND, result, bits);
        repeated.assign(OR, repeated, overlap);
      }
      result.assign(operator === XOR ? XOR : OR, result, bits);
    }
    if (nextKeyAt(0) !== u32(first.key)) break;
  }
  if (operator === ONE) result.assign(DIFF, result, repeated);
}

/** Works out OR, XOR, ONE, DIFF1 or ANDOR by visiting the operands' chunks in order of key. */
function merge(operator: i32, enough: u64): u64 {
  // DIFF1 and ANDOR compare the first operand with the union of the others, so the first stays out of the heap.
  startMerging(u32(operator === DIFF1 || operator === ANDOR));
  let total: u64 = 0;
  while (total < enough && nextKeyAt(0) !== NO_KEY) {
    const chunk = takeChunk();
    const first = heapOffset ? chunkOf(0, chunk.key) : null;
    if (!first && operator === ANDOR) continue;
    // A chunk whose key no other operand has goes into the result unchanged.
    if (!first && nextKeyAt(0) !== u32(chunk.key)) {
      total += keepChunk(chunk);
      continue;
    }
    fold(chunk, heapOffset ? OR : operator);
    if (first) result.assign(operator === ANDOR ? AND : DIFF, result, first.view(spare));
    total += keepBits(chunk.key, result, result.count());
  }
  return total;
}

/** Works out one chunk of a DIFF: the first operand's chunk less the union of the others, which are being merged. */
function subtractMerged(first: Chunk): u32 {
  while (nextKeyAt(0) < u32(first.key)) takeChunk();
  if (nextKeyAt(0) !== u32(first.key)) return keepChunk(first);
  fold(takeChunk(), OR);
  result.assign(DIFF, first.view(spare), result);
  return keepBits(first.key, result, result.count());
}

/**
 * Combines the `count` operands at `list` into `into`, which is empty or null. Returns the result's count, and may stop
 * early once that reaches `enough`.
 */
export function bitsetCombine(into: Bitset | null, operator: i32, list: usize, count: u32, enough: f64): f64 {
  operands = list;
  operandCount = count;
  target = into;
  if (operator !== AND && operator !== DIFF) return f64(merge(operator, u64(enough)));

  // The result of AND or DIFF lies within the first operand, so only that one's chunks are visited.
  const first = operand(0).bitset;
  if (!first) return 0;
  const isMerging = operator === DIFF && count > FEW_OPERANDS;
  if (isMerging) startMerging(1);
  let total: u64 = 0;
  for (let index: u32 = 0; index < first.chunkCount && f64(total) < enough; index++) {
    const chunk = first.chunk(index);
    if (isMerging) total += subtractMerged(chunk);
    else total += chunk.isDense ? filterBits(chunk, operator) : filterArray(chunk, operator === AND);
  }
  return f64(total);
}

/** Fills `into`, which is empty, with the string's bits inverted. */
export function bitsetInvert(into: Bitset, source: Bitset): void {
  target = into;
  for (let start: u32 = 0; start < source.byteLength; start += CHUNK_BYTES) {
    const bytes = min<u32>(CHUNK_BYTES, source.byteLength - start);
    const key = (start << 3) / CHUNK_BITS;
    const chunk = source.find(key);
    result.clear();
    memory.fill(result.address, 0xff, bytes);
    if (chunk) result.assign(DIFF, result, chunk.view(spare));
    keepBits(key, result, (bytes << 3) - (chunk ? chunk.count : 0));
  }
}

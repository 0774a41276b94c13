// A two-level segregated fit allocator (Masmano et al., "TLSF", 2004). Allocating and freeing take a fixed
// number of steps, and the count of used bytes is exact, which `maxmemory` needs.
//
//   heapStart                                              top          end
//   | used | free | used | used |     free     | used |    never used    |
//
//   used block:  [size | flags][payload ...]
//   free block:  [size | flags][next][previous] ... [size]
//
// A free block repeats its size at its end, and the block after it has the flag FOLLOWS_FREE. So `free` finds
// both neighbours and merges with them, while a used block pays for one word only.
//
// Free blocks wait in bins, each a doubly linked list of blocks of about one size:
//
//   bins 4 to 63     one size each: 16, 20, ... 252 bytes
//   bins 64 to 79    256 to 511 bytes, in 16 equal steps
//   bins 80 to 95    512 to 1,023 bytes, and so on for each power of two
//
// Two levels of bitmap say which bins hold a block, so the next larger one is two `ctz` away:
//
//   filledBinWords   bit w is set if word w below is not 0
//   filledBins       [word 0: bins 0 to 31][word 1: bins 32 to 63] ...
//
// Invariants:
// - A size includes the 4-byte header and is a multiple of 4, which leaves two bits for the flags.
// - No two free blocks touch, and none touches `top`.
// - A bin's bit is set exactly when its list is not empty.
// - `used` is the sum of the used blocks' sizes, less the working space on loan.

import { full, grew } from "./host";

const HEADER: usize = 4;
const SMALLEST_BLOCK: usize = 16;
const LARGEST_REQUEST: u64 = 1 << 30;
const IS_FREE: usize = 1;
const FOLLOWS_FREE: usize = 2;
const EXACT_BINS_BELOW: usize = 256;
const BIN_COUNT: u32 = 448;
const MAX_PAGES: u64 = 65535;
const DOUBLING_PAGES: u64 = 384;
/** Memory is kept this many bytes beyond the last block, since a vector load may read a little past it. */
const END_PADDING: u64 = 64;
/** Linear memory never shrinks, so it grows ahead of need only up to this many eighths of the limit. */
const CEILING_EIGHTHS: u64 = 12;
/** The heap is fragmented once it spans this many eighths of the limit, and an eighth of the limit lies in holes. */
const FRAGMENTED_EIGHTHS: u64 = 10;
/** A smaller heap is never defragmented, since that would gain less than the core's own buffers take. */
const SMALLEST_FRAGMENTED_HEAP: u64 = 1 << 20;
/** How many blocks of a large value are freed at a time, so that no command waits long. */
export const FREES_A_STEP: u32 = 8192;

@unmanaged
export class Block {
  word: usize;
  next: usize;
  previous: usize;

  @inline get size(): usize {
    return this.word & ~(IS_FREE | FOLLOWS_FREE);
  }
  @inline get isFree(): bool {
    return (this.word & IS_FREE) !== 0;
  }
  @inline get followsFree(): bool {
    return (this.word & FOLLOWS_FREE) !== 0;
  }
  @inline get address(): usize {
    return changetype<usize>(this);
  }
}

const binHeads = memory.data(BIN_COUNT * 4, 8);
const filledBins = memory.data(BIN_COUNT / 8, 8);
let filledBinWords: u32 = 0;

export const heapStart: usize = (__heap_base + 15) & ~15;
export let top: usize = heapStart;
let end: u64 = u64(memory.size()) << 16;
let used: u64 = 0;
/** Allocations fail beyond this many used bytes. */
let limit: u64 = u64.MAX_VALUE;
/** The limit that the user set, without any allowance for the running command. */
let intendedLimit: u64 = u64(u32.MAX_VALUE);
/** Counts the calls of `free`. It wraps round, so only the difference between two readings means anything. */
export let freeCount: u32 = 0;
let allocationsLeft: i32 = -1;
/** Set in the checked build once the command has made a change that cannot be undone. Nothing may fail after that. */
export let isPastReturn = false;

/** The address of a flag that asks the host to call `closeHoles` between two commands. */
export const fragmented = memory.data(1);

export function blockAt(address: usize): Block {
  return changetype<Block>(address);
}

function binOf(size: usize): u32 {
  if (size < EXACT_BINS_BELOW) return u32(size >> 2);
  const magnitude = 31 - clz(u32(size));
  return 64 + ((magnitude - 8) << 4) + ((u32(size) >> (magnitude - 4)) & 15);
}

function headOf(bin: u32): usize {
  return load<usize>(binHeads + (bin << 2));
}

/** Marks a block free, and puts it at the head of its bin. */
function link(address: usize, size: usize): void {
  const bin = binOf(size);
  const head = headOf(bin);
  const block = blockAt(address);
  block.word = size | IS_FREE;
  block.next = head;
  block.previous = 0;
  store<usize>(address + size - HEADER, size);
  store<usize>(binHeads + (bin << 2), address);
  if (head) {
    blockAt(head).previous = address;
    return;
  }
  // The bin was empty until now, so set its bit on both levels of the bitmap.
  const word = filledBins + ((bin >> 5) << 2);
  store<u32>(word, load<u32>(word) | (1 << bin));
  filledBinWords |= 1 << (bin >> 5);
}

/** Takes a free block out of its bin. */
function unlink(block: Block): void {
  const next = block.next;
  if (next) blockAt(next).previous = block.previous;
  if (block.previous) {
    blockAt(block.previous).next = next;
    return;
  }
  const bin = binOf(block.size);
  store<usize>(binHeads + (bin << 2), next);
  if (next) return;
  // The bin is now empty, so clear its bit, and its word's bit too if that was the last.
  const word = filledBins + ((bin >> 5) << 2);
  const bins = load<u32>(word) & ~(1 << bin);
  store<u32>(word, bins);
  if (!bins) filledBinWords &= ~(1 << (bin >> 5));
}

/** Returns a free block of at least `size` bytes, or 0. In the size's own bin it tries only the first block. */
function findFree(size: usize): usize {
  const bin = binOf(size);
  const head = headOf(bin);
  if (head && blockAt(head).size >= size) return head;
  // Any block in a higher bin fits. Look for a filled bin in the same word of the bitmap, and then in later words.
  let word = (bin + 1) >> 5;
  let bins = load<u32>(filledBins + (word << 2)) & (u32.MAX_VALUE << (bin + 1));
  if (!bins) {
    const words = filledBinWords & (u32.MAX_VALUE << (word + 1));
    if (!words) return 0;
    word = ctz(words);
    bins = load<u32>(filledBins + (word << 2));
  }
  return headOf((word << 5) + ctz(bins));
}

// Grows memory to at least `wanted` bytes, and returns false if it cannot. V8 counts the whole memory as new after each
// growth, and soon runs its garbage collector. So a small memory doubles, to grow seldom. A large one grows by an
// eighth, since doubling would overshoot an edge worker's allowance.
export function growTo(wanted: u64): bool {
  if (wanted <= end) return true;
  const pages = end >> 16;
  const needed = ((wanted + 0xffff) >> 16) - pages;
  if (pages + needed > MAX_PAGES) return false;
  // Ask for more than is needed, but stay under the ceiling if the request itself does. If that fails, ask for the
  // least.
  const ceiling = min(MAX_PAGES, ((intendedLimit * CEILING_EIGHTHS) >> 3) >> 16);
  const step = pages < DOUBLING_PAGES ? max<u64>(pages, 4) : pages >> 3;
  const generous = max(needed, min(step, (pages + needed <= ceiling ? ceiling : MAX_PAGES) - pages));
  if (memory.grow(i32(generous)) < 0 && memory.grow(i32(needed)) < 0) return false;
  end = u64(memory.size()) << 16;
  grew();
  return true;
}

function noteHoles(): void {
  const heap = u64(top - heapStart);
  if (heap > SMALLEST_FRAGMENTED_HEAP && heap - used > intendedLimit >> 3) store<u8>(fragmented, 1);
}

/** Returns the size of a block, header included, that holds this many bytes. */
export function blockSize(bytes: usize): usize {
  return max(SMALLEST_BLOCK, (bytes + HEADER + 3) & ~3);
}

/**
 * Allocates without regard to the limit, for shrinking a structure and for working space. Returns 0 if memory is full.
 */
export function tryAllocateUnmetered(bytes: u64): usize {
  if (!ASC_NO_ASSERT && allocationsLeft >= 0) {
    if (allocationsLeft === 0) return 0;
    allocationsLeft--;
  }
  if (bytes > LARGEST_REQUEST) return 0;
  let size = blockSize(usize(bytes));
  let address = findFree(size);
  if (address) {
    // Reuse a free block, and split off its tail if that is large enough to be a block.
    const found = blockAt(address).size;
    unlink(blockAt(address));
    if (found - size >= SMALLEST_BLOCK) {
      link(address + size, found - size);
    } else {
      size = found;
      blockAt(address + size).word &= ~FOLLOWS_FREE;
    }
  } else {
    // No free block fits, so take new memory from the top of the heap.
    const wanted = u64(top) + u64(size) + END_PADDING;
    if (wanted > end && !growTo(wanted)) return 0;
    address = top;
    top += size;
    if (u64(top) << 3 > intendedLimit * FRAGMENTED_EIGHTHS) noteHoles();
  }
  blockAt(address).word = size;
  setUsed(used + u64(size));
  return address + HEADER;
}

/** Allocates, or returns 0 if the block would not fit under the limit or memory is full. */
export function tryAllocate(bytes: u64): usize {
  assert(!isPastReturn, "memory was needed after a step that cannot be undone");
  return used + bytes + u64(2 * SMALLEST_BLOCK) > limit ? 0 : tryAllocateUnmetered(bytes);
}

/** Allocates, or fails the command. It does not return then, so a block that only the caller knows of would leak. */
export function allocate(bytes: u64): usize {
  const address = tryAllocate(bytes);
  if (!address) full(f64(bytes));
  return address;
}

/** Fails the command now if `bytes` more would not fit, so that a job which cannot finish is not begun. */
export function requireRoom(bytes: f64): void {
  if (f64(used) + bytes > f64(limit)) full(bytes);
}

export function allocateZeroed(bytes: u64): usize {
  const address = allocate(bytes);
  memory.fill(address, 0, usize(bytes));
  return address;
}

/**
 * Copies the first `kept` bytes of a block to `replacement`, frees the block, and returns `replacement`. `address` may
 * be 0.
 */
export function relocate(address: usize, replacement: usize, kept: usize): usize {
  memory.copy(replacement, address, kept);
  free(address);
  return replacement;
}

export function free(payload: usize): void {
  if (!payload) return;
  let address = payload - HEADER;
  let size = blockAt(address).size;
  assert(!blockAt(address).isFree);
  setUsed(used - u64(size));
  freeCount++;
  // Merge with the block before if that is free. Its size is in its last word.
  if (blockAt(address).followsFree) {
    const before = load<usize>(address - HEADER);
    address -= before;
    size += before;
    unlink(blockAt(address));
  }
  // A block at the end of the heap goes back to the unused memory, and into no bin.
  if (address + size === top) {
    top = address;
    return;
  }
  // Merge with the block after if that is free, or else mark it as following a free block.
  const following = blockAt(address + size);
  if (following.isFree) {
    size += following.size;
    unlink(following);
  } else {
    following.word |= FOLLOWS_FREE;
  }
  link(address, size);
}

/** Cuts a used block in two after `bytes`, and returns the second. Requires: the rest is large enough to be a block. */
export function splitOff(payload: usize, bytes: usize): usize {
  const block = blockAt(payload - HEADER);
  const size = blockSize(bytes);
  const spare = block.size - size;
  block.word -= spare;
  blockAt(payload - HEADER + size).word = spare;
  return payload + size;
}

/** Shrinks a block to `bytes`, and frees the rest. Never fails. */
export function truncate(payload: usize, bytes: usize): void {
  if (blockAt(payload - HEADER).size - blockSize(bytes) >= SMALLEST_BLOCK) free(splitOff(payload, bytes));
}

/** Returns how many bytes a block can hold, which may be more than were asked for. */
export function capacityOf(payload: usize): usize {
  return blockAt(payload - HEADER).size - HEADER;
}

/** Empties the bins and sets the top of the heap. Requires: no free block below `newTop` is to be used again. */
export function forgetHoles(newTop: usize): void {
  memory.fill(binHeads, 0, BIN_COUNT * 4);
  memory.fill(filledBins, 0, BIN_COUNT / 8);
  filledBinWords = 0;
  top = newTop;
}

/** Returns what a block counts for in `usedBytes`, or 0 for a null address. */
export function footprint(payload: usize): u64 {
  return payload ? u64(blockAt(payload - HEADER).size) : 0;
}

/**
 * Starts to bring an address into the CPU's cache. Wasm has no prefetch, but a load whose result is unused does the
 * same, and lets several cache misses overlap.
 */
export function prefetch(address: usize): void {
  load<u8>(address);
}

/** The address of a copy of `used`, as a double, which the host reads without calling the core. */
export const usage = memory.data(8, 8);

function setUsed(bytes: u64): void {
  used = bytes;
  store<f64>(usage, f64(i64(bytes)));
}

export function usedBytes(): f64 {
  return f64(used);
}

/** Sets the limit on used bytes. `allowed` is above `intended` only while one command is let past `maxmemory`. */
export function setLimit(allowed: f64, intended: f64): void {
  limit = u64(allowed);
  intendedLimit = u64(intended);
}

export function setPastReturn(isPast: bool): void {
  isPastReturn = isPast;
}

/** Takes bytes of working space out of the count of used bytes. A negative number puts them back. */
export function excludeFromUsed(bytes: i64): void {
  setUsed(used - bytes);
}

/** In the checked build, lets `count` allocations succeed and fails the rest. A count of -1 turns this off. */
export function failAfter(count: i32): void {
  allocationsLeft = count;
}

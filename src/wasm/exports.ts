/** A place in linear memory. Those from 2^31 up come out of wasm negative, so the host applies `>>> 0`. */
export type Address = number;
/** wasm gives booleans as numbers. */
type Flag = 0 | 1;

/** What assembly/index.ts exports. `bytes` and `length` are a staged argument. */
export interface CoreExports {
  readonly memory: { readonly buffer: ArrayBuffer };
  readonly firstStage: { readonly value: Address };
  readonly secondStage: { readonly value: Address };
  readonly output: { readonly value: Address };
  readonly unfinished: { readonly value: Address };
  readonly union: { readonly value: Address };

  seed(first: bigint, second: bigint, third: bigint): void;
  usedBytes(): number;
  setLimit(bytes: number): void;
  secure(bytes: number): void;
  borrow(bytes: number): Address;
  commit(): void;
  rollBack(): void;
  finish(): void;
  joinAsciiNames(count: number): number;
  xxh3(bytes: Address, length: number): bigint;

  keyTable(keyspace: number): Address;
  keyFind(keyspace: number, bytes: Address, length: number): Address;
  keyAdd(keyspace: number, bytes: Address, length: number): Address;
  keyDelete(cell: Address): void;
  keyDeadline(cell: Address): bigint;
  keyIsDue(cell: Address, now: number): Flag;
  keySetDeadline(cell: Address, time: bigint): void;
  keyClearDeadline(cell: Address): void;
  keyspaceClear(keyspace: number): void;
  queueCount(keyspace: number, ofFields: boolean): number;
  queueDue(keyspace: number, ofFields: boolean, now: number): Address;
  queueRandom(keyspace: number): Address;

  newDraft(encoding: number): Address;
  draftDiscard(draft: Address): void;
  cellSetEmpty(cell: Address, encoding: number): void;
  cellSetInteger(cell: Address, value: number): void;
  cellSetBytes(cell: Address, bytes: Address, length: number, isLastStep: boolean): void;
  cellMove(target: Address, source: Address): void;
  cellFootprint(cell: Address): number;

  tableCount(table: Address): number;
  tableSalt(table: Address): number;
  tableFind(table: Address, bytes: Address, length: number): Address;
  tableFindRun(table: Address, count: number): void;
  tableScan(table: Address, from: number, wanted: number): number;
  tableRandom(table: Address): Address;
  tableSample(table: Address): Address;

  bitsetCount(bitset: Address): number;
  bitsetCountRange(bitset: Address, first: number, last: number): number;
  bitsetRecount(bitset: Address): number;
  bitsetFullBytes(bitset: Address): number;
  bitsetHas(bitset: Address, value: number): Flag;
  bitsetAdd(bitset: Address, value: number): Flag;
  bitsetAddAll(bitset: Address, values: Address, count: number): number;
  bitsetAssign(bitset: Address, offset: number, bit: number): Flag;
  bitsetRemove(bitset: Address, value: number): Flag;
  bitsetNext(bitset: Address, from: number, wanted: number): number;
  bitsetRandom(bitset: Address): number;
  bitsetScan(bitset: Address, from: number, wanted: number): number;
  bitsetByteLength(bitset: Address): number;
  bitsetExtend(bitset: Address, byteLength: number): void;
  bitsetReadChunk(bitset: Address, key: number): Address;
  bitsetOpenChunk(bitset: Address, key: number): Address;
  bitsetCloseChunk(bitset: Address, key: number): void;
  bitsetCombine(into: Address, operator: number, operands: Address, count: number, enough: number): number;
  bitsetInvert(into: Address, source: Address): void;

  sketchReserve(sketch: Address, count: number): void;
  sketchAdd(sketch: Address, bytes: Address, length: number): Flag;
  sketchAddRun(sketch: Address, count: number): Flag;
  sketchEstimate(sketch: Address): number;
  sketchCachedCount(sketch: Address): bigint;
  sketchCacheCount(sketch: Address, count: bigint): void;
  sketchIsDense(sketch: Address): Flag;
  sketchIsDenseInRedis(sketch: Address): Flag;
  sketchMarkDenseInRedis(sketch: Address): void;
  unionClear(): void;
  unionAdd(sketch: Address): void;
  unionAddFour(a: Address, b: Address, c: Address, d: Address): void;
  unionStore(sketch: Address): void;
  unionEstimate(): number;

  setAdd(cell: Address, bytes: Address, length: number): Flag;
  setAddInteger(cell: Address, value: number): Flag;
  setAddRun(cell: Address, count: number): number;
  setHas(cell: Address, bytes: Address, length: number): Flag;
  setRemove(cell: Address, bytes: Address, length: number): Flag;
  setFilter(into: Address, source: Address, other: Address, keepShared: boolean, enough: number): number;

  sortedSetPut(set: Address, bytes: Address, length: number, score: number): void;
  sortedSetRescore(set: Address, member: Address, score: number): void;
  sortedSetRemove(set: Address, bytes: Address, length: number): Flag;
  sortedSetRank(set: Address, member: Address): number;
  sortedSetCountToScore(set: Address, score: number, inclusive: boolean): number;
  sortedSetCountToBytes(set: Address, bytes: Address, length: number, inclusive: boolean): number;
  sortedSetRange(set: Address, rank: number, count: number): void;
  sortedSetRemoveRange(set: Address, rank: number, count: number): void;

  hashPutBytes(hash: Address, bytes: Address, length: number, value: Address, valueLength: number): void;
  hashPutNumber(hash: Address, bytes: Address, length: number, value: number): void;
  hashRemove(hash: Address, bytes: Address, length: number): Flag;
  hashDeadlines(hash: Address): Address;
  hashOpenDeadlines(cell: Address): Address;
  hashSchedule(cell: Address): void;

  listCount(list: Address): number;
  listAt(list: Address, index: number): Address;
  listPush(list: Address, atFront: boolean, bytes: Address, length: number): void;
  listInsert(list: Address, index: number, bytes: Address, length: number): void;
  listReplace(list: Address, index: number, bytes: Address, length: number): void;
  listTrim(list: Address, front: number, back: number): void;
  listFind(list: Address, from: number, end: number, bytes: Address, length: number): number;
  listRemove(list: Address, fromBack: boolean, most: number, bytes: Address, length: number): number;
}

// The functions that the host can call. The build writes src/wasm/exports.ts from this list.

export * from "./analytics/asking";
export { scanBlocks, scanSequence } from "./analytics/events/blocks";
export { scanAddColumn, scanMention } from "./analytics/events/columns";
export { scanMeasure } from "./analytics/events/measures";
export {
  scanAmong,
  scanDay,
  scanHasOverflowed,
  scanSetHeir,
  scanShard,
  scanStart,
} from "./analytics/events/rows";
export { scanTotals } from "./analytics/events/totals";
export { trailsEnd, trailsStart } from "./analytics/events/trails";
export * from "./analytics/events/walks";
export { rowsIdentify } from "./analytics/identities";
export {
  hashAdd,
  hashExpect,
  rowsAddMembers,
  rowsAddToSketch,
  rowsCount,
  rowsCounted,
  rowsFind,
  rowsNumber,
  rowsRaise,
  rowsSetBits,
  rowsTally,
} from "./analytics/recording";
export * from "./base/copying";
export { seed } from "./base/hash";
export { commit, passPointOfNoReturn, rollBack } from "./base/journal";
export { fragmented, requireRoom, setLimit, usage } from "./base/memory";
export { borrow, firstStage, output, secondStage, unfinished } from "./base/workspace";
export { xxh3 } from "./base/xxh3";
export {
  cellFootprint,
  cellMove,
  cellSetEmpty,
  draftDiscard,
  draftResume,
  finish,
  newDraft,
  valueFootprint,
} from "./keyspace/cell";
export {
  closeHoles,
  keyAdd,
  keyClearDeadline,
  keyDeadline,
  keyDelete,
  keyDrop,
  keyExactDeadline,
  keyFind,
  keyFindLiving,
  keyRenewDeadline,
  keySetDeadline,
  keySetExactDeadline,
  keyspaceClear,
  keyTable,
  queueAt,
  queueDue,
  queueRandom,
  queueReserve,
} from "./keyspace/keyspace";
export { hasPendingFrees, pendingObjects, reclaim } from "./keyspace/lazy-free";
export { bitsetCombine, bitsetInvert } from "./structures/bitset/combine";
export * from "./structures/browse";
export { digestCompress } from "./structures/centroids";
export { sketchEstimate, unionEstimate } from "./structures/hll/estimate";
export { union, unionAdd, unionAddFour, unionClear, unionStore } from "./structures/hll/sketch";
export { layersAdd } from "./structures/layers";
export { joinAsciiNames, tableFindRun } from "./structures/runs";
export {
  bitsetAddAll,
  bitsetAppend,
  bitsetAssign,
  bitsetByteLength,
  bitsetCloseChunk,
  bitsetCount,
  bitsetCountRange,
  bitsetExtend,
  bitsetFullBytes,
  bitsetHas,
  bitsetNext,
  bitsetOpenChunk,
  bitsetRandom,
  bitsetReadChunk,
  bitsetRecount,
  bitsetScan,
} from "./types/bitset";
export * from "./types/bloom";
export * from "./types/count-min";
export * from "./types/cuckoo";
export {
  fieldIncrement,
  hashDeadlines,
  hashExpire,
  hashPutBytes,
  hashPutNumber,
  hashRemove,
  hashSchedule,
  hashSetDeadline,
} from "./types/hash";
export {
  listAt,
  listCount,
  listFind,
  listInsert,
  listPush,
  listRemove,
  listReplace,
  listTrim,
} from "./types/list";
export { setAdd, setAddInteger, setAddRun, setHas, setRemove } from "./types/set";
export { setFilter } from "./types/set-filter";
export * from "./types/sketch";
export {
  sortedSetCountToBytes,
  sortedSetCountToScore,
  sortedSetLowest,
  sortedSetPut,
  sortedSetRange,
  sortedSetRank,
  sortedSetRemove,
  sortedSetRemoveRange,
  sortedSetRescore,
} from "./types/sorted-set";
export * from "./types/stream";
export * from "./types/string";
export * from "./types/t-digest";
export * from "./types/top-k";

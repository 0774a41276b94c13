export * from "./bitset/api";
export { bitsetCombine, bitsetInvert } from "./bitset/combine";
export { seed } from "./hash";
export { sketchEstimate, unionEstimate } from "./hll/estimate";
export {
  sketchAdd,
  sketchAddRun,
  sketchCacheCount,
  sketchCachedCount,
  sketchIsDense,
  sketchIsDenseInRedis,
  sketchMarkDenseInRedis,
  sketchReserve,
  union,
  unionAdd,
  unionAddFour,
  unionClear,
  unionStore,
} from "./hll/sketch";
export { commit, finish, keyDelete, rollBack } from "./journal";
export {
  cellFootprint,
  cellMove,
  cellSetBytes,
  cellSetEmpty,
  cellSetInteger,
  draftDiscard,
  newDraft,
} from "./keyspace/cell";
export {
  keyAdd,
  keyClearDeadline,
  keyDeadline,
  keyFind,
  keyIsDue,
  keySetDeadline,
  keyspaceClear,
  keyTable,
  queueCount,
  queueDue,
  queueRandom,
} from "./keyspace/keyspace";
export { secure, setLimit, usedBytes } from "./memory";
export { joinAsciiNames, tableFindRun } from "./runs";
export * from "./table/browse";
export {
  hashDeadlines,
  hashOpenDeadlines,
  hashPutBytes,
  hashPutNumber,
  hashRemove,
  hashSchedule,
} from "./values/hash";
export {
  listAt,
  listCount,
  listFind,
  listInsert,
  listPush,
  listRemove,
  listReplace,
  listTrim,
} from "./values/list";
export { setAdd, setAddInteger, setAddRun, setHas, setRemove } from "./values/set";
export { setFilter } from "./values/set-filter";
export {
  sortedSetCountToBytes,
  sortedSetCountToScore,
  sortedSetPut,
  sortedSetRange,
  sortedSetRank,
  sortedSetRemove,
  sortedSetRemoveRange,
  sortedSetRescore,
} from "./values/sorted-set";
export { borrow, firstStage, output, secondStage, unfinished } from "./workspace";
export { xxh3 } from "./xxh3";

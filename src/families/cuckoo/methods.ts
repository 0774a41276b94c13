import type {
  Argument,
  Figures,
  Gives,
  Many,
  Numeric,
  Ok,
  UpTo2,
  UpTo3,
  Word,
} from "../shared/method-types.js";

type ReserveOption = [option: Word<"BUCKETSIZE" | "MAXITERATIONS" | "EXPANSION">, value: Numeric];
type InsertOption = [option: Word<"CAPACITY">, capacity: Numeric] | [option: Word<"NOCREATE">];
type Insertion = [...UpTo2<InsertOption>, word: Word<"ITEMS">, ...Many];

export interface CuckooCommands<Text, Mode> {
  /** Makes an empty filter with so many slots. `key capacity [BUCKETSIZE n] [MAXITERATIONS n] [EXPANSION n]` */
  reserve(key: Argument, capacity: Numeric, ...options: UpTo3<ReserveOption>): Gives<Mode, Ok<Text>>;
  /** Adds an item, even if it is there. */
  add(key: Argument, item: Argument): Gives<Mode, boolean>;
  /** Adds an item unless it seems to be there, and tells whether it did. */
  addnx(key: Argument, item: Argument): Gives<Mode, boolean>;
  /** Adds items, and tells of each whether there was room. `key [CAPACITY n] [NOCREATE] ITEMS items...` */
  insert(key: Argument, ...rest: Insertion): Gives<Mode, boolean[]>;
  /** Adds items, and gives 1 for each, or 0 if it seems to be there, or -1 if there was no room. `key [CAPACITY n] [NOCREATE] ITEMS items...` */
  insertnx(key: Argument, ...rest: Insertion): Gives<Mode, number[]>;
  /** Tells whether an item may be there. */
  exists(key: Argument, item: Argument): Gives<Mode, boolean>;
  /** Tells of each item whether it may be there. */
  mexists(key: Argument, ...items: Many): Gives<Mode, boolean[]>;
  /** Gives how many times an item may be there. */
  count(key: Argument, item: Argument): Gives<Mode, number>;
  /** Removes one copy of an item that was added, and tells whether there was one. */
  del(key: Argument, item: Argument): Gives<Mode, boolean>;
  /** Describes a filter. */
  info(key: Argument): Gives<Mode, Figures<Text, number>>;
  /** Gives the next piece of a filter and its cursor, from 0 until that is 0 again. */
  scandump(key: Argument, cursor: Numeric): Gives<Mode, [cursor: number, chunk: Uint8Array | null]>;
  /** Loads a piece that `scandump` gave. */
  loadchunk(key: Argument, cursor: Numeric, chunk: Uint8Array): Gives<Mode, Ok<Text>>;
}

import type { ReplyError } from "../../reply-error.js";
import type {
  Argument,
  Figures,
  Gives,
  Many,
  Numeric,
  Ok,
  UpTo2,
  UpTo4,
  Word,
} from "../shared/method-types.js";

type Growth = [option: Word<"EXPANSION">, expansion: Numeric] | [option: Word<"NONSCALING">];
type InsertOption =
  Growth | [option: Word<"CAPACITY" | "ERROR">, value: Numeric] | [option: Word<"NOCREATE">];

export interface BloomCommands<Text, Mode> {
  /** Makes an empty filter for so many items. `key errorRate capacity [EXPANSION n] [NONSCALING]` */
  reserve(
    key: Argument,
    errorRate: Numeric,
    capacity: Numeric,
    ...options: UpTo2<Growth>
  ): Gives<Mode, Ok<Text>>;
  /** Adds an item, and tells whether it is new. */
  add(key: Argument, item: Argument): Gives<Mode, boolean>;
  /** Adds items, and tells of each whether it is new; a full filter's error ends the list. */
  madd(key: Argument, ...items: Many): Gives<Mode, (boolean | ReplyError)[]>;
  /** Adds items, with the options for a filter that is missing. `key [CAPACITY n] [ERROR rate] [EXPANSION n] [NOCREATE] [NONSCALING] ITEMS items...` */
  insert(
    key: Argument,
    ...rest: [...UpTo4<InsertOption>, word: Word<"ITEMS">, ...Many]
  ): Gives<Mode, (boolean | ReplyError)[]>;
  /** Tells whether an item may have been added. */
  exists(key: Argument, item: Argument): Gives<Mode, boolean>;
  /** Tells of each item whether it may have been added. */
  mexists(key: Argument, ...items: Many): Gives<Mode, boolean[]>;
  /** Gives how many items were taken as new. */
  card(key: Argument): Gives<Mode, number>;
  /** Describes a filter, or gives one of its figures. `key [CAPACITY|SIZE|FILTERS|ITEMS|EXPANSION]` */
  info(
    key: Argument,
    figure?: Word<"CAPACITY" | "SIZE" | "FILTERS" | "ITEMS" | "EXPANSION">,
  ): Gives<Mode, Figures<Text, number | null>>;
  /** Gives the next piece of a filter and its cursor, from 0 until that is 0 again. */
  scandump(key: Argument, cursor: Numeric): Gives<Mode, [cursor: number, chunk: Uint8Array]>;
  /** Loads a piece that `scandump` gave. */
  loadchunk(key: Argument, cursor: Numeric, chunk: Uint8Array): Gives<Mode, Ok<Text>>;
}

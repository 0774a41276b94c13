import type { ReplyError } from "../../reply-error.js";
import type {
  Argument,
  Figures,
  Gives,
  Many,
  Numeric,
  Ok,
  Optional,
  Pairs,
  Word,
} from "../shared/method-types.js";

export interface TopKCommands<Text, Mode> {
  /** Makes an empty list of the k most frequent items. `key k [width depth decay]` */
  reserve(
    key: Argument,
    k: Numeric,
    ...size: Optional<[width: Numeric, depth: Numeric, decay: Numeric]>
  ): Gives<Mode, Ok<Text>>;
  /** Counts items, and gives for each the leader that it expelled, or null. */
  add(key: Argument, ...items: Many): Gives<Mode, (Text | null)[]>;
  /** Counts items up to 100,000 times each, and gives what `add` does. `key item increment...` */
  incrby(key: Argument, ...pairs: Pairs): Gives<Mode, (Text | null | ReplyError)[]>;
  /** Tells of each item whether it is a leader. */
  query(key: Argument, ...items: Many): Gives<Mode, boolean[]>;
  /** Estimates items' counts, which may be too low. */
  count(key: Argument, ...items: Many): Gives<Mode, number[]>;
  /** Gives the leaders, the most frequent first. */
  list(key: Argument): Gives<Mode, Text[]>;
  /** Gives the leaders, each followed by its count. `key WITHCOUNT` */
  list(key: Argument, option: Word<"WITHCOUNT">): Gives<Mode, (Text | number)[]>;
  /** Gives k, the width, the depth and the decay. */
  info(key: Argument): Gives<Mode, Figures<Text, number>>;
}

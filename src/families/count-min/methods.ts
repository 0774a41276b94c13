import type { ReplyError } from "../../reply-error.js";
import type { Argument, Batch, Figures, Gives, Many, Numeric, Ok, Pairs } from "../shared/method-types.js";

export interface CountMinCommands<Text, Mode> {
  /** Makes an empty sketch with so many counters in each of so many rows. */
  initbydim(key: Argument, width: Numeric, depth: Numeric): Gives<Mode, Ok<Text>>;
  /** Makes an empty sketch whose estimates are too high by over `error` of the total with at most this probability. */
  initbyprob(key: Argument, error: Numeric, probability: Numeric): Gives<Mode, Ok<Text>>;
  /** Adds to items' counts, and gives their estimates, or an error for one that has overflowed. `key item increment...` */
  incrby(key: Argument, ...pairs: Pairs): Gives<Mode, (number | ReplyError)[]>;
  /** Estimates items' counts, never too low. */
  query(key: Argument, ...items: Many): Gives<Mode, number[]>;
  /** Makes a sketch the weighted sum of others of its size. `destination numkeys sources... [WEIGHTS weights...]` */
  merge(
    destination: Argument,
    numkeys: Numeric,
    ...rest: Argument[] | [sources: Batch, ...Argument[]]
  ): Gives<Mode, Ok<Text>>;
  /** Gives a sketch's width, depth and total count. */
  info(key: Argument): Gives<Mode, Figures<Text, number>>;
}

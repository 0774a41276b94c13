import type { Argument, Batch, Figures, Gives, Numeric, Ok, Optional, Word } from "../shared/method-types.js";

type Numbers = Numeric[] | [all: Exclude<Batch, readonly Argument[]> | readonly Numeric[]];

export interface TDigestCommands<Text, Mode> {
  /** Makes an empty digest, which is sharper and larger with more compression. `key [COMPRESSION n]` */
  create(
    key: Argument,
    ...option: Optional<[option: Word<"COMPRESSION">, compression: Numeric]>
  ): Gives<Mode, Ok<Text>>;
  /** Empties a digest. */
  reset(key: Argument): Gives<Mode, Ok<Text>>;
  /** Adds values. */
  add(key: Argument, ...values: Numbers): Gives<Mode, Ok<Text>>;
  /** Merges digests into the destination. `destination numkeys sources... [COMPRESSION n] [OVERRIDE]` */
  merge(
    destination: Argument,
    numkeys: Numeric,
    ...rest: Argument[] | [sources: Batch, ...Argument[]]
  ): Gives<Mode, Ok<Text>>;
  /** Gives the least value, or NaN if there is none. */
  min(key: Argument): Gives<Mode, number>;
  /** Gives the greatest value, or NaN if there is none. */
  max(key: Argument): Gives<Mode, number>;
  /** Estimates the values that have these shares of all values below them. */
  quantile(key: Argument, ...quantiles: Numbers): Gives<Mode, number[]>;
  /** Estimates the share of all values that is below each of these. */
  cdf(key: Argument, ...values: Numbers): Gives<Mode, number[]>;
  /** Estimates how many values are below each of these; -1 is below the least, and -2 means that there are none. */
  rank(key: Argument, ...values: Numbers): Gives<Mode, number[]>;
  /** Estimates how many values are above each of these; -1 is above the greatest, and -2 means that there are none. */
  revrank(key: Argument, ...values: Numbers): Gives<Mode, number[]>;
  /** Estimates the values at these ranks, from the least. */
  byrank(key: Argument, ...ranks: Numbers): Gives<Mode, number[]>;
  /** Estimates the values at these ranks, from the greatest. */
  byrevrank(key: Argument, ...ranks: Numbers): Gives<Mode, number[]>;
  /** Estimates the mean of the values between two quantiles. */
  trimmed_mean(key: Argument, low: Numeric, high: Numeric): Gives<Mode, number>;
  /** Describes a digest. */
  info(key: Argument): Gives<Mode, Figures<Text, number>>;
}

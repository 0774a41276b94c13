// Every family's interface takes two parameters. `Text` is what a string in a reply becomes: string or
// Uint8Array. `Mode` is `Direct`, or a `Queuing` where each method gives a chain in place of its reply.

import type { ReplyError } from "../../reply-error.js";

export type Direct = "direct";

/** A function of types: once `reply` is filled in, `chain` is the transaction with such a command queued. */
export interface Queuing {
  readonly reply: unknown;
  readonly chain: unknown;
}

export type Gives<Mode, Value> = Mode extends Queuing ? (Mode & { readonly reply: Value })["chain"] : Value;

/** A string stands for its UTF-8 bytes, and a number or bigint for its decimal text. */
export type Argument = string | Uint8Array | number | bigint;
export type Numeric = number | bigint | string;
export type Word<Upper extends string> = Upper | Lowercase<Upper>;

/** One array in place of a command's whole repeated part. */
export type Batch = readonly Argument[] | Uint32Array | Int32Array | Float64Array;
export type Many = Argument[] | [all: Batch];
export type ManyThen<Tail extends unknown[]> = [...Argument[], ...Tail] | [all: Batch, ...Tail];
export type Entries = ReadonlyMap<Argument, Argument> | Readonly<Record<string, Argument>>;
export type Pairs = Argument[] | [all: Batch | Entries];
/** Admits an object typed by an interface, which has no index signature and so is not `Entries`. */
export type Fields<Source> = Source & { readonly [Name in keyof Source]: Argument };

// An option is a tuple of its word and its values, and Redis takes options in any order. Where one
// changes the reply, the overload without it comes first, so only calls that have it reach the next.
export type Optional<Option extends unknown[]> = [] | Option;
export type UpTo2<Option extends unknown[]> = [...Optional<Option>, ...Optional<Option>];
export type UpTo3<Option extends unknown[]> = [...UpTo2<Option>, ...Optional<Option>];
export type UpTo4<Option extends unknown[]> = [...UpTo3<Option>, ...Optional<Option>];

export type Count = [option: Word<"COUNT">, count: Numeric];
export type Expiry = [unit: Word<"EX" | "PX" | "EXAT" | "PXAT">, time: Numeric];
export type Limit = [option: Word<"LIMIT">, offset: Numeric, count: Numeric];
export type ScanOption = [option: Word<"MATCH">, pattern: Argument] | Count;
export type TimeCondition = [condition: Word<"NX" | "XX" | "GT" | "LT">];

/** A bigint only beyond the safe range. */
export type Counter = number | bigint;
export type Status<Text, Words = string> = Text extends string ? Words : Text;
export type Ok<Text> = Status<Text, "OK">;
export type MapReply<Text> = Text extends string ? Record<string, string> : [name: Text, value: Text][];

export type Figures<Text, Value> = Text extends string ? Record<string, Value> : [name: Text, value: Value][];

/** Any command's reply. An error is a value only inside an array. */
export type Reply<Text = string> =
  | Text
  | Uint8Array
  | number
  | bigint
  | boolean
  | null
  | (Reply<Text> | ReplyError)[]
  | (Text extends string ? { [name: string]: Reply } : never);

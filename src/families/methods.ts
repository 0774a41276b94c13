// The types of the methods. The methods themselves are made from the command table.

import type { ReplyError } from "../reply-error.js";
import type { BitmapCommands } from "./bitmaps/methods.js";
import type { BloomCommands } from "./bloom/methods.js";
import type { CountMinCommands } from "./count-min/methods.js";
import type { CuckooCommands } from "./cuckoo/methods.js";
import type { GeoCommands } from "./geo/methods.js";
import type { HashCommands } from "./hashes/methods.js";
import type { HyperLogLogCommands } from "./hyperloglogs/methods.js";
import type { KeyCommands } from "./keys/methods.js";
import type { ListCommands } from "./lists/methods.js";
import type { ScriptCommands } from "./scripts/methods.js";
import type { ServerCommands } from "./server/methods.js";
import type { SetCommands } from "./sets/methods.js";
import type { Argument, Batch, Entries, Gives, Queuing, Reply } from "./shared/method-types.js";
import type { SortedSetCommands } from "./sorted-sets/methods.js";
import type { StreamCommands } from "./streams/methods.js";
import type { StringCommands } from "./strings/methods.js";
import type { TDigestCommands } from "./t-digest/methods.js";
import type { TopKCommands } from "./top-k/methods.js";

export type { SessionCommands } from "./sessions/methods.js";
export type { Argument, Reply };

/** The methods of the families in lite.ts. */
export interface LiteCommands<Text, Mode>
  extends StringCommands<Text, Mode>,
    BitmapCommands<Mode>,
    HyperLogLogCommands<Text, Mode>,
    SetCommands<Text, Mode>,
    SortedSetCommands<Text, Mode>,
    HashCommands<Text, Mode>,
    ListCommands<Text, Mode>,
    KeyCommands<Text, Mode>,
    ServerCommands<Text, Mode> {
  /** Runs any command by name, in either case, and gives the same reply as its method. */
  call(name: string | Uint8Array, ...args: (Argument | Batch | Entries)[]): Gives<Mode, Reply<Text>>;
}

export interface Commands<Text, Mode>
  extends LiteCommands<Text, Mode>,
    GeoCommands<Text, Mode>,
    StreamCommands<Text, Mode>,
    ScriptCommands<Text, Mode> {
  /** Bloom filters: has an item been seen? */
  readonly bf: BloomCommands<Text, Mode>;
  /** Cuckoo filters: the same, with removal. */
  readonly cf: CuckooCommands<Text, Mode>;
  /** Count-min sketches: how often has an item been seen? */
  readonly cms: CountMinCommands<Text, Mode>;
  /** Top-K lists: which items are seen most? */
  readonly topk: TopKCommands<Text, Mode>;
  /** T-digests: quantiles and ranks of values. */
  readonly tdigest: TDigestCommands<Text, Mode>;
}

/**
 * The replies of commands that the types have not seen. Every chain's replies end with these, since a program may keep
 * the chain in a variable and queue more in a loop.
 */
type Unseen<Text> = (Reply<Text> | ReplyError)[];

/** Puts one more reply after those that are known, and before the unseen ones. */
type Appended<Replies, Last, Known extends unknown[] = []> = Replies extends [infer First, ...infer Rest]
  ? Appended<Rest, Last, [...Known, First]>
  : Replies extends unknown[]
    ? [...Known, Last | ReplyError, ...Replies]
    : never;

/** Narrows a loosely typed reply, such as XINFO's, so that a longer chain can always be assigned to a shorter one. */
type AsReply<Text, Value> = Value extends Reply<Text> ? Value : Value & Reply<Text>;

interface Transaction<Replies> {
  /** Runs the queued commands as one, and gives their replies; one that failed gives its error. */
  exec(): Replies;
}

// TypeScript must never compare two chains method by method: each method gives a longer chain, so that would not end.
// The `out` marks let it compare chains of one entry by their replies, and this key tells the entries' chains apart.
declare const entry: unique symbol;

/** A transaction being put together. A session's has null for `Aborted`, since a watched key can abort it. */
export interface Chain<Text, Aborted = never, out Replies = Unseen<Text>>
  extends Commands<Text, NextChain<Text, Aborted, Replies>>,
    Transaction<Replies | Aborted> {
  readonly [entry]?: "tallykv";
}

interface NextChain<Text, Aborted, out Replies> extends Queuing {
  readonly chain: Chain<Text, Aborted, Appended<Replies, AsReply<Text, this["reply"]>>>;
}

/** A `Chain` with the methods of tallykv/lite. */
export interface LiteChain<Text, Aborted = never, out Replies = Unseen<Text>>
  extends LiteCommands<Text, NextLiteChain<Text, Aborted, Replies>>,
    Transaction<Replies | Aborted> {
  readonly [entry]?: "tallykv/lite";
}

interface NextLiteChain<Text, Aborted, out Replies> extends Queuing {
  readonly chain: LiteChain<Text, Aborted, Appended<Replies, AsReply<Text, this["reply"]>>>;
}

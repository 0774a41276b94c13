/// <reference lib="esnext.disposable" preserve="true" />

import type { Chain, Commands, LiteChain, LiteCommands, SessionCommands } from "../families/methods.js";
import type { Direct } from "../families/shared/method-types.js";
import type { MaxmemoryPolicy } from "../kernel/policies.js";
import type { OnSkip } from "../rdb/skipped.js";

export interface TallyOptions {
  /** The most bytes that the data may take. 0, the default, is no limit. */
  maxmemory?: number;
  /** What to do at that limit. The default, "noeviction", refuses writes. */
  maxmemoryPolicy?: MaxmemoryPolicy;
  /** The clock, in milliseconds since 1970. It defaults to `Date.now`. */
  now?: () => number;
}

export interface SnapshotOptions extends TallyOptions {
  onSkip?: OnSkip;
}

interface StoreMethods<Session> {
  /** All the data, as the bytes of an RDB file that Redis can load too. */
  snapshot(): Uint8Array;
  /** The same methods on the same data, with their own SELECT, WATCH and MULTI. */
  session(): Session;
  /** Lets go of the data. It is optional, and a second call does nothing. */
  close(): void;
  [Symbol.dispose](): void;
}

export interface TallyMethods extends Commands<string, Direct>, StoreMethods<TallySession> {
  /** Every method again, with strings as Uint8Array and maps as arrays of pairs. */
  readonly bytes: Commands<Uint8Array, Direct> & { multi(): Chain<Uint8Array> };
  /** Starts a transaction. The chain queues privately until its `exec()`. */
  multi(): Chain<string>;
}

/** The same data as its `Tally`, with a selected database, watched keys and a transaction of its own. */
export interface TallySession extends Commands<string, Direct>, SessionCommands {
  /** Every method again, with strings as Uint8Array and maps as arrays of pairs. */
  readonly bytes: Commands<Uint8Array, Direct> &
    SessionCommands<Uint8Array> & { multi(): Chain<Uint8Array, null> };
  /** Starts a transaction, whose `exec()` gives null if a watched key has changed. */
  multi(): Chain<string, null>;
}

export interface LiteTallyMethods extends LiteCommands<string, Direct>, StoreMethods<LiteTallySession> {
  /** Every method again, with strings as Uint8Array and maps as arrays of pairs. */
  readonly bytes: LiteCommands<Uint8Array, Direct> & { multi(): LiteChain<Uint8Array> };
  /** Starts a transaction. The chain queues privately until its `exec()`. */
  multi(): LiteChain<string>;
}

/** The same data as its `Tally`, with a selected database, watched keys and a transaction of its own. */
export interface LiteTallySession extends LiteCommands<string, Direct>, SessionCommands {
  /** Every method again, with strings as Uint8Array and maps as arrays of pairs. */
  readonly bytes: LiteCommands<Uint8Array, Direct> &
    SessionCommands<Uint8Array> & { multi(): LiteChain<Uint8Array, null> };
  /** Starts a transaction, whose `exec()` gives null if a watched key has changed. */
  multi(): LiteChain<string, null>;
}

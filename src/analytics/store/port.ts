// How Analytics reaches the keys of any store, and how to read the replies.

import type { Command, Commit } from "./commit.js";

export type { Command };

/** A string that is only appended to, as it was when it was opened. */
export interface Log {
  readonly key: string;
  /** 0 if there is no such key. */
  readonly length: number;
  /** Fills `target` with the bytes from `start` on. Tells whether it could, which it cannot once the log is deleted. */
  read(start: number, target: Uint8Array): Promise<boolean>;
}

export interface Port {
  /**
   * Runs commands as one transaction, in the slot of the key `route`. Rejects with the first error. A client may send them
   * twice, so that must do no harm.
   */
  run(route: string, commands: Command[]): Promise<unknown[]>;
  /**
   * Writes to one slot, at most once if it has a key there for `receipts`. It gives undefined if the store was not as expected.
   */
  commit(receipts: string | undefined, commit: Commit): Promise<unknown[] | undefined>;
  /** The bytes of strings in one slot, all as of one moment (MGET). It works on a read-only replica. */
  readBytes(keys: string[]): Promise<(Uint8Array | null)[]>;
  /** Opens a string that has the header of log-header.ts. If not all can be kept at hand, later days' logs are. */
  openLog(key: string, day: number): Promise<Log>;
  /** The `maxmemory-policy` of every primary that will tell it, by CONFIG or else INFO. */
  evictionPolicies(): Promise<string[]>;
}

/** The members and scores of a WITHSCORES reply, which is flat in RESP2 and paired in RESP3. */
export function scoredMembers(reply: unknown): [member: string, score: number][] {
  const flat = (reply as unknown[]).flat();
  return Array.from({ length: flat.length / 2 }, (_, i) => [String(flat[2 * i]), Number(flat[2 * i + 1])]);
}

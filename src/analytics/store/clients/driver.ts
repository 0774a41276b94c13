/** A command's name and arguments, as they are sent. */
export type Words = [name: string, ...args: Word[]];
export type Word = string | Uint8Array;

/** Sends a command to one server. */
export type Send = (words: Words) => Promise<unknown>;

/** What differs between clients. Replies are in the client's own types. */
export interface Driver {
  readonly isCluster: boolean;
  /**
   * Sends MULTI, the commands and EXEC. If EXEC ran, it resolves, with an Error in the place of each command
   * that failed. Otherwise it rejects with the first refusal, or with the connection's error.
   */
  transact(route: string, commands: Words[]): Promise<unknown[]>;
  /** Sends one command outside a transaction. Its reply has bytes in the place of strings. */
  sendAlone(route: string, words: Words): Promise<unknown>;
  /** Has a cluster client find out where the slot of `route` is now. */
  relocate(route: string): Promise<unknown>;
  primaries(): Promise<Send[]>;
}

export const ABORTED_BY_WATCH = "The transaction was aborted by a WATCH on the same connection";

export const hasMethod = (value: unknown, name: string): boolean => typeof Object(value)[name] === "function";

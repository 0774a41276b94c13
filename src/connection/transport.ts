import type { Bulk } from "../bytes.js";

/**
 * The sending side of one client's connection. The names are those of Node's streams, so that a socket needs no
 * wrapper. For the receiving side, the adapter calls the Wire's `receive`, `endInput`, `proceed` and `closed`.
 */
export interface Transport {
  /** False once it has been ended or destroyed. */
  readonly writable: boolean;
  /** The bytes written and not yet sent. If they pile up, the adapter calls `proceed` when they have gone. */
  readonly writableLength: number;
  readonly destroyed: boolean;
  /** Sends bytes. The transport may keep the array, so the caller must not change it. */
  write(bytes: Uint8Array): void;
  /** Ends the output, and calls `done` once all of it is sent. */
  end(done: () => void): void;
  /** Closes at once, and drops what is unsent. */
  destroy(): void;
  /** Holds input back until `resume`. */
  pause(): void;
  resume(): void;
  isPaused(): boolean;
}

/** The two ends of a transport, as CLIENT LIST shows them. */
export interface Endpoints {
  readonly address: string;
  readonly localAddress: string;
}

/** What a connection came in through: a listening port, or a pipe in memory. */
export interface Entrance {
  /** Checks a password. It is undefined if none is needed. */
  readonly isPassword?: (attempt: Bulk) => boolean;
  /** Stops the server, for SHUTDOWN. It is undefined for a pipe in memory. */
  readonly shutDown?: () => void;
}

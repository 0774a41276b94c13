import type { Bulk } from "../bytes.js";
import { MAX_STRING_BYTES } from "../limits.js";

export const MIB = 2 ** 20;
export const MAX_UNAUTHENTICATED_CLIENTS = 1000;
export const MAX_UNAUTHENTICATED_INPUT_BYTES = MIB;
/**
 * The bytes that each buffered argument counts for besides its length, since a small one takes far more memory than its
 * bytes.
 */
export const BYTES_AN_ARGUMENT = 128;
/**
 * The bytes that each interest counts for besides its length. An interest is a subscription, or a key that is watched
 * or waited for.
 */
export const BYTES_AN_INTEREST = 768;
/**
 * The most interests in one command. It needs its own limit, since a command registers them all before any other limit
 * is checked.
 */
export const MAX_INTERESTS = 100_000;

/** Estimates the memory that items take: their lengths, plus `each` bytes for every one. */
export const weightOf = (items: readonly Bulk[], each: number): number =>
  items.reduce<number>((total, item) => total + each + (typeof item === "number" ? 0 : item.length), 0);

export interface OutputLimit {
  readonly hard: number;
  readonly soft: number;
  readonly softSeconds: number;
}

export type OutputLimits = Record<"normal" | "pubsub", OutputLimit>;

/** The limits on clients that CONFIG SET can change. Where Redis lets 0 mean no limit, it does here too. */
export class Limits {
  bulkBytes = MAX_STRING_BYTES;
  inputBytes = 1024 * MIB;
  clients = 10_000;
  idleSeconds = 0;
  output: OutputLimits = {
    normal: { hard: 0, soft: 0, softSeconds: 0 },
    pubsub: { hard: 32 * MIB, soft: 8 * MIB, softSeconds: 60 },
  };

  constructor(public allClientsBytes: number) {}
}

/** A larger batch merges more increments of the same item; a server must not be held up for long. */
export const EMBEDDED_BATCH = 100_000;
export const REMOTE_BATCH = 10_000;
/** Long names end a batch sooner. */
export const MOST_BATCH_BYTES = 2 ** 25;
/** How long a slow stream's events wait for a batch to fill. */
export const MAX_WAIT_MS = 1000;

/** A larger batch merges more increments of the same item; a server must not be held up for long. */
export const EMBEDDED_BATCH = 100_000;
export const REMOTE_BATCH = 10_000;
/** Past this many remembered ids and items, the next batch starts afresh. */
export const MAX_REMEMBERED = 1_500_000;
/** A larger Map misses the processor's cache on each id, and the embedded store finds a batch of them sooner. */
export const MOST_CACHED_USERS = 50_000;
/** How long a slow stream's events wait for a batch to fill. */
export const MAX_WAIT_MS = 1000;

/** The most rows of a ranking. */
export const MAX_LIMIT = 1_000_000;
/** The most rows of a series, and periods of a cohort table. */
export const MAX_ROWS = 100_000;
/** A scan gathers so many bytes of users' trails at most. If there are more, it reads the events again for the other users. */
export const MOST_TRAIL_BYTES = 2 ** 27;

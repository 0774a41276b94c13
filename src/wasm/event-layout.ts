// The numbers that the host and assembly/analytics/events share. AssemblyScript compiles this file too.

// A block's flags, and its columns. These are part of the stored format.
export const CONTINUES_RUN = 1;
export const HAS_VALUES = 2;
export const FLAG_BITS = 2;
export const DECLARATIONS = 0;
export const FIRST_DIMENSION = 3;

/** A price is added as a whole number of ten-thousandths. */
export const UNITS = 10000.0;
/** Any 100,000 values below this add up to a safe integer of units. */
export const LARGEST_EXACT = 9000000.0;

// How rows are grouped, if at all.
export const BY_COLUMN = 1;
export const BY_TIME = 2;

// The measures.
export const ADDS_TOTALS = 1;
export const ADDS_VALUES = 2;
export const MARKS_USERS = 4;
export const GATHERS_TRAILS = 8;
export const LISTS_ROWS = 16;

/** The words of a listed row, before its codes. */
export const ROW_WORDS = 5;
export const PARTITIONS = 64;
/** A question has a bit of each mask for each of its tests. */
export const MASK_BITS = 16;
/** A time since its day's origin fits in so many bits. */
export const DAY_BITS = 28;
export const VISIT_FIGURES = 4;

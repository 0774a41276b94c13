// The numbers that the scanner and its host share. assembly/scan imports this file too, so it holds only constants.

/** The most rows that are cut in one call. Their text is still in the processor's cache when their names are looked up. */
export const ROUND = 1024;
/** The most bytes in a row. */
export const LONGEST_ROW = 1 << 20;
/** Searches read whole vectors, so this many bytes after a text must be in memory too. */
export const PADDING = 64;

// What is wrong with a row. Under WRONG_WIDTH, the bits from FAULT_BITS up hold the number of its fields.
export const BAD_QUOTE = 1;
export const WRONG_WIDTH = 2;
export const NO_MATCH = 3;
/** The row was cut, but it starts like a spreadsheet's row of totals. */
export const MAYBE_TOTALS = 4;
export const FAULT_BITS = 3;

// The switches of delimited text.
export const SKIPS_SPACES = 1;
/** Each row is one line, and has every field. */
export const IS_STRICT = 2;

// How a time or an amount was read. Under the first two, the row's span is its date, and its number is the time of day.
export const WALL_CLOCK = 0;
export const UTC_CLOCK = 1;
/** The span is the whole field, which the host must read. */
export const UNUSUAL = 2;
/** The number is the time or the amount itself. */
export const AS_READ = 3;
/** The size of a `Meaning` in assembly/scan/meanings.ts. */
export const MEANING_BYTES = 48;

// The variables of a log format whose values may hold the text that follows them.
export const ANY_SHAPE = 0;
export const LOCAL_TIME_SHAPE = 1;
export const ISO_TIME_SHAPE = 2;
export const REQUEST_SHAPE = 3;
export const ADDRESS_SHAPE = 4;

// The fields of a Common or Combined log line.
export const HOSTS = 0;
export const LOGIN = 1;
export const TIME = 2;
export const METHOD = 3;
export const PATH = 4;
export const STATUS = 5;
export const REFERRER = 6;
export const AGENT = 7;
export const ENDING = 8;

// What the host and the core must agree on. assembly/ imports this file too, so it holds plain integers only.

/** How a cell holds its value. */
export const INTEGER_STRING = 1;
export const RAW_STRING = 2;
export const CHUNKED_STRING = 3;
export const SKETCH_STRING = 4;
export const INTEGER_SET = 5;
export const TABLE_SET = 6;
export const SORTED_SET = 7;
export const HASH = 8;
export const LIST = 9;
/** In the key's own block. */
export const SHORT_STRING = 10;
export const STREAM = 11;
export const NO_VALUE = 0;
/** A type keeps its encodings as the bits of one integer. */
export const ENCODING_COUNT = 31;

/** Byte offsets in a Cell. */
export const CELL_VALUE = 0;
export const CELL_TOUCHED_AT = 8;
export const CELL_DEADLINE_SLOT = 16;
export const CELL_ENCODING = 20;
export const CELL_FREQUENCY = 21;
export const CELL_NAME = 23;

/** Byte offsets in a DeadlineQueue. */
export const QUEUE_EARLIEST = 0;
export const QUEUE_COUNT = 8;

/** Byte offsets in a Knot, which is a record of a stream. */
export const KNOT_SECTION = 8;
export const KNOT_LINK = 12;
export const KNOT_NAME = 20;
/** A knot with an empty name and eleven fields. */
export const STREAM_ROOT_BYTES = 109;

/** A name's first byte is its length, or this mark with a 32-bit length after it. */
export const LONG_NAME = 255;
/** A sorted set keeps the score this many bytes before the member's name. */
export const SCORE_BYTES = 8;
/** A hash keeps the value's length this many bytes before the field's name. */
export const FIELD_HEADER_BYTES = 4;
/** The "length" of a hash value that is held as a double. */
export const NUMBER_FIELD = -1;

export const CHUNK_BYTES = 8192;
export const REGISTER_COUNT = 16384;
export const DATABASE_COUNT = 16;

/** The size of each of the two buffers that carry arguments in. */
export const STAGE_BYTES = 16384;
/** The most elements that one call asks for. The output buffer holds four times as many. */
export const BATCH = 1024;
/** The longest string that the core joins to a run. */
export const SHORT_TEXT = 64;
/** The most strings that pass at once. That many short ones fill a stage. */
export const LONGEST_RUN = 256;

export const AND = 0;
export const OR = 1;
export const XOR = 2;
/** In the first and in none of the others. */
export const DIFF = 3;
/** In one of the others and not in the first. */
export const DIFF1 = 4;
/** In the first and in one of the others. */
export const ANDOR = 5;
/** In exactly one. */
export const ONE = 6;

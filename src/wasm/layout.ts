// What the host and the core must agree on. assembly/ imports this file too, so it holds plain integers only.

/** The encodings, which say how a cell holds its value. */
export const INTEGER_STRING = 1;
export const RAW_STRING = 2;
export const CHUNKED_STRING = 3;
export const SKETCH_STRING = 4;
export const INTEGER_SET = 5;
export const TABLE_SET = 6;
export const SORTED_SET = 7;
export const HASH = 8;
export const LIST = 9;
/** A string that lies in the key's own block. */
export const SHORT_STRING = 10;
export const STREAM = 11;
export const BLOOM = 12;
export const CUCKOO = 13;
export const COUNT_MIN = 14;
export const TOP_K = 15;
export const T_DIGEST = 16;
export const NO_VALUE = 0;
/** Encodings are numbered below this, so that a type can keep a set of them as the bits of one integer. */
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

/** Byte offsets in a TreapNode, which is a record of a stream. */
export const TREAP_NODE_SECTION = 8;
export const TREAP_NODE_LINK = 12;
export const TREAP_NODE_NAME = 20;
/** The size of a stream's root: a treap node with an empty name and eleven fields. */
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
/** The most elements that one call of the core is asked for. The output buffer holds four times as many. */
export const BATCH = 1024;
/** The longest string, in bytes, that the core puts in a run for the host. */
export const SHORT_TEXT = 64;
/** The most strings in a run. That many of SHORT_TEXT bytes fill a stage. */
export const LONGEST_RUN = 256;

// The operators that combine bitsets.
export const AND = 0;
export const OR = 1;
export const XOR = 2;
/** Keeps what is in the first operand and in none of the others. */
export const DIFF = 3;
/** Keeps what is in any of the other operands and not in the first. */
export const DIFF1 = 4;
/** Keeps what is in the first operand and in any of the others. */
export const ANDOR = 5;
/** Keeps what is in exactly one operand. */
export const ONE = 6;

/** Byte offsets in a Layer, and in the root of a value that is made of layers. */
export const LAYER_LENGTH = 4;
export const LAYER_NUMBERS = 8;
export const LAYER_HEADER_BYTES = 56;
/** The most bytes of one layer: 512 MiB, as for a string. */
export const LARGEST_LAYER = 536870912;

// The places of a root's numbers, and then of a layer's.
/** How many items have been added. A Bloom filter's layers have their own counts here too. */
export const FILTER_ITEMS = 0;
export const BLOOM_OPTIONS = 1;
export const BLOOM_EXPANSION = 2;
export const CUCKOO_DELETIONS = 1;
export const CUCKOO_BUCKET_SIZE = 2;
export const CUCKOO_ITERATIONS = 3;
export const CUCKOO_EXPANSION = 4;
export const COUNT_MIN_WIDTH = 1;
export const COUNT_MIN_DEPTH = 2;
export const TOP_K_WIDTH = 1;
export const TOP_K_DEPTH = 2;
export const TOP_K_DECAY = 3;
export const TOP_K_CHANCES = 4;

export const BLOOM_CAPACITY = 1;
export const BLOOM_ERROR = 2;
export const BLOOM_PROBES = 3;
export const BLOOM_BITS_AN_ENTRY = 4;
export const CUCKOO_BUCKETS = 1;

/** The option of a Bloom filter that never gains a layer. */
export const NON_SCALING = 8;
/** Why an item was not added to a filter. */
export const FILTER_FULL = -1;
export const CANNOT_GROW = -2;
/** The size of an entry in a Top-K's heap. */
export const LEADER_BYTES = 16;

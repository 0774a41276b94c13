// Values that sit on an edge of some parser, comparison or encoding.

const words = (text) => text.trim().split(/\s+/);

export const ODD_STRINGS = [
  ...["", " ", "a b", "a\0b", "line\r\nbreak", "\uFEFFa", "x".repeat(70), "y".repeat(300)],
  ...words("__proto__ constructor é ～ 😀 B b aa * [a ( - + 007 -0 +1 1.0 1e3"),
  ...[[0x80], [0x81], [0xff, 0xfe], [0xc3], [0xed, 0xa0, 0x80], [0], [0x37]].map((bytes) =>
    Uint8Array.from(bytes),
  ),
];

export const INTEGER_EDGES = words(`
  0 1 -1 127 128 -128 -129 255 256 65535 65536 2147483647 2147483648 -2147483648 -2147483649
  4294967295 4294967296 9007199254740991 9007199254740992 9007199254740993 -9007199254740993
  4611686018427387903 4611686018427387904 -4611686018427387904 9223372036854775806 9223372036854775807
  9223372036854775808 -9223372036854775807 -9223372036854775808 -9223372036854775809
  18446744073709551615 18446744073709551616
`);

export const FLOAT_EDGES = [
  ...words(`
    inf -inf +inf Infinity -INFINITY nan -nan 0.0 -0.0 -0 .5 5. +2.5 1e3 1E-3 1e 1e+ . 0x10 0x1.8p1 0x 1_0 1,5
    1e15 1e17 1e18 1e19 1e21 1e22 1e-5 1e-7 1e-17 5e-18 1e-20 123456789012345678 0.30000000000000004
    1.7976931348623157e308 -1.7976931348623157e308 1e309 2e308 1e-342 1e-343 5e-324 2e-324 2.2250738585072011e-308 1e-400
    1e4932 1.2e4932 1e-4940 1e-5000 3.14159265358979323846264338327950288
  `),
  ...[" 1", "1 ", "1\0", 1e21, 1e-7, 2 ** 53, 2 ** 63, -(2 ** 62), 0.1],
];

export const PATTERNS = [
  ...words(
    String.raw`* ** ? ?? m* *1 *:* m?* *[0-5] [a-m]* [^m]* [m-a]* *[ [] [^] [a-] m\1 \* *\ [\]] *é* M* 1*0`,
  ),
  ...["", Uint8Array.of(0x5b, 0x70, 0x2d, 0x90, 0x5d, 0x2a)],
];

export const KEYWORDS = words(`
  NX XX GT LT CH INCR GET EX PX EXAT PXAT KEEPTTL PERSIST IFEQ IFDNE FNX FIELDS LIMIT COUNT MATCH TYPE NOVALUES REV
  BYSCORE WITHSCORES WITHSCORE WITHVALUES WEIGHTS AGGREGATE MIN LEFT BIT OVERFLOW RANK REPLACE DB STORE DESC IDX LEN
  BYINT BYFLOAT LBOUND ENX SATURATE
`);

const sketchOf = (form, ...rest) =>
  Uint8Array.of(72, 89, 76, 76, form, ...new Array(10).fill(0), 128, ...rest);

/** Whole HyperLogLogs, then some with a bad header. */
export const SKETCHES = [
  sketchOf(1, 0x7f, 0xff),
  sketchOf(1, 0x83, 0xfc, 0x7f, 0xfa),
  sketchOf(0, ...new Array(12288).fill(0x41)),
  "HYLL",
  sketchOf(2, 0x7f, 0xff),
  sketchOf(0, 1, 2, 3),
];

/** These have too few or too many registers. Redis's PFADD notices that only if it walks that far. */
export const DAMAGED_SKETCHES = [sketchOf(1), sketchOf(1, 0x7f, 0xfe), sketchOf(1, 0x7f, 0xff, 0x80)];

// Forms that no current server writes, built by hand. The interop tests check them against real Redis.

const bytes = (...parts) =>
  Buffer.concat(parts.map((part) => Buffer.from(typeof part === "number" ? [part] : part)));
const u32 = (value) => Buffer.from(new Uint32Array([value]).buffer);
const i64 = (value) => Buffer.from(new BigInt64Array([value]).buffer);
const string = (body) => bytes(0x40 | (body.length >> 8), body.length & 255, body);
const short = (text) => bytes(text.length, text);

function ziplist(...bodies) {
  const entries = [];
  for (const body of bodies) {
    const previous = entries.at(-1)?.length ?? 0;
    entries.push(bytes(previous < 254 ? previous : bytes(254, u32(previous)), body));
  }
  const size = 11 + bytes(...entries).length;
  return string(bytes(u32(size), u32(size - 1 - entries.at(-1).length), bodies.length, 0, ...entries, 255));
}

const LONG = "w".repeat(300);
const YEAR_2096 = 4_000_000_000_000n;

/** With zeros for a checksum, which means that there is none. */
export const payloadOf = (value, version = 9) => bytes(value, version, 0, Buffer.alloc(8));

/** Each has a name, a type and value, and the commands that make the same under the key "k". */
export const oldForms = [
  [
    "a ziplist",
    bytes(
      10,
      ziplist(
        ...[short("a"), string(LONG), [0xf1], [0xfd], [0xfe, 0x80], [0xc0, 0, 0x80], [0xf0, 0, 0, 0x80]],
        ...[bytes(0xd0, u32(2 ** 31)), bytes(0xe0, i64(2n ** 62n + 1n))],
      ),
    ),
    [["RPUSH", "k", "a", LONG, 0, 12, -128, -32768, -8388608, -2147483648, "4611686018427387905"]],
  ],
  [
    "a list of ziplists",
    bytes(14, 2, ziplist(short("a"), short("b")), ziplist(short("c"))),
    [["RPUSH", "k", "a", "b", "c"]],
  ],
  [
    "a sorted set in a ziplist",
    bytes(12, ziplist(short("a"), [0xf2], short("b"), short("2.5"), short("c"), short("inf"))),
    [["ZADD", "k", 1, "a", 2.5, "b", "inf", "c"]],
  ],
  [
    "a sorted set with scores as text",
    bytes(3, 3, short("a"), 255, short("b"), short("0.10000000000000001"), short("c"), 254),
    [["ZADD", "k", "-inf", "a", 0.1, "b", "inf", "c"]],
  ],
  ["a hash in a ziplist", bytes(13, ziplist(short("f"), [0xf8])), [["HSET", "k", "f", 7]]],
  [
    "a zipmap",
    bytes(9, string(bytes(2, short("f"), 1, 2, "v??", short("g"), 254, u32(300), 0, LONG, 255))),
    [["HSET", "k", "f", "v", "g", LONG]],
  ],
  [
    "field TTLs of a release candidate",
    bytes(22, 2, 0, short("f"), short("v"), 0x81, i64(YEAR_2096).reverse(), short("g"), short("w")),
    [
      ["HSET", "k", "f", "v", "g", "w"],
      ["HPEXPIREAT", "k", String(YEAR_2096), "FIELDS", 1, "g"],
    ],
  ],
];

import fc from "fast-check";
import { expect, test } from "vitest";
import { commands } from "../../src/families/index.js";
import { ReplyError, Tally } from "../../src/index.js";
import { SKETCHES, withSketches } from "../sketches/sample.js";
import { checkInvariants, numbered } from "../support/checked.js";
import { FLOAT_EDGES, INTEGER_EDGES, KEYWORDS, ODD_STRINGS } from "../support/random/oddities.js";

const KEYS = [
  "string",
  "counter",
  "bitmap",
  "sketch",
  "integers",
  "set",
  "zset",
  "hash",
  "list",
  "missing",
  ...Object.keys(SKETCHES),
];

function filled() {
  const db = new Tally({ maxmemory: 4 * 2 ** 20 });
  db.mset({ string: "text", counter: 5 });
  db.setbits("bitmap", [1, 70_000]);
  db.pfadd("sketch", numbered(20));
  db.sadd("integers", numbered(20));
  db.sadd("set", "a", 1);
  db.zadd("zset", 1, "a", 2, 1);
  db.hsetex("hash", "EX", 1000, "FIELDS", 2, "a", 1, 1, "text");
  db.rpush("list", "a", 1, 2);
  return withSketches(db);
}

const key = fc.constantFrom(...KEYS);
const plain = fc.oneof(
  { weight: 3, arbitrary: key },
  { weight: 5, arbitrary: fc.integer({ min: -2, max: 3 }) },
  { weight: 4, arbitrary: fc.constantFrom(...KEYWORDS) },
  { weight: 3, arbitrary: fc.constantFrom(...INTEGER_EDGES, ...FLOAT_EDGES, ...ODD_STRINGS) },
  fc.double(),
  fc.bigInt(),
  fc.string({ unit: "binary" }),
  fc.uint8Array(),
);
const wild = fc.oneof(
  fc.array(plain, { maxLength: 4 }),
  fc.anything({
    withBigInt: true,
    withMap: true,
    withNullPrototype: true,
    withTypedArray: true,
    withDate: true,
    maxDepth: 1,
  }),
);
const argument = fc.oneof({ weight: 15, arbitrary: plain }, wild);

test.each(commands.map(({ name, arity }) => [name, arity]))(
  "%s gives a reply, a ReplyError or a TypeError",
  (name, arity) => {
    const least = Math.max(0, Math.abs(arity) - 2);
    const rest = fc.array(argument, { minLength: least, maxLength: arity > 0 ? least : least + 4 });
    const call = fc.oneof(
      { weight: 6, arbitrary: fc.tuple(key, rest).map(([first, others]) => [first, ...others]) },
      fc.array(argument),
    );
    fc.assert(
      fc.property(fc.array(call, { minLength: 25, maxLength: 25 }), (calls) => {
        const db = filled();
        const session = db.session();
        for (const args of calls) {
          try {
            expect(session.call(name, ...args)).not.toBeUndefined();
          } catch (thrown) {
            const isRefusal = thrown instanceof TypeError && thrown.message.startsWith(`${name}: `);
            if (!isRefusal && !(thrown instanceof ReplyError)) throw thrown;
          }
        }
        checkInvariants(db);
      }),
      { seed: 7, numRuns: 12 },
    );
  },
);

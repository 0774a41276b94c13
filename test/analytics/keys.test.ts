import fc from "fast-check";
import { expect, test } from "vitest";
import { shardOf } from "../../src/analytics/schema/keys.js";

test("a name's shard, which is stored, is FNV-1a of its UTF-8", () => {
  const fnv = (name) =>
    Buffer.from(name).reduce((hash, byte) => ((hash ^ BigInt(byte)) * 16777619n) % 2n ** 32n, 2166136261n);
  fc.assert(
    fc.property(
      fc.oneof(fc.string(), fc.string({ unit: "binary" })),
      fc.integer({ min: 1, max: 1024 }),
      (name, shards) => {
        expect(shardOf(Buffer.from(name), 0, Buffer.byteLength(name), shards)).toBe(
          Number(fnv(name)) % shards,
        );
      },
    ),
    { seed: 1 },
  );
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { toBytes, toText } from "../../src/bytes.js";
import { ReplyError } from "../../src/reply-error.js";
import { writeReply } from "../../src/resp/replies.js";
import { RespWriter } from "../../src/resp/writer.js";
import * as shape from "../../src/shape.js";

const { arrayOf, bulk, bulks, double, integer, mapOf, pairsOf, Shaped, setOf, status, tuple, verbatim } =
  shape;

describe("the RESP writer", () => {
  // A bar stands for CRLF.
  test.each([
    [integer, 0, ":0|"],
    [integer, 4294967295, ":4294967295|"],
    [integer, -12, ":-12|"],
    [integer, 2 ** 62, ":4611686018427387904|"],
    [integer, -(2n ** 63n), ":-9223372036854775808|"],
    [status, "a\r\nb", "+a  b|"],
    [bulk, "é", "$2|é|"],
    [bulk, 42, "$2|42|"],
    [bulk, null, "$-1|", "_|"],
    [bulks, null, "*-1|", "_|"],
    [bulks, ["", null], "*2|$0||$-1|", "*2|$0||_|"],
    [double, 1.5, "$3|1.5|", ",1.5|"],
    [double, -Infinity, "$4|-inf|", ",-inf|"],
    [verbatim, "hi", "$2|hi|", "=6|txt:hi|"],
    [setOf(bulk), ["a"], "*1|$1|a|", "~1|$1|a|"],
    [mapOf(bulk, integer), ["a", 1], "*2|$1|a|:1|", "%1|$1|a|:1|"],
    [pairsOf(bulk, double), ["a", 1], "*2|$1|a|$1|1|", "*1|*2|$1|a|,1|"],
    [tuple(integer, bulks), [1, []], "*2|:1|*0|"],
    [arrayOf(bulk), [new Shaped(integer, 1), new ReplyError("ERR é\r\n+OK")], "*2|:1|-ERR é  +OK|"],
  ])("writes reply %#", (replyShape, result, resp2, resp3 = resp2) => {
    const written = [2, 3].map((protocol) => {
      const writer = new RespWriter(protocol);
      writeReply(writer, replyShape, result);
      return toText(writer.take()).replaceAll("\r\n", "|");
    });
    expect(written).toEqual([resp2, resp3]);
  });

  test("writes any commands, and never overwrites what was taken", () => {
    const part = fc.oneof(fc.string({ unit: "binary" }), fc.integer(), fc.uint8Array({ size: "large" }));
    const property = fc.property(fc.array(fc.array(part)), (commands) => {
      const writer = new RespWriter();
      const taken = commands.map((parts) => {
        writer.command(parts);
        return writer.take();
      });
      const expected = commands.flatMap((parts) => [
        `*${parts.length}\r\n`,
        ...parts.map(toBytes).flatMap((bytes) => [`$${bytes.length}\r\n`, bytes, "\r\n"]),
      ]);
      expect(Buffer.concat(taken).equals(Buffer.concat(expected.map(toBytes)))).toBe(true);
    });
    fc.assert(property, { seed: 3, numRuns: 200 });
  });
});

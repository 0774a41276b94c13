import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { toBinaryString } from "../../src/bytes.js";
import { ProtocolError } from "../../src/resp/protocol-error.js";
import { RequestParser } from "../../src/resp/request-parser.js";

const latin1 = (text) => Buffer.from(text, "latin1");
const encode = (parts) =>
  `*${parts.length}\r\n${parts.map((part) => `$${part.length}\r\n${part}\r\n`).join("")}`;

/** Arguments are read only at the end, so that one overwritten by a later chunk would show. */
function parse(text, sizes = [text.length], options = {}) {
  const parser = Object.assign(new RequestParser(), options);
  const commands = [];
  const offsets = [];
  let problem = "";
  try {
    for (let at = 0, turn = 0; at < text.length; turn++) {
      const size = sizes[turn % sizes.length];
      parser.push(latin1(text.slice(at, at + size)));
      at += size;
      for (let parts = parser.next(); parts; parts = parser.next()) {
        commands.push(parts);
        offsets.push(parser.offset);
      }
    }
  } catch (thrown) {
    if (!(thrown instanceof ProtocolError)) throw thrown;
    problem = thrown.message;
  }
  return { commands: commands.map((parts) => parts.map(toBinaryString)), offsets, problem };
}

const cuts = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 });
const argument = fc.oneof(fc.string(), fc.uint8Array({ maxLength: 150, size: "max" }).map(toBinaryString));
const commandLists = fc.array(fc.array(argument, { minLength: 1, maxLength: 20, size: "max" }));

describe("the request parser", () => {
  test("gives the commands and where each ends, however the stream is cut", () => {
    const property = fc.property(commandLists, cuts, (commands, sizes) => {
      let end = 0;
      const offsets = commands.map((parts) => {
        end += encode(parts).length;
        return end;
      });
      expect(parse(commands.map(encode).join(""), sizes)).toEqual({ commands, offsets, problem: "" });
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test("reads noise the same way whole or cut, and throws only protocol errors", () => {
    const pieces = [
      ..."*$\r\n \"'\\-012x\xff\0",
      "\r\n",
      "*1\r\n",
      "*2\r\n",
      "$1\r\na\r\n",
      "$0\r\n",
      "9999999999",
    ];
    const noise = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: "max" });
    const property = fc.property(noise, cuts, (parts, sizes) => {
      const text = parts.join("");
      expect(parse(text, sizes)).toEqual(parse(text));
      expect(parse(text, [1])).toEqual(parse(text));
    });
    fc.assert(property, { seed: 2, numRuns: 3000 });
  });

  test.each([
    ["  SET \t a  b\n", ["SET", "a", "b"]],
    ['ECHO a"b c"\r\n', ["ECHO", "ab c"]],
    ['ECHO "\\x41\\n\\q\\xZ\\xff" ""\r\n', ["ECHO", "A\nqxZ\xff", ""]],
    ["ECHO 'a\\'\\n'\r\n", ["ECHO", "a'\\n"]],
    ["\r\n*0\r\n*-1\r\n\vECHO a\vb\r\n", ["ECHO", "a\vb"]],
  ])("splits the line %j", (text, words) => {
    expect(parse(text).commands).toEqual([words]);
  });

  test.each([
    ["invalid multibulk length", ["*a\r\n", "*+1\r\n", "*01\r\n", "*-0\r\n", "*\r\n", "*2147483648\r\n"]],
    ["invalid bulk length", ["*1\r\n$-1\r\n", "*1\r\n$536870913\r\n", "*1\r\n$1x\r\n"]],
    ["expected '$', got ':'", ["*1\r\n:1\r\n"]],
    ["unbalanced quotes in request", ['ECHO "a\r\n', 'ECHO "a"b\r\n', "ECHO 'a\\'\r\n"]],
    ["too big inline request", ["x".repeat(70_000), `${"x".repeat(70_000)}\n`]],
    ["too big mbulk count string", [`*${"1".repeat(70_000)}`]],
    ["too big bulk count string", [`*1\r\n$${"1".repeat(70_000)}`]],
  ])("refuses with %s", (problem, texts) => {
    for (const text of texts) expect(parse(text).problem).toBe(`Protocol error: ${problem}`);
  });

  test("takes only small commands before AUTH", () => {
    const problemOf = (text) => parse(text, undefined, { isAuthenticated: false }).problem;
    expect(problemOf("*10\r\n$16384\r\n")).toBe("");
    expect(problemOf("*11\r\n")).toBe("Protocol error: unauthenticated multibulk length");
    expect(problemOf("*1\r\n$16385\r\n")).toBe("Protocol error: unauthenticated bulk length");
  });

  test("checks line ends only when asked", () => {
    const text = "*1\r\n$4\r\nPINGxx";
    expect(parse(text).commands).toEqual([["PING"]]);
    expect(parse(text, undefined, { checksLineEnds: true }).problem).toBe("Protocol error: expected CRLF");
  });

  test("allocates nothing for a length that is only claimed", () => {
    const before = process.memoryUsage().arrayBuffers;
    const parser = new RequestParser();
    for (const text of ["*60000000\r\n$500000000\r\n", "ab", "cd"]) {
      parser.push(latin1(text));
      expect(parser.next()).toBeUndefined();
    }
    expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(2 ** 20);
    expect([parser.offset, parser.pendingBytes]).toEqual([0, 27]);
  });

  test("gives up the bytes after a command", () => {
    const parser = new RequestParser();
    parser.push(latin1("PING\r\nrest"));
    expect([parser.next(), parser.wasInline]).toEqual([["PING"], true]);
    expect([toBinaryString(parser.takeRest()), parser.pendingBytes]).toEqual(["rest", 0]);
  });
});

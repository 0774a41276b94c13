// The playground's console against what real redis-cli prints for real Redis.
import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { redisCli } from "../../examples/playground/redis-cli.js";
import { Tally } from "../../src/index.js";
import { program, startServer } from "../support/real-server.js";

const EVERY_BYTE = Array.from({ length: 256 }, (_, byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join(
  "",
);
const numbers = (count) => Array.from({ length: count }, (_, at) => at).join(" ");

const LINES = String.raw`
PING
SET greeting "hello there"
get greeting
GET missing
TYPE greeting
SET status OK
GET status
SET bytes "\xff\x00\xfe"
GET bytes
SET every "${EVERY_BYTE}"
GET every
SET text 'zoë\'s "hat"'
GET text
SET empty ""
GET empty
INCRBY count 549
INCRBY large 9223372036854775807
INCRBYFLOAT float 0.1
TTL missing
ZADD scores inf top -inf bottom 1.5 middle 1e21 far
ZSCORE scores top
ZRANGE scores 0 -1 WITHSCORES
ZMSCORE scores middle missing
ZMPOP 1 scores MIN COUNT 2
HSET hash zebra 1 10 2 2 3 __proto__ 4
HGETALL hash
HGETALL missing
HSCAN hash 0
RPUSH list ${numbers(105)}
LRANGE list 0 -1
LRANGE list 0 8
LPOP missing 2
SETBIT bits 9 1
BITFIELD bits GET u8 8 OVERFLOW FAIL INCRBY u2 0 9
SADD greeting x
GET
NOSUCH a b
GET "open
MULTI
LRANGE list 0 10
INCR greeting
KEYS nothing
SET a 1
EXEC
SELECT 1
DBSIZE
`
  .trim()
  .split("\n");

test("the console prints what redis-cli prints", async () => {
  const server = await startServer();
  onTestFinished(server.stop);
  const args = ["-h", "127.0.0.1", "-p", String(server.port), "--no-raw"];
  const real = execFileSync(program("redis-cli"), args, { input: `${LINES.join("\n")}\n`, encoding: "utf8" });
  const run = redisCli(new Tally());
  expect(LINES.map((line) => `${run(line).text}\n`).join("")).toBe(real);
  expect(real).toContain("(integer) 549\n");
});

test("INFO is printed as text, and a huge reply is cut short and says so", () => {
  const run = redisCli(new Tally());
  expect(run("INFO keyspace").text).toMatch(/^# Keyspace\r\n/);
  run("SETBIT large 80000000 1");
  run(`RPUSH list ${numbers(60_000)}`);
  for (const line of ["GET large", "LRANGE list 0 -1"]) {
    const { text } = run(line);
    expect(text.length).toBeLessThan(2 ** 21);
    expect(text).toMatch(/\n\(cut short: the reply has \d+ bytes/);
  }
});

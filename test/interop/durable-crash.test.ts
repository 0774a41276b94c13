import { once } from "node:events";
import { watch } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import {
  catchWarnings,
  inFolder,
  namesIn,
  newDir,
  startScript,
  startTallykv,
  using,
} from "../durable/support.js";
import { connectRaw } from "../support/resp-client.js";

const WRITERS = [0, 1, 2, 3];
const PIPELINE = 8;
const BALLAST_KEYS = 5000;

/** Data enough that a compaction lasts long enough to be hit. */
async function dirWithBallast() {
  const dir = newDir();
  await using(dir, (db) => {
    for (let key = 0; key < BALLAST_KEYS; key++) db.set(`ballast:${key}`, "x".repeat(100));
  });
  return dir;
}

/** Resolves at one of the changes that a compaction makes to the folder. */
async function compactionStep(dir, round) {
  const sign = [/^temp-.*base/, /^appendonly.*base/, /^temp-.*manifest/][round % 3];
  const watcher = watch(inFolder(dir));
  await new Promise((resolve) => watcher.on("change", (_, name) => sign.test(name) && resolve()));
  watcher.close();
}

const transaction = (writer) => [
  ["MULTI"],
  ["INCR", `count:${writer}`],
  ["INCRBY", `twice:${writer}`, 2],
  ["EXEC"],
];

/** Ends by throwing, when the server dies. */
async function writeUntilKilled(client, writer, acknowledged) {
  for (;;) {
    const replies = await client.run(Array.from({ length: PIPELINE }, () => transaction(writer)).flat());
    acknowledged[writer] = Number(replies.at(-1)[1].slice(1));
  }
}

test("100 kills of a server under load lose no acknowledged write and split no transaction", async () => {
  const dir = await dirWithBallast();
  const acknowledged = WRITERS.map(() => 0);
  let killsInCompaction = 0;

  for (let round = 0; round <= 100; round++) {
    // A server hands its log to the system before it replies, so under any policy only a power cut loses writes.
    const policy = round % 5 === 4 ? "everysec" : "always";
    const { child, ended, port } = await startTallykv("--dir", dir, "--appendfsync", policy);
    const [admin, ...clients] = await Promise.all([0, ...WRITERS].map(() => connectRaw(port)));
    expect(await admin.call("EXISTS", "ballast:0", `ballast:${BALLAST_KEYS - 1}`)).toBe(":2");
    for (const writer of WRITERS) {
      const replies = await admin.run(["count", "twice"].map((name) => ["INCRBY", `${name}:${writer}`, 0]));
      const [count, twice] = replies.map((reply) => Number(reply.slice(1)));
      expect(count).toBeGreaterThanOrEqual(acknowledged[writer]);
      expect(count).toBeLessThanOrEqual(acknowledged[writer] + PIPELINE);
      expect(twice).toBe(2 * count);
      acknowledged[writer] = count;
    }
    if (round === 100) break;

    const load = Promise.allSettled(
      clients.map((client, writer) => writeUntilKilled(client, writer, acknowledged)),
    );
    await sleep(20 + ((round * 37) % 100));
    if (round % 2) {
      const step = compactionStep(dir, round);
      admin.call("BGREWRITEAOF").catch(() => {});
      await step;
    }
    child.kill("SIGKILL");
    expect((await ended).signal).toBe("SIGKILL");
    for (const { reason } of await load) expect(reason.message).toMatch(/hung up|ECONNRESET|EPIPE/);
    admin.close();
    if (namesIn(dir).length > 3) killsInCompaction++;
  }
  expect(Math.min(...acknowledged)).toBeGreaterThan(100);
  expect(killsInCompaction).toBeGreaterThan(5);
});

test("20 kills of a program that never yields lose no write that had returned", async () => {
  catchWarnings();
  const dir = await dirWithBallast();
  const script = `const { writeSync } = await import("node:fs");
    const db = await open(dir, { appendfsync: "always" });
    db.config("SET", "auto-aof-rewrite-min-size", 1, "auto-aof-rewrite-percentage", 1);
    for (;;) writeSync(1, db.multi().incr("count").incrby("twice", 2).exec()[0] + "\\n");`;
  for (let round = 0; round < 20; round++) {
    const { child, ended } = startScript(dir, script);
    await once(child.stdout, "data");
    await (round % 2 ? compactionStep(dir, round) : sleep(5 * round));
    child.kill("SIGKILL");
    const returned = Number((await ended).stdout.trim().split("\n").at(-1));
    const [count, twice, keys] = await using(dir, (db) =>
      [...db.mget("count", "twice"), db.dbsize()].map(Number),
    );
    expect([returned, returned + 1]).toContain(count);
    expect([twice, keys]).toEqual([2 * count, BALLAST_KEYS + 2]);
  }
});

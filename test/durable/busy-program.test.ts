import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { crashImage, newDir, openForTest, startScript, using } from "./support.js";

const block = (milliseconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);

test("writes reach the log while the program blocks, so Ctrl-C loses none", async () => {
  const dir = newDir();
  const script = `const db = await open(dir); for (let n = 0; n < 100; n++) db.incr("n"); console.log("blocking"); for (;;);`;
  const { child, ended } = startScript(dir, script);
  await once(child.stdout, "data");
  // This leaves room for a busy machine.
  await sleep(300);
  child.kill("SIGINT");
  expect((await ended).signal).toBe("SIGINT");
  expect(await using(dir, (db) => db.get("n"))).toBe("100");
});

test("the program and the watchdog take turns at one log, and each write is in it once", async () => {
  const dir = newDir();
  const db = await openForTest(dir);
  for (let round = 0; round < 40; round++) {
    const session = db.session();
    session.select(round % 2);
    session
      .multi()
      .rpush("list", "x".repeat(round * 37))
      .incr("n")
      .exec();
    block((round * 7) % 45);
    if (round % 5 === 0) await sleep(0);
  }
  block(300);
  const read = (db) => [db.llen("list"), db.get("n")];
  expect(await using(crashImage(dir), read)).toEqual([20, "20"]);
  db.close();
  expect(await using(dir, read)).toEqual([20, "20"]);
});

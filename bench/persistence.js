// Saving, loading and logging, beside real Redis on the same disk.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Tally } from "../dist/index.js";
import { open } from "../dist/node/index.js";
import { program } from "../test/support/real-server.js";
import { connectRaw } from "../test/support/resp-client.js";
import { idsAt, randomIntegers } from "./data.js";
import { alternate, compared, timeOnce } from "./timing.js";

const WRITES_A_KEY = 3;
const PIPELINE = 64;

const milliseconds = async (work) => (await timeOnce(work)).milliseconds;

async function inDirectory(use) {
  const dir = mkdtempSync(join(tmpdir(), "tallykv-bench-"));
  const db = await open(dir, { appendfsync: "everysec" });
  try {
    return await use(db, dir);
  } finally {
    db.close();
    rmSync(dir, { recursive: true });
  }
}

/** The keys and values are those of Redis's DEBUG POPULATE. */
const ourSnapshots = (keys) =>
  inDirectory(async (db, dir) => {
    for (let key = 0; key < keys; key++) db.set(`key:${key}`, `value:${key}`);
    // This leaves the log synced, so that neither timing pays for it.
    db.bgrewriteaof();
    return {
      save: await milliseconds(() => db.save()),
      load: await milliseconds(() => Tally.fromSnapshot(readFileSync(join(dir, "dump.rdb"))).close()),
      pause: await milliseconds(() => db.bgrewriteaof()),
    };
  });

/** The time includes any compaction that the writes set off, and the last sync. */
const ourWriteRate = (keys) =>
  inDirectory(async (db) => {
    const writes = WRITES_A_KEY * keys;
    const spread = Math.ceil(keys / 10);
    const names = idsAt(randomIntegers(writes, spread, 1));
    const elapsed = await milliseconds(() => {
      for (let write = 0; write < writes; write++) db.set(names[write], "xxx");
      db.close();
    });
    return (1000 * writes) / elapsed;
  });

async function theirWriteRate({ port }, keys) {
  const client = await connectRaw(port);
  await client.call("CONFIG", "SET", "appendfsync", "everysec", "appendonly", "yes");
  while (/aof_rewrite_(in_progress|scheduled):1/.test(await client.call("INFO", "persistence")))
    await sleep(20);
  const load = ["-P", PIPELINE, "-n", WRITES_A_KEY * keys, "-r", Math.ceil(keys / 10), "-t", "set", "--csv"];
  const args = ["-h", "127.0.0.1", "-p", port, ...load].map(String);
  const { stdout } = await promisify(execFile)(program("redis-benchmark"), args);
  await client.run([["CONFIG", "SET", "appendonly", "no"], ["FLUSHALL"]]);
  client.close();
  return Number(stdout.trim().split("\n").at(-1).split('","')[1]);
}

async function measureRedis({ port }, keys) {
  const client = await connectRaw(port);
  async function call(...command) {
    const reply = await client.call(...command);
    if (reply[0] === "-") throw new Error(`${command.join(" ")}: ${reply}`);
    return reply;
  }
  try {
    await call("FLUSHALL");
    await call("DEBUG", "POPULATE", keys);
    const save = await milliseconds(() => call("SAVE"));
    await call("FLUSHALL");
    const load = await milliseconds(() => call("DEBUG", "RELOAD", "NOSAVE"));
    if ((await call("DBSIZE")) !== `:${keys}`) throw new Error("Redis did not load what it saved");
    // Redis compacts in a child process, so it pauses only to fork.
    await call("BGREWRITEAOF");
    while (/aof_rewrite_in_progress:1/.test(await call("INFO", "persistence"))) await sleep(20);
    const pause = /latest_fork_usec:(\d+)/.exec(await call("INFO", "stats"))[1] / 1000;
    return { save, load, pause };
  } finally {
    await client.run([["CONFIG", "SET", "appendonly", "no"], ["FLUSHALL"]]);
    client.close();
  }
}

export async function run({ redis, keys = 1_000_000 }) {
  const ours = await ourSnapshots(keys);
  const theirs = redis && (await measureRedis(redis, keys));
  const rates = await alternate(
    [() => ourWriteRate(keys), ...(redis ? [() => theirWriteRate(redis, keys)] : [])],
    5,
  );
  const row = (name, work, unit) => ({
    work,
    ours: ours[name],
    theirs: theirs?.[name],
    unit,
  });
  const size = `${keys.toLocaleString("en")} keys`;
  return [
    row("save", `Save ${size}`, "ms"),
    row("load", `Load ${size}`, "ms"),
    { work: "Logged SET under everysec", unit: "writes/s", ...compared("writes/s", ...rates) },
    row("pause", `Pause to compact ${size}`, "ms"),
  ];
}

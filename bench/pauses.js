// The longest that a client waits while the server does long work, beside a blocking SAVE of the same data.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { program } from "../test/support/real-server.js";
import { idOf, numbered } from "./data.js";
import { connect, infoField } from "./redis.js";
import { startOurs } from "./server.js";
import { alternate, compared, timeOnce } from "./timing.js";

const BATCH = 10_000;

async function fill(client, count, command) {
  for (let start = 0; start < count; start += BATCH)
    await command(
      client,
      numbered(BATCH, (at) => idOf(start + at)),
    );
}

/** One client keeps adding to the large set. */
async function longestWait(client, work) {
  let isDone = false;
  const working = work().finally(() => {
    isDone = true;
  });
  let longest = 0;
  while (!isDone)
    longest = Math.max(
      longest,
      (await timeOnce(() => client.sadd("set", String(Math.random())))).milliseconds,
    );
  await working;
  return longest;
}

export async function run({ redis }) {
  const folder = mkdtempSync(join(tmpdir(), "tallykv-bench-"));
  const server = await startOurs("--dir", folder);
  const [admin, writer] = [connect(server), connect(server)];
  try {
    await admin.config("SET", "auto-aof-rewrite-percentage", 0);
    await fill(admin, 1e6, (client, ids) => client.mset(ids.flatMap((id) => [id, id])));
    await fill(admin, 2e6, (client, ids) => client.sadd("set", ids));
    const resync = () =>
      promisify(execFile)(program("redis-cli"), [
        "-h",
        "127.0.0.1",
        "-p",
        server.port,
        "--rdb",
        join(folder, "copy.rdb"),
      ]);
    const works = {
      SAVE: () => admin.save(),
      BGSAVE: () => admin.bgsave(),
      BGREWRITEAOF: () => admin.bgrewriteaof(),
      ...(redis && { "a full resync": resync }),
    };
    const [blocking, ...others] = await alternate(
      Object.values(works).map((work) => () => longestWait(writer, work)),
    );
    const row = (name, waits) => ({
      work: `longest wait during ${name}`,
      unit: "ms",
      against: "SAVE",
      ...compared("ms", waits, blocking),
    });
    const rows = others.map((waits, at) => row(Object.keys(works)[at + 1], waits));
    const unlinking = await longestWait(writer, async () => {
      const before = await infoField(admin, "used_memory");
      await admin.unlink("set");
      while ((await infoField(admin, "used_memory")) > before - 2e6 * 20) await sleep(20);
    });
    return [...rows, { work: "longest wait during UNLINK of the set", unit: "ms", ours: unlinking }];
  } finally {
    for (const client of [admin, writer]) client.disconnect();
    await server.stop();
    rmSync(folder, { recursive: true });
  }
}

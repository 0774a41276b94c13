// Growth of resident size, each load in a fresh Node process and a fresh Redis.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { startServer } from "../test/support/real-server.js";
import { loads } from "./memory-loads.js";
import { connect, runAll } from "./redis.js";
import { checkSame } from "./timing.js";

const CHILD = fileURLToPath(new URL("memory-child.js", import.meta.url));
/** Making the inputs would otherwise grow the JS heap's young generation by up to 16 MiB, with nothing stored. */
const FLAGS = ["--expose-gc", "--max-semi-space-size=1"];
const MEBIBYTE = 2 ** 20;

const residentBytes = (pid) => 1024 * Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)]));

async function inRedis({ commands }) {
  const server = await startServer();
  const client = connect(server);
  const before = residentBytes(server.pid);
  const waiting = [];
  for (const command of commands())
    if (waiting.push(command) === 100) await runAll(client, waiting.splice(0));
  await runAll(client, waiting);
  const result = { bytes: residentBytes(server.pid) - before, keys: await client.dbsize() };
  client.disconnect();
  await server.stop();
  return result;
}

export async function run({ redis, isWanted }) {
  const rows = [];
  for (const [index, load] of loads.entries()) {
    if (!isWanted(load.name)) continue;
    const ours = JSON.parse(execFileSync(process.execPath, [...FLAGS, CHILD, String(index)]));
    const theirs = redis && (await inRedis(load));
    if (theirs) checkSame(load.name, ours.keys, theirs.keys);
    rows.push({
      work: load.name,
      unit: "MiB",
      ours: ours.bytes / MEBIBYTE,
      theirs: theirs && theirs.bytes / MEBIBYTE,
    });
  }
  return rows;
}

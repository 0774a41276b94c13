// `tallykv serve` beside real Redis, both under redis-benchmark with 16 commands in a pipeline.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { program } from "../test/support/real-server.js";
import { alternate, compared } from "./timing.js";

const MAIN = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const RANDOM = "__rand_int__";

/** GET follows SET, so that it finds its keys. */
const workloads = (members) => [
  { name: "SET", spread: members / 10, command: ["SET", `key:${RANDOM}`, "xxx"] },
  { name: "GET", spread: members / 10, command: ["GET", `key:${RANDOM}`] },
  { name: "INCR", spread: members / 10, command: ["INCR", `counter:${RANDOM}`] },
  { name: "SADD", spread: members / 10, command: ["SADD", "set", `member:${RANDOM}`] },
  {
    name: `ZADD over ${members.toLocaleString("en")} members`,
    spread: members,
    command: ["ZADD", "zset", RANDOM, `member:${RANDOM}`],
  },
];

async function tool(name, port, args) {
  const address = ["-h", "127.0.0.1", "-p", port];
  return (await promisify(execFile)(program(name), [...address, ...args].map(String))).stdout;
}

async function rate(port, { spread, command }, requests) {
  const csv = await tool("redis-benchmark", port, [
    "-P",
    16,
    "-n",
    requests,
    "-r",
    spread,
    "--csv",
    ...command,
  ]);
  return Number(csv.trim().split("\n").at(-1).split('","')[1]);
}

export const startOurs = (...flags) => start(MAIN, "serve", "--port", "0", ...flags);

async function start(...args) {
  const child = spawn(process.execPath, args, {
    stdio: ["ignore", "pipe", "inherit"],
    env: { ...process.env, TALLYKV_PASSWORD: undefined },
  });
  const exited = once(child, "exit");
  const [line] = await Promise.race([once(child.stdout, "data"), exited]);
  const port = String(line).match(/:(\d+)$/m)?.[1];
  if (!port) throw new Error("tallykv serve did not start");
  return { port, stop: () => child.kill() && exited };
}

/** There are no rows without Redis, which brings redis-benchmark. */
export async function run({ redis, isWanted, members = 1_000_000 }) {
  if (!redis) return [];
  const server = await startOurs();
  try {
    await tool("redis-cli", redis.port, ["FLUSHALL"]);
    const rows = [];
    for (const workload of workloads(members)) {
      const work = `${workload.name}, over TCP`;
      if (!isWanted(work)) continue;
      const ports = [server.port, redis.port];
      // Three random draws a member reach 95% of them, and warm the code up.
      for (const port of ports) await rate(port, workload, 3 * workload.spread);
      const rates = await alternate(ports.map((port) => () => rate(port, workload, members)));
      rows.push({ work, unit: "requests/s", ...compared("requests/s", ...rates) });
    }
    await tool("redis-cli", redis.port, ["FLUSHALL"]);
    return rows;
  } finally {
    await server.stop();
  }
}

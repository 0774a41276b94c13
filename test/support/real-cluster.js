// Starts a real cluster of three primaries on loopback.
import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { freePort, program, startServer } from "./real-server.js";

const PRIMARIES = 3;
const POLL_MS = 100;
const MAX_POLLS = 300;

/** Resolves once every node serves its slots. `ports[0]` will do as a client's seed. */
export async function startCluster({ flavor = "redis", args = [] } = {}) {
  const cli = (...words) => promisify(execFile)(program(`${flavor}-cli`, flavor), words);
  const servers = [];
  const stop = () => Promise.all(servers.map((server) => server.stop()));

  async function untilReady({ port }) {
    for (let polls = 0; polls < MAX_POLLS; polls++) {
      const { stdout } = await cli("-h", "127.0.0.1", "-p", String(port), "cluster", "info");
      if (stdout.includes("cluster_state:ok")) return;
      await sleep(POLL_MS);
    }
    throw new Error(`The cluster node on port ${port} did not become ready`);
  }

  try {
    while (servers.length < PRIMARIES) {
      // The default bus port is the client port plus 10,000, which may be taken or past 65,535.
      const clustered = ["--cluster-enabled", "yes", "--cluster-port", String(await freePort())];
      servers.push(await startServer({ flavor, args: [...clustered, ...args] }));
    }
    await cli("--cluster", "create", ...servers.map(({ port }) => `127.0.0.1:${port}`), "--cluster-yes");
    await Promise.all(servers.map(untilReady));
  } catch (error) {
    await stop();
    throw error;
  }
  return { ports: servers.map(({ port }) => port), stop };
}

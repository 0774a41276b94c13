// Sends again what Redis refused for a passing reason. A lost connection is never such a reason, because
// the commands may have run.
import type { Driver } from "./driver.js";

/** Twice the default `cluster-node-timeout`, so that a failover fits in. */
const RETRY_FOR_MS = 30_000;
const FIRST_PAUSE_MS = 5;
const LONGEST_PAUSE_MS = 500;

const SERVER_REFUSALS = /^LOADING /;
const CLUSTER_REFUSALS = /^(?:LOADING|TRYAGAIN|CLUSTERDOWN|ASK|MOVED) /;

/** How Redis words a refusal of EXEC itself, and how ioredis words the last of many. */
const WRAPPING = /^(?:EXECABORT Transaction discarded because of|Too many Cluster .*?ReplyError): /;

/** Redis's own error, so that the message starts with its code. */
function unwrapped(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  if (WRAPPING.test(error.message)) return new Error(error.message.replace(WRAPPING, ""), { cause: error });
  return error.message === "Too many Cluster redirections" ? (error.cause ?? error) : error;
}

/** Rejects with Redis's last refusal once the time is up. */
export async function retried<T>(driver: Driver, route: string, attempt: () => Promise<T>): Promise<T> {
  // A client of one server cannot go where a cluster node points it.
  const passing = driver.isCluster ? CLUSTER_REFUSALS : SERVER_REFUSALS;
  let deadline: number | undefined;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    try {
      return await attempt();
    } catch (caught) {
      const error = unwrapped(caught);
      if (!(error instanceof Error && passing.test(error.message))) throw error;
      deadline ??= performance.now() + RETRY_FOR_MS;
      if (performance.now() >= deadline) throw error;
      // If this fails, the next attempt says what is wrong.
      if (error.message.startsWith("MOVED")) await driver.relocate(route).catch(() => {});
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

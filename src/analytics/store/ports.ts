import { Client } from "../../client/client.js";
import type { Tally } from "../../client/tally.js";
import { clientPort } from "./clients/index.js";
import type { Command } from "./commit.js";
import { commitBy } from "./commit.js";
import { Embedded } from "./embedded/embedded.js";
import type { Port } from "./port.js";
import { LogCache } from "./server/log-cache.js";

/** For a Tally from another copy of this package, whose engine is out of reach. */
function foreignPort(db: Tally): Port {
  const bytesOf = ([name, ...args]: Command): unknown => db.bytes.call(name, ...args.flat());
  function run(commands: Command[]): unknown[] {
    const transaction = db.multi();
    for (const [name, ...args] of commands) transaction.call(name, ...args.flat());
    const replies = transaction.exec();
    for (const reply of replies) if (reply instanceof Error) throw reply;
    return replies;
  }
  const logs = new LogCache(async (command) => bytesOf(command));
  return {
    openLog: (key, day) => logs.open(key, day),
    run: async (_route, commands) => run(commands),
    async commit(_receipts, commit) {
      const [limit] = Object.values(db.config("GET", "maxmemory"));
      if (commit.isRemoval) db.config("SET", "maxmemory", 0);
      try {
        return commitBy((command, asBytes) => (asBytes ? bytesOf(command) : run([command])[0]), commit);
      } finally {
        if (commit.isRemoval) db.config("SET", "maxmemory", limit);
      }
    },
    readBytes: async (keys) => db.bytes.mget(keys),
    evictionPolicies: async () => Object.values(db.config("GET", "maxmemory-policy")),
  };
}

export function portTo(store: unknown): Port {
  if (store instanceof Client) return new Embedded(store);
  const port =
    typeof Object(store).bitopcount === "function" ? foreignPort(store as Tally) : clientPort(store);
  if (port) return port;
  throw new TypeError("store must be a Tally, or an ioredis or node-redis client (single or cluster)");
}

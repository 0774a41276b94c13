import { Client } from "../../client/client.js";
import type { Tally } from "../../client/tally.js";
import { clientPort } from "./clients/index.js";
import { Embedded } from "./embedded/embedded.js";
import type { Port } from "./port.js";
import { LogCache } from "./server/log-cache.js";

/** For a Tally from another copy of this package, whose engine is out of reach. */
function foreignPort(db: Tally): Port {
  const logs = new LogCache(async ([name, ...args]) => db.bytes.call(name, ...args.flat()));
  return {
    openLog: (key, day) => logs.open(key, day),
    async run(_route, commands) {
      const transaction = db.multi();
      for (const [name, ...args] of commands) transaction.call(name, ...args.flat());
      const replies = transaction.exec();
      for (const reply of replies) if (reply instanceof Error) throw reply;
      return replies;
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

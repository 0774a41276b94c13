// Redis clients as stores. They are recognised by their shape, so that neither has to be installed.
import type { Port } from "../port.js";
import { ioredisDriver, isIoredis } from "./ioredis.js";
import { isNodeRedis, nodeRedisDriver } from "./node-redis.js";
import { remotePort } from "./remote-port.js";

/** Gives undefined if the store is neither client, and throws for a kind of client that cannot be used. */
export function clientPort(store: unknown): Port | undefined {
  if (isIoredis(store)) return remotePort(store, ioredisDriver(store));
  if (isNodeRedis(store)) return remotePort(store, nodeRedisDriver(store));
  return undefined;
}

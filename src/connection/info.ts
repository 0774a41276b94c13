import type { InfoFields } from "../kernel/settings.js";
import type { Connection } from "./connection.js";
import type { Hub } from "./hub.js";

function clientFields({ connections, limits, blocking, tracking }: Hub): InfoFields {
  const count = (test: (connection: Connection) => boolean): number => [...connections].filter(test).length;
  return {
    connected_clients: count((each) => each.type !== "replica"),
    maxclients: limits.clients,
    blocked_clients: count((each) => each.isWaiting),
    tracking_clients: tracking.trackers.size,
    pubsub_clients: count((each) => each.type === "pubsub"),
    total_blocking_keys: blocking.keyCount,
    total_blocking_keys_on_nokey: blocking.keyCountWakingOnDelete,
  };
}

function statsFields({ stats, channels: { topics }, tracking }: Hub): InfoFields {
  return {
    total_connections_received: stats.connections,
    instantaneous_ops_per_sec: stats.commandsASecond,
    total_net_input_bytes: stats.inputBytes,
    total_net_output_bytes: stats.outputBytes,
    rejected_connections: stats.rejectedConnections,
    evicted_clients: stats.evictedClients,
    pubsub_channels: topics.channel.size,
    pubsub_patterns: topics.pattern.size,
    pubsubshard_channels: topics.shard.size,
    tracking_total_keys: tracking.table.size,
    tracking_total_prefixes: tracking.prefixes.size,
    total_error_replies: [...stats.errors.values()].reduce((total, count) => total + count, 0),
    client_query_buffer_limit_disconnections: stats.inputLimitClosures,
    client_output_buffer_limit_disconnections: stats.outputLimitClosures,
  };
}

function commandFields({ stats }: Hub): InfoFields {
  const fields: InfoFields = {};
  for (const [{ name }, { calls, microsecondsACall, rejected, failed }] of stats.commands) {
    const times = `usec=${Math.round(calls * microsecondsACall)},usec_per_call=${microsecondsACall.toFixed(2)}`;
    fields[`cmdstat_${name}`] = `calls=${calls},${times},rejected_calls=${rejected},failed_calls=${failed}`;
  }
  return fields;
}

export function registerInfo(hub: Hub): void {
  const { info } = hub.engine;
  info.add("clients", () => clientFields(hub));
  info.add("stats", () => statsFields(hub));
  info.add("commandstats", () => commandFields(hub));
  info.add("errorstats", () =>
    Object.fromEntries([...hub.stats.errors].map(([code, count]) => [`errorstat_${code}`, `count=${count}`])),
  );
  info.add("cluster", () => ({ cluster_enabled: 0 }));
}

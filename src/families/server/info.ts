import { type Command, command, noKeys } from "../../kernel/command.js";
import type { Engine } from "../../kernel/engine.js";
import type { InfoFields } from "../../kernel/settings.js";
import { verbatim } from "../../shape.js";
import { keyword } from "../shared/arguments.js";

/** The Redis whose replies we give. Clients choose their commands by it. */
export const REDIS_VERSION = "8.8.0";
const ONLY_ON_REQUEST = ["commandstats"];

function humanBytes(bytes: number): string {
  const power = Math.floor(Math.log2(bytes || 1) / 10);
  return power === 0 ? `${bytes}B` : `${(bytes / 1024 ** power).toFixed(2)}${"KMGTP"[power - 1]}`;
}

function memoryFields({ usedBytes, maxmemory, eviction, core }: Engine): InfoFields {
  // Linear memory is what the engine holds of the process, and it never shrinks.
  const held = core.bytes.length;
  return {
    used_memory: usedBytes,
    used_memory_human: humanBytes(usedBytes),
    used_memory_rss: held,
    used_memory_rss_human: humanBytes(held),
    maxmemory,
    maxmemory_human: humanBytes(maxmemory),
    maxmemory_policy: eviction.policy,
    mem_fragmentation_ratio: (held / (usedBytes || held)).toFixed(2),
    lazyfree_pending_objects: core.pendingObjects,
  };
}

function keyspaceFields(engine: Engine): InfoFields {
  engine.expiry.sweep(Infinity);
  const fields: InfoFields = {};
  for (const { index, keyspace } of engine.databases) {
    const { size, volatileCount, partlyVolatileCount } = keyspace;
    if (size === 0) continue;
    const averageTtl =
      volatileCount === 0 ? 0 : Math.max(0, Math.round(keyspace.meanDeadline() - engine.clock.now()));
    fields[`db${index}`] =
      `keys=${size},expires=${volatileCount},avg_ttl=${BigInt(averageTtl)},subexpiry=${partlyVolatileCount}`;
  }
  return fields;
}

export function addEngineInfo(engine: Engine): void {
  const { info } = engine;
  info.add("server", () => ({
    redis_version: REDIS_VERSION,
    server_name: "tallykv",
    redis_mode: "standalone",
    arch_bits: 32,
  }));
  info.add("memory", () => memoryFields(engine));
  info.add("persistence", () => ({
    loading: 0,
    async_loading: 0,
    rdb_changes_since_last_save: engine.changes,
    aof_enabled: 0,
  }));
  info.add("stats", () => ({
    total_commands_processed: engine.stats.commands,
    expired_keys: engine.stats.expiredKeys,
    expired_subkeys: engine.stats.expiredFields,
    evicted_keys: engine.stats.evictedKeys,
    keyspace_hits: engine.stats.keyspaceHits,
    keyspace_misses: engine.stats.keyspaceMisses,
  }));
  info.add("keyspace", () => keyspaceFields(engine));
}

const titleOf = (section: string): string =>
  section === "cpu" ? "CPU" : section[0].toUpperCase() + section.slice(1);

export const infoCommand: Command = command("info", -1, 0, noKeys, verbatim, ({ engine: { info } }, args) => {
  const words = new Set(args.length === 0 ? ["DEFAULT"] : args.map(keyword));
  const isWanted = (section: string): boolean =>
    words.has(section.toUpperCase()) ||
    words.has("ALL") ||
    words.has("EVERYTHING") ||
    (words.has("DEFAULT") && !ONLY_ON_REQUEST.includes(section));
  const format = (section: string): string => {
    const lines = Object.entries(info.read(section)).map(([name, value]) => `${name}:${value}\r\n`);
    return `# ${titleOf(section)}\r\n${lines.join("")}`;
  };
  return info.sections.filter(isWanted).map(format).join("\r\n");
});

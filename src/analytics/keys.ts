// The key layout. It is a stored format, described in docs/analytics.md: a change needs a new version.
import { dayName } from "./days.js";

export const LAYOUT_VERSION = 1;

/** Percent-encodes what would end a part of a key, move its slot, or act in a SCAN pattern. */
const escaped = (name: string): string =>
  name.replace(/[%:{}*?[\]\\]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);

export const namespaceKey = (namespace: string, name: string): string => `${escaped(namespace)}:${name}`;

/** The field of a day's counters that counts one event, or with no name, every event. */
export const counterField = (event: string): string => (event === "" ? "all" : `event:${event}`);

/** The keys of one shard. They share a hash tag, and so a cluster slot. */
export class ShardKeys {
  readonly days: string;
  readonly ids: string;
  readonly nextOffset: string;
  readonly online: string;
  readonly ahead: string;
  readonly #prefix: string;

  constructor(namespace: string, shard: number) {
    this.#prefix = namespaceKey(namespace, `{${escaped(namespace)}:${shard}}:`);
    this.days = `${this.#prefix}days`;
    this.ids = `${this.#prefix}ids`;
    this.nextOffset = `${this.#prefix}next-offset`;
    this.online = `${this.#prefix}online`;
    this.ahead = `${this.#prefix}ahead`;
  }

  users(day: number, event: string): string {
    return `${this.#prefix}users:${dayName(day)}${event === "" ? "" : `:${escaped(event)}`}`;
  }

  items(day: number): string {
    return `${this.#prefix}items:${dayName(day)}`;
  }

  counters(day: number): string {
    return `${this.#prefix}counters:${dayName(day)}`;
  }

  scratch(name: string | number): string {
    return `${this.#prefix}scratch:${name}`;
  }
}

const utf8 = new TextEncoder();
const FNV_BASIS = 0x811c9dc5;
const mix = (hash: number, byte: number): number => Math.imul(hash ^ byte, 0x01000193);

/** 32-bit FNV-1a of the name's UTF-8 bytes, modulo the number of shards. */
export function shardOf(name: string, shards: number): number {
  if (shards === 1) return 0;
  let hash = FNV_BASIS;
  for (let i = 0; i < name.length; i++) {
    const code = name.charCodeAt(i);
    if (code > 0x7f) return (utf8.encode(name).reduce(mix, FNV_BASIS) >>> 0) % shards;
    hash = mix(hash, code);
  }
  return (hash >>> 0) % shards;
}

// The key layout. It is a stored format, described in docs/analytics-layout.md: keys may be added, and any other
// change needs a new version.
import { dayName } from "../time/days.js";

export const LAYOUT_VERSION = 1;
export const MAX_SHARDS = 1024;

/** Percent-encodes what would end a part of a key, move its slot, or act in a SCAN pattern. */
export const escaped = (name: string): string =>
  name.replace(/[%:{}*?[\]\\]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);

export const unescaped = (part: string): string => (part.includes("%") ? decodeURIComponent(part) : part);

export const namespaceKey = (namespace: string, name: string): string => `${escaped(namespace)}:${name}`;

/** The field of a day's counters that counts one event, or with no name, every event. */
export const counterField = (event: string): string => (event === "" ? "all" : `event:${event}`);

/** The events that some of these fields count, each once. */
export const eventsNamedBy = (fields: readonly string[]): string[] =>
  [...new Set(fields)]
    .filter((field) => field.startsWith("event:"))
    .map((field) => field.slice("event:".length));

/** The field of a day's counters that counts the events which were recorded with a choice on. */
export const coverageField = (choice: string): string => `with:${choice}`;

/** Items are counted by event name in every namespace, and are covered like a choice: the first release did not. */
export const ITEMS_BY_EVENT = "items";

/** Keys named KIND:BUCKET:PART. The part is a cell for the first four, and a facet for the rest. */
export type Kind =
  "users" | "roll" | "items" | "histogram" | "cells" | "sums" | "rests" | "values" | "vouched";

const MOST_REMEMBERED = 64;

function keyOfEvent(remembered: Map<string, string>, start: string, event: string): string {
  const known = remembered.get(event);
  if (known) return known;
  const key = `${start}:${escaped(event)}`;
  if (remembered.size < MOST_REMEMBERED) remembered.set(event, key);
  return key;
}

/** The keys of one day in one shard. */
export class DayKeys {
  readonly items: string;
  readonly counters: string;
  readonly moves: string;
  readonly ledger: string;
  /** The field of `stamps` that counts the day's writes. */
  readonly writesField: string;
  readonly #events: string;
  readonly #anyUsers: string;
  readonly #usersByEvent = new Map<string, string>();
  readonly #itemsByEvent = new Map<string, string>();

  constructor(
    private readonly prefix: string,
    readonly name: string,
  ) {
    this.items = `${prefix}items:${name}`;
    this.counters = `${prefix}counters:${name}`;
    this.moves = `${prefix}moves:${name}`;
    this.ledger = `${prefix}merged:${name}`;
    this.writesField = `${name}:writes`;
    this.#events = `${prefix}events:${name}`;
    this.#anyUsers = `${prefix}users:${name}`;
  }

  users(event: string): string {
    return event === "" ? this.#anyUsers : keyOfEvent(this.#usersByEvent, this.#anyUsers, event);
  }

  /** A log that has grown to its limit goes on in the next part. */
  events(part: number): string {
    return part === 0 ? this.#events : `${this.#events}:${part}`;
  }

  /** A part of the log while it is written anew. */
  draft(part: number): string {
    return `${this.prefix}draft:${this.name}:${part}`;
  }

  /** Requires: the event has a name. */
  roll(event: string): string {
    return `${this.prefix}roll:${this.name}:${escaped(event)}`;
  }

  /** Requires: the event has a name. */
  sequence(event: string): string {
    return `${this.prefix}sequence:${this.name}:${escaped(event)}`;
  }

  /** Requires: the event has a name. */
  itemsOf(event: string): string {
    return keyOfEvent(this.#itemsByEvent, this.items, event);
  }
}

/** The keys of one shard. They share a hash tag, and so a cluster slot. */
export class ShardKeys {
  readonly days: string;
  readonly ids: string;
  readonly nextOffset: string;
  readonly online: string;
  readonly ahead: string;
  readonly aliases: string;
  readonly knownAs: string;
  readonly leaving: string;
  readonly edition: string;
  readonly revision: string;
  readonly receipts: string;
  readonly stamps: string;
  readonly seen: string;
  readonly claims: string;
  readonly imports: string;
  readonly #prefix: string;
  readonly #recentDays = new Map<number, DayKeys>();

  constructor(
    namespace: string,
    readonly number: number,
  ) {
    this.#prefix = namespaceKey(namespace, `{${escaped(namespace)}:${number}}:`);
    this.days = `${this.#prefix}days`;
    this.ids = `${this.#prefix}ids`;
    this.nextOffset = `${this.#prefix}next-offset`;
    this.online = `${this.#prefix}online`;
    this.ahead = `${this.#prefix}ahead`;
    this.aliases = `${this.#prefix}aliases`;
    this.knownAs = `${this.#prefix}known-as`;
    this.leaving = `${this.#prefix}leaving`;
    this.edition = `${this.#prefix}edition`;
    this.revision = `${this.#prefix}revision`;
    this.receipts = `${this.#prefix}receipts`;
    this.stamps = `${this.#prefix}stamps`;
    this.seen = `${this.#prefix}seen`;
    this.claims = `${this.#prefix}claims`;
    this.imports = `${this.#prefix}imports`;
  }

  /** Writers mostly ask for the same few days, and spelling a key costs as much as a write. */
  of(day: number): DayKeys {
    let keys = this.#recentDays.get(day);
    if (!keys) {
      if (this.#recentDays.size === MOST_REMEMBERED) this.#recentDays.clear();
      keys = new DayKeys(this.#prefix, dayName(day));
      this.#recentDays.set(day, keys);
    }
    return keys;
  }

  key(kind: Kind, bucket: string, part: string): string {
    return `${this.#prefix}${kind}:${bucket}:${part}`;
  }

  isRoll(key: string): boolean {
    return key.startsWith("roll:", this.#prefix.length);
  }

  indexOf(grain: { name: "hour" | "minute" }): string {
    return `${this.#prefix}${grain.name}s`;
  }

  /** A key less the start that all of the shard's have. */
  nameOf(key: string): string {
    return key.slice(this.#prefix.length);
  }

  scratch(name: string | number): string {
    return `${this.#prefix}scratch:${name}`;
  }
}

/** 32-bit FNV-1a of a name's UTF-8 bytes, modulo the number of shards. */
export function shardOf(bytes: Uint8Array, start: number, end: number, shards: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x01000193);
  return (hash >>> 0) % shards;
}

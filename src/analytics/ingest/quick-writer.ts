// A live site's usual event: it has a user, is recent, and finds all its keys there. That needs no columns, no grouping
// and two calls of the core. It must leave the same data as `Layout`, which takes every other event.

import type { Bulk } from "../../bytes.js";
import { findStoredHash, hashType } from "../../families/hashes/type.js";
import { sortedSetType } from "../../families/sorted-sets/type.js";
import { stringType } from "../../families/strings/type.js";
import type { Database } from "../../kernel/database.js";
import type { KeyEvent } from "../../kernel/events.js";
import type { Frame } from "../../kernel/frame.js";
import { KeyList } from "../../kernel/key-list.js";
import { integerOf } from "../../wasm/records.js";
import { packedNames, SingleKeys } from "../../wasm/values/single.js";
import { PRESENCE_HORIZON } from "../time/days.js";
import type { Embedded } from "../store/embedded/embedded.js";
import { counterField, type DayKeys, type ShardKeys } from "../schema/keys.js";
import type { Namespace } from "../schema/namespace.js";
import type { AnalyticsEvent } from "../types.js";
import { badDictionary } from "../store/embedded/embedded-writer.js";
import { Row } from "./events.js";
import { RANKED_FIELD } from "./layout.js";

/** Trimming who is online, and renewing its TTL, are left to `Layout` this often. */
const MOST_QUICK_MS = 60_000;
const MOST_ROUTES = 64;

/** An event counts as any event, and under its own name if it has one. */
const namesFor = (event: string): string[] => (event === "" ? [""] : ["", event]);
const countersOf = (event: string): string[] => [
  ...namesFor(event).map((name) => counterField(name)),
  RANKED_FIELD,
];

/** Where a day's events of one name go. The keys are in the order in which `QuickWriter` takes them. */
interface Route {
  readonly day: DayKeys;
  readonly counters: Uint8Array;
  readonly withoutItem: KeyList;
  readonly withItem: KeyList;
}

function newRoute(shard: ShardKeys, day: DayKeys, event: string): Route {
  const keys = [
    { key: shard.ids, type: hashType },
    { key: shard.nextOffset, type: stringType },
    { key: shard.online, type: sortedSetType },
    { key: day.counters, type: hashType },
    ...namesFor(event).map((name) => ({ key: day.users(name), type: stringType })),
  ];
  const itemKeys = [
    { key: day.items, type: sortedSetType },
    ...(event === "" ? [] : [{ key: day.itemsOf(event), type: hashType }]),
  ];
  const counters = packedNames(countersOf(event));
  return { day, counters, withoutItem: new KeyList(keys), withItem: new KeyList([...keys, ...itemKeys]) };
}

export class QuickWriter extends Row {
  #day = 0;
  readonly #keys = new SingleKeys();
  readonly #routes = new Map<string, Route>();
  #lastInFull = -Infinity;

  constructor(private readonly space: Namespace) {
    super();
  }

  /** Whether the event is worth reading for `write`. */
  suits(event: AnalyticsEvent): boolean {
    const { isOpen, counting, shards, features } = this.space;
    const isPlain = isOpen && counting === "bitmap" && shards.length === 1 && features.recorded.length === 0;
    return isPlain && event?.user !== undefined;
  }

  /** Tells whether it wrote the row. If not, the caller must, in full. */
  write(store: Embedded, now: number): boolean {
    const { space, time } = this;
    this.#day = space.zone.dayOf(time);
    const isUsual = this.user !== "" && time <= now && time >= now - PRESENCE_HORIZON;
    if (!isUsual || this.#day < space.oldestKeptDay(now)) return false;
    if (Math.abs(now - this.#lastInFull) < MOST_QUICK_MS) return store.write(this.#attempt);
    this.#lastInFull = now;
    return false;
  }

  readonly #attempt = (frame: Frame): boolean => {
    const { db } = frame;
    const { core } = db;
    const { user, item } = this;
    const shard = this.space.shards[0];
    const day = shard.of(this.#day);
    const keys = this.#keys;
    const route = this.#routeFor(shard, day);
    if (!this.space.hasSettingsIn(db) || !this.#find(db, route)) return false;
    if (this.space.features.hasAliases && findStoredHash(db, shard.aliases)?.lookUp(user)) return false;
    if (!keys.fit(core, user, item) || !keys.count(core, route.counters)) return false;

    const next = integerOf(core, keys.nextOffset);
    const offset = keys.record(core, user, item, this.time);
    if (offset < 0) throw badDictionary(shard.ids);
    const isNew = integerOf(core, keys.nextOffset) !== next;
    db.emit("hincrby", day.counters);
    if (db.observers.isActive || frame.engine.feed.isActive) this.#announce(frame, shard, day, offset, isNew);
    return true;
  };

  /** Tells whether every key is there. */
  #find(db: Database, route: Route): boolean {
    const hasItem = this.item !== "";
    const cells = (hasItem ? route.withItem : route.withoutItem).read(db);
    if (cells === undefined) return false;
    const keys = this.#keys;
    const hasName = this.event !== "";
    let at = 0;
    keys.ids = cells[at++];
    keys.nextOffset = cells[at++];
    keys.online = cells[at++];
    keys.counters = cells[at++];
    keys.anyUsers = cells[at++];
    keys.eventUsers = hasName ? cells[at++] : 0;
    keys.items = hasItem ? cells[at++] : 0;
    keys.eventItems = hasItem && hasName ? cells[at] : 0;
    return true;
  }

  #routeFor(shard: ShardKeys, day: DayKeys): Route {
    let route = this.#routes.get(this.event);
    if (route?.day !== day) {
      if (this.#routes.size > MOST_ROUTES) this.#routes.clear();
      route = newRoute(shard, day, this.event);
      this.#routes.set(this.event, route);
    }
    return route;
  }

  #announce(frame: Frame, shard: ShardKeys, day: DayKeys, offset: number, isNew: boolean): void {
    const { user, item, event } = this;
    const announce = (name: KeyEvent, write: Bulk[]): void => {
      frame.db.emit(name, write[1]);
      frame.feedAs(write);
    };
    if (isNew) announce("incrby", ["INCRBY", shard.nextOffset, 1]);
    if (isNew) announce("hset", ["HSET", shard.ids, user, offset]);
    for (const name of namesFor(event)) announce("setbit", ["SETBIT", day.users(name), offset, 1]);
    for (const field of countersOf(event)) announce("hincrby", ["HINCRBY", day.counters, field, 1]);
    if (item !== "" && event !== "") announce("hincrby", ["HINCRBY", day.itemsOf(event), item, 1]);
    if (item !== "") announce("zincr", ["ZINCRBY", day.items, 1, item]);
    announce("zadd", ["ZADD", shard.online, "GT", this.time, user]);
  }
}
